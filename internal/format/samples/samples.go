// Package samples reads JSON, JSON Lines and XML. It takes any number of values, and gives one contract with their
// shape. It assumes that each value is a body of the same response, since nothing in such a file says otherwise.
package samples

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/support/codec"
	"github.com/drift/drift/internal/support/stream"
)

// Format is any number of JSON values, one after another.
var Format = document.Format{Name: "json", Matches: matches, Read: read}

func matches(outline *document.Outline) bool {
	firstLine, _, _ := bytes.Cut(bytes.TrimSpace(outline.Head), []byte("\n"))
	return outline.JSON || jsontext.Value(firstLine).IsValid()
}

func read(doc *document.Document) ([]*schema.Set, error) {
	inferrer := infer.New(doc.Inference)
	contract := &schema.Contract{ID: doc.Label, Root: inferrer.NewRoot()}
	decoder := codec.NewJSON(doc)
	sample := infer.Sample{Tokens: decoder, At: doc.Context()}
	for more := true; more; {
		start := decoder.Offset()
		sample.Interaction++
		_, err := inferrer.Add(contract.Root, sample)
		if err == nil {
			contract.Count(sample.At, sample.Interaction, schema.DecodedBody)
			contract.SawSize(decoder.Offset() - start)
			more, err = decoder.More()
		}
		if err != nil {
			return nil, stream.ExplainJSON(err, decoder.Place())
		}
	}
	return setOf(contract), nil
}

func setOf(contract *schema.Contract) []*schema.Set {
	set := schema.NewSet(schema.Responses)
	set.Add(contract)
	return []*schema.Set{set}
}

// XMLFormat is one XML document.
var XMLFormat = document.Format{Name: "xml", Matches: matchesXML, Read: readXML}

func matchesXML(outline *document.Outline) bool {
	const sniffLength = 512
	return codec.IsXML(outline.Head[:min(len(outline.Head), sniffLength)], "")
}

func readXML(doc *document.Document) ([]*schema.Set, error) {
	inferrer := infer.New(doc.Inference)
	tokens := codec.NewXML(stream.Limit(doc, document.MaxSize, "the document"))
	contract := &schema.Contract{ID: doc.Label, Markup: inferrer.NewRoot()}
	sample := infer.Sample{Tokens: tokens, At: doc.Context(), Interaction: 1}
	_, err := inferrer.Add(contract.Markup, sample)
	if errors.Is(err, codec.ErrNotXML) {
		err = fmt.Errorf("%w; correct it, or save the file again", err)
	}
	if err != nil {
		return nil, &stream.LineError{Line: tokens.Line(), Err: document.ExplainRead(err)}
	}
	contract.Count(sample.At, sample.Interaction, schema.DecodedBody)
	return setOf(contract), nil
}
