// Package edit changes one thing in a JSON or XML body, and leaves every other byte as it was.
package edit

import (
	"bytes"
	"encoding/xml"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/codec"
)

// Body is a response's body, with the place of each value in it.
type Body struct {
	Root *Value
	XML  bool
	data []byte
}

// Value is one value of a body. In XML it is an element or an attribute, and
// an element that repeats is simply several members with one key.
type Value struct {
	Key      string
	Type     schema.Types
	Parent   *Value
	Children []*Value
	// Text is the content of a string, or the spelling of any other scalar.
	Text string
	// inner is the value itself, and outer also its key, or its tags.
	inner, outer span
}

type span struct{ start, end int }

// Parse returns nil for a body that is neither JSON nor XML.
func Parse(data []byte) *Body {
	const sniffLength = 512
	body := &Body{data: data, XML: codec.IsXML(data[:min(len(data), sniffLength)], "")}
	if body.XML {
		body.Root = parseXML(data)
	} else {
		body.Root = parseJSON(data)
	}
	if body.Root == nil {
		return nil
	}
	return body
}

func parseJSON(data []byte) *Value {
	tokens := codec.JSONOf(data)
	holder := &Value{Type: schema.Array}
	var member *Value
	for open, depth := holder, 0; depth > 0 || len(holder.Children) == 0; {
		token, spelling, err := tokens.Next()
		end := int(tokens.Offset())
		if err != nil || depth > schema.MaxDepth {
			return nil
		}
		if token == codec.Close {
			open.inner.end = end
			open.outer.end = end
			open = open.Parent
			depth = depth - 1
			continue
		}
		at := span{end - max(1, len(spelling)), end}
		if token == codec.TextToken {
			at.start = end - len(spelling) - len(`""`)
			spelling = tokens.Unescape(spelling)
		}
		if member == nil {
			member = &Value{Parent: open, outer: at}
			open.Children = append(open.Children, member)
			if open.Type == schema.Object {
				member.Key = string(spelling)
				continue
			}
		}
		member.Type = typeOf(token, spelling)
		member.Text = string(spelling)
		member.inner = at
		member.outer.end = end
		if member.Type.Has(schema.Object | schema.Array) {
			open = member
			depth = depth + 1
		}
		member = nil
	}
	holder.Children[0].Parent = nil
	return holder.Children[0]
}

func typeOf(token codec.Token, spelling []byte) schema.Types {
	if token == codec.NumberToken && bytes.ContainsAny(spelling, ".eE") {
		return schema.Number
	}
	return [...]schema.Types{
		codec.OpenObject: schema.Object, codec.OpenArray: schema.Array, codec.TextToken: schema.String,
		codec.NumberToken: schema.Integer, codec.BoolToken: schema.Bool, codec.NullToken: schema.Null,
	}[token]
}

// parseXML reads only UTF-8, since offsets in any other encoding would not be the body's.
func parseXML(data []byte) *Value {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	whole := span{0, len(data)}
	root := &Value{Type: schema.Object, inner: whole, outer: whole}
	for open, depth := root, 0; depth > 0 || len(root.Children) == 0; {
		start := int(decoder.InputOffset())
		token, err := decoder.Token()
		if err != nil || depth > schema.MaxDepth {
			return nil
		}
		switch end := int(decoder.InputOffset()); t := token.(type) {
		case xml.StartElement:
			element := &Value{Key: t.Name.Local, Type: schema.String, Parent: open, inner: span{end, end}, outer: span{start, end}}
			if !element.addAttributes(data, t.Attr) {
				return nil
			}
			open.Type = schema.Object
			open.Children = append(open.Children, element)
			open = element
			depth = depth + 1
		case xml.CharData:
			open.Text += string(t)
		case xml.EndElement:
			open.inner.end, open.outer.end, open.Text = start, end, strings.TrimSpace(open.Text)
			open = open.Parent
			depth = depth - 1
		}
	}
	return root
}

// addAttributes reports false for one with no space before it, which XML forbids and the decoder takes.
func (v *Value) addAttributes(data []byte, attributes []xml.Attr) bool {
	tag := data[:v.outer.end]
	from := v.outer.start
	for _, attribute := range attributes {
		// The decoder has checked the tag, in which each attribute has an = and then two like quotes.
		equals := from + bytes.IndexByte(tag[from:], '=')
		opening := equals + bytes.IndexAny(tag[equals:], `"'`)
		closing := opening + 1 + bytes.IndexByte(tag[opening+1:], tag[opening])
		name := bytes.LastIndexAny(bytes.TrimSpace(tag[:equals]), " \t\r\n")
		if name < from {
			return false
		}
		from = closing + 1
		if attribute.Name.Space != "xmlns" && attribute.Name.Local != "xmlns" {
			v.Type = schema.Object
			v.Children = append(v.Children, &Value{
				Key: schema.AttributePrefix + attribute.Name.Local, Type: schema.String, Parent: v, Text: attribute.Value,
				inner: span{opening + 1, closing}, outer: span{name, closing + 1},
			})
		}
	}
	return true
}

// Walk visits v and all below it, parents first.
func (v *Value) Walk(visit func(*Value)) {
	visit(v)
	for _, child := range v.Children {
		child.Walk(visit)
	}
}

// Texts lists those of the scalars at and below v that have one of the given types.
func (v *Value) Texts(of schema.Types) (texts []string) {
	v.Walk(func(below *Value) {
		if below.Type.Has(of) && below.Text != "" {
			texts = append(texts, below.Text)
		}
	})
	return texts
}

// Holds reports whether v, or anything below it, has one of the texts or keys.
func (v *Value) Holds(texts []string) bool {
	return slices.Contains(texts, v.Text) || slices.Contains(texts, strings.TrimSuffix(v.Key, "/")) ||
		slices.ContainsFunc(v.Children, func(child *Value) bool { return child.Holds(texts) })
}

// At returns the values at a path. shape is the body's contract, which says which keys are data; it may be nil.
func (b *Body) At(path schema.Path, shape *schema.Node) []*Value {
	values := []*Value{b.Root}
	for _, step := range path {
		if b.XML && step == schema.AnyElem {
			shape = shape.Child(step)
			continue
		}
		var below []*Value
		for _, v := range values {
			for _, child := range v.Children {
				if v.Type == schema.Array && step == schema.AnyElem || v.Type == schema.Object && isUnder(step, child.Key, shape) {
					below = append(below, child)
				}
			}
		}
		values = below
		shape = shape.Child(step)
	}
	return values
}

func isUnder(step schema.Step, key string, object *schema.Node) bool {
	return step == schema.Field(key) || step == schema.AnyValue && object.Child(schema.Field(key)) == nil
}

// PathOf returns the path under which shape, the body's contract, has a value. No key that is data is in it.
func (b *Body) PathOf(v *Value, shape *schema.Node) schema.Path {
	if v.Parent == nil {
		return schema.Path{}
	}
	path := b.PathOf(v.Parent, shape)
	step := schema.Field(v.Key)
	switch {
	case v.Parent.Type == schema.Array:
		step = schema.AnyElem
	case shape.At(path).Child(step) == nil:
		step = schema.AnyValue
	}
	path = path.With(step)
	if b.XML && shape.At(path).Child(schema.AnyElem) != nil {
		return path.With(schema.AnyElem)
	}
	return path
}
