// Package vcr reads go-vcr cassettes, in formats 1 and 2. It takes one cassette, and gives a contract for each
// endpoint and status in it. It assumes that the cassette is one test's traffic, in order.
package vcr

import (
	"fmt"
	"net/http"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/stream"
	"github.com/drift/drift/internal/traffic"
)

// Format is a go-vcr cassette.
var Format = document.Format{Name: "cassette", Matches: matches, Read: read, Exchanges: wholeExchanges}

const newestVersion = 2

// cassette holds what both formats share; go-vcr's own type refuses format 1.
type cassette struct {
	Version      int
	Interactions []interaction
}

type interaction struct {
	Request struct {
		Method, URL string
		Body        body
		Headers     headers
	}
	Response struct {
		Code    int
		Length  int64 `yaml:"content_length"`
		Body    body
		Headers headers
	}
}

// body is a body's bytes, or its number among those that thin lifted out.
type body struct {
	Bytes  []byte
	Lifted *int
	// Present is unset if the key was left out, which go-vcr itself never does.
	Present bool
}

func (b *body) UnmarshalYAML(node *yaml.Node) error {
	b.Present = true
	if node.Tag == liftedTag {
		number, err := strconv.Atoi(node.Value)
		b.Lifted = &number
		return err
	}
	var text string
	err := node.Decode(&text)
	b.Bytes = []byte(text)
	return err
}

// parse decodes a cassette, and puts back the bodies that thin lifted out of it, if any.
func parse(data []byte, lifted [][]byte) (*cassette, error) {
	tape := &cassette{}
	err := yaml.Unmarshal(data, tape)
	for i := range tape.Interactions {
		for _, b := range []*body{&tape.Interactions[i].Request.Body, &tape.Interactions[i].Response.Body} {
			if b.Lifted != nil && uint(*b.Lifted) < uint(len(lifted)) {
				*b = body{Bytes: lifted[*b.Lifted], Present: true}
			}
		}
	}
	return tape, err
}

// headers takes a value that is no list too.
type headers http.Header

func (h *headers) UnmarshalYAML(node *yaml.Node) error {
	for i := 0; i+1 < len(node.Content); i += 2 {
		name := node.Content[i].Value
		value := node.Content[i+1]
		if *h == nil {
			*h = headers{}
		}
		if len(value.Content) == 0 {
			http.Header(*h).Add(name, value.Value)
		}
		for _, each := range value.Content {
			http.Header(*h).Add(name, each.Value)
		}
	}
	return nil
}

func matches(outline *document.Outline) bool {
	if outline.JSON {
		return outline.Has("version", "interactions", "interactions.request", "interactions.response")
	}
	return outline.Has("interactions")
}

func read(doc *document.Document) ([]*schema.Set, error) {
	all, err := exchanges(doc, thin)
	if err != nil {
		return nil, err
	}
	recorder := doc.NewRecorder()
	for i, exchange := range all {
		if err := recorder.Add(exchange); err != nil {
			return nil, fmt.Errorf("interaction %d: %w", i+1, err)
		}
	}
	return []*schema.Set{recorder.Set()}, nil
}

// wholeExchanges keeps the headers that no contract needs, since a provider may.
func wholeExchanges(doc *document.Document) ([]traffic.Exchange, error) {
	return exchanges(doc, func(data []byte) ([]byte, [][]byte) { return data, nil })
}

func exchanges(doc *document.Document, cutDown func([]byte) ([]byte, [][]byte)) ([]traffic.Exchange, error) {
	data, err := doc.Bytes()
	if err != nil {
		return nil, err
	}
	tape, err := parse(cutDown(data))
	if err != nil {
		// A dropped key may have held an anchor, and an error needs its true line.
		tape, err = parse(data, nil)
		if err != nil {
			return nil, stream.ExplainYAML(err, data)
		}
	}
	if tape.Version > newestVersion {
		return nil, fmt.Errorf("this cassette has format %d, and drift reads 1 and 2; upgrade drift", tape.Version)
	}
	all := make([]traffic.Exchange, len(tape.Interactions))
	for i, each := range tape.Interactions {
		if each.Request.Method == "" || each.Request.URL == "" || each.Response.Code == 0 {
			return nil, fmt.Errorf("interaction %d lacks its method, url or code, "+
				"so the cassette is cut short or not go-vcr's; record it again", i+1)
		}
		all[i] = each.exchange()
	}
	return all, nil
}

func (i interaction) exchange() traffic.Exchange {
	exchange := traffic.Exchange{
		Request: traffic.Request{
			Method:        i.Request.Method,
			URL:           i.Request.URL,
			RequestHeader: http.Header(i.Request.Headers),
			RequestBody:   string(i.Request.Body.Bytes),
		},
		Status:         i.Response.Code,
		ResponseHeader: http.Header(i.Response.Headers),
		Body:           i.Response.Body.Bytes,
	}
	hadBody := exchange.CanHaveBody() && (i.Response.Length > 0 || !i.Response.Body.Present)
	wasStripped := hadBody && len(exchange.Body) == 0
	exchange.Unrecorded = wasStripped || exchange.LacksItsBody()
	return exchange
}
