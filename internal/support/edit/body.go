// Package edit changes values in a JSON or XML body, and leaves every other byte as it was.
//
// It takes a body's bytes, and gives a tree in which each value knows its place, so that a Splice can replace
// or remove it. It assumes that the body is UTF-8 and fits in memory.
package edit

import (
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
		body.Root = ParseXML(data)
	} else {
		body.Root = ParseJSON(data)
	}
	if body.Root == nil {
		return nil
	}
	return body
}

// Member returns the first child with a key, or nil.
func (v *Value) Member(key string) *Value {
	for _, child := range v.Children {
		if child.Key == key {
			return child
		}
	}
	return nil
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
			below = append(below, v.childrenAt(step, shape)...)
		}
		values = below
		shape = shape.Child(step)
	}
	return values
}

// childrenAt takes the shape of v itself.
func (v *Value) childrenAt(step schema.Step, shape *schema.Node) []*Value {
	if v.Type == schema.Array && step == schema.AnyElem {
		return v.Children
	}
	var children []*Value
	for _, child := range v.Children {
		isMapEntry := step == schema.AnyValue && shape.Child(schema.Field(child.Key)) == nil
		if v.Type == schema.Object && (step == schema.Field(child.Key) || isMapEntry) {
			children = append(children, child)
		}
	}
	return children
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
