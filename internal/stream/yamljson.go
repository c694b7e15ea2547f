package stream

import (
	"bytes"
	"errors"
	"fmt"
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
	budget := 2*len(data) + int(maxAliasGrowth)
	for parser := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		if err := parser.Decode(&document); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, ExplainYAML(err, data)
		}
		if expandsPast(&document, budget) {
			return nil, tooLarge(&document)
		}
		converter := converter{budget: budget}
		if converter.value(document.Content[0], 0); converter.err != nil {
			return nil, converter.err
		}
		values, budget = append(values, converter.out), budget-len(converter.out)
	}
}

func jsonValues(data []byte) ([]jsontext.Value, error) {
	if jsontext.Value(data).IsValid(Lenient...) {
		return []jsontext.Value{data}, nil
	}
	var values []jsontext.Value
	for decoder := jsontext.NewDecoder(bytes.NewBuffer(data), Lenient...); ; {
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

func tooLarge(node *yaml.Node) error {
	limit := fmt.Sprintf("with its aliases expanded, the YAML grows by more than the limit of %s or nests deeper than %d levels; write the repeated parts out", maxAliasGrowth, schema.MaxDepth)
	return &LineError{Line: node.Line, Err: schema.LimitError(limit)}
}

type converter struct {
	out    []byte
	budget int
	err    error
}

// enter resolves an alias, and returns nil once a limit is passed.
func (c *converter) enter(node *yaml.Node, depth int) *yaml.Node {
	// A merge of empty mappings writes nothing, so each step costs a little too.
	if c.budget -= 2; c.err == nil && (len(c.out) > c.budget || depth > schema.MaxDepth) {
		c.err = tooLarge(node)
	}
	switch {
	case c.err != nil:
		return nil
	case node.Kind == yaml.AliasNode:
		return node.Alias
	}
	return node
}

func (c *converter) value(node *yaml.Node, depth int) {
	if node = c.enter(node, depth); node == nil {
		return
	}
	switch node.Kind {
	case yaml.MappingNode:
		c.out = append(c.out, '{')
		c.members(node, depth, map[string]bool{})
		c.out = append(bytes.TrimSuffix(c.out, []byte(",")), '}')
	case yaml.SequenceNode:
		c.out = append(c.out, '[')
		for _, item := range node.Content {
			c.value(item, depth+1)
			c.out = append(c.out, ',')
		}
		c.out = append(bytes.TrimSuffix(c.out, []byte(",")), ']')
	default:
		c.out = AppendScalar(c.out, node.ShortTag(), node.Value)
	}
}

// members writes a mapping's own keys, and then those that << brings in.
func (c *converter) members(node *yaml.Node, depth int, written map[string]bool) {
	if node = c.enter(node, depth); node == nil {
		return
	}
	merged := node.Content
	if node.Kind == yaml.MappingNode {
		merged = nil
		for i := 0; i+1 < len(node.Content); i += 2 {
			if key, value := node.Content[i], node.Content[i+1]; key.ShortTag() == "!!merge" {
				merged = append(merged, value)
			} else if !written[key.Value] {
				written[key.Value] = true
				c.out = append(AppendScalar(c.out, "!!str", key.Value), ':')
				c.value(value, depth+1)
				c.out = append(c.out, ',')
			}
		}
	}
	for _, source := range merged {
		c.members(source, depth+1, written)
	}
}

// AppendScalar writes a YAML scalar with the given tag as JSON.
func AppendScalar(out []byte, tag, text string) []byte {
	switch tag {
	case "!!null":
		return append(out, "null"...)
	case "!!bool", "!!int", "!!float":
		if literal := strings.ToLower(text); jsontext.Value(literal).IsValid() {
			return append(out, literal...)
		}
	}
	out, _ = jsontext.AppendQuote(out, text) // bad UTF-8 is replaced
	return out
}
