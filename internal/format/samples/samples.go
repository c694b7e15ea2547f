// Package samples reads JSON and JSON Lines, where each value is one response body.
package samples

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/codec"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/stream"
)

// Format is any number of JSON values, one after another.
var Format = document.Format{Name: "json", Matches: matches, Read: read}

func matches(outline *document.Outline) bool {
	firstLine, _, _ := bytes.Cut(bytes.TrimSpace(outline.Head), []byte("\n"))
	return outline.JSON || jsontext.Value(firstLine).IsValid()
}

func read(doc *document.Document) ([]*schema.Set, error) {
	inferrer := schema.NewInferrer(doc.Inference)
	contract := &schema.Contract{ID: doc.Label, Root: inferrer.NewRoot()}
	decoder := stream.NewJSON(doc)
	for more := true; more; {
		start := decoder.InputOffset()
		err := inferrer.Add(contract.Root, codec.JSON{Decoder: decoder.Decoder})
		if err == nil {
			contract.SawSize(decoder.InputOffset() - start)
			more, err = decoder.More()
		}
		if err != nil {
			return nil, decoder.Explain(err)
		}
	}
	contract.Count(schema.JSONBody, contract.Root.Seen.Total())
	set := schema.NewSet(schema.Responses)
	set.Add(contract)
	return []*schema.Set{set}, nil
}
