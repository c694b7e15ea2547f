package stream

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/drift/drift/internal/schema"
)

// maxAliasGrowth is how much a YAML file may grow as its aliases are expanded.
const maxAliasGrowth = 64 * MiB

// AsJSON returns the values of a JSON text, or the documents of a YAML text.
// Keys and dates stay the text that they were, which they would not in Go values.
func AsJSON(data []byte) ([]jsontext.Value, error) {
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return jsonValues(data)
	}
	var values []jsontext.Value
	expansion := NewExpansion(len(data), maxAliasGrowth, schema.MaxDepth)
	asWritten := Spelling{
		Text:     func(scalar *yaml.Node) string { return scalar.Value },
		Repeated: func(_, _ *yaml.Node) {},
	}
	parser := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		err := parser.Decode(&document)
		if errors.Is(err, io.EOF) {
			return values, nil
		}
		if err != nil {
			return nil, ExplainYAML(err, data)
		}
		if err := expansion.Admit(document.Content[0]); err != nil {
			return nil, err
		}
		values = append(values, asWritten.AppendJSON(nil, document.Content[0]))
	}
}

func jsonValues(data []byte) ([]jsontext.Value, error) {
	if jsontext.Value(data).IsValid(Lenient...) {
		return []jsontext.Value{data}, nil
	}
	var values []jsontext.Value
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), Lenient...)
	for {
		value, err := decoder.ReadValue()
		switch {
		case errors.Is(err, io.EOF):
			return values, nil
		case err != nil:
			return nil, ExplainJSON(err, placeOf(err, data))
		}
		values = append(values, value.Clone())
	}
}

// Spelling turns YAML into JSON.
type Spelling struct {
	// Text gives a scalar's content, and Repeated is as for Members.
	Text     func(scalar *yaml.Node) string
	Repeated func(again, first *yaml.Node)
}

// AppendJSON appends a node as JSON. An Expansion must have admitted the node.
func (s Spelling) AppendJSON(out []byte, node *yaml.Node) []byte {
	node = Target(node)
	switch node.Kind {
	case yaml.MappingNode:
		out = append(out, '{')
		for _, member := range Members(node, func(key string) string { return key }, s.Repeated) {
			out = appendScalar(out, "!!str", member.Name)
			out = append(out, ':')
			out = s.AppendJSON(out, member.Value)
			out = append(out, ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), '}')
	case yaml.SequenceNode:
		out = append(out, '[')
		for _, item := range node.Content {
			out = s.AppendJSON(out, item)
			out = append(out, ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	}
	return appendScalar(out, node.ShortTag(), s.Text(node))
}

func appendScalar(out []byte, tag, text string) []byte {
	switch tag {
	case "!!null":
		return append(out, "null"...)
	case "!!bool", "!!int", "!!float":
		literal := strings.ToLower(text)
		if jsontext.Value(literal).IsValid() {
			return append(out, literal...)
		}
	}
	out, _ = jsontext.AppendQuote(out, text) // bad UTF-8 is replaced
	return out
}
