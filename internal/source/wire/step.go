package wire

import (
	"go/types"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/model"
)

// Step is the Go side of one step of a path through a body.
type Step struct {
	*Mapper
	Type types.Type
	// Field is the nearest field at or above the step; its Var is nil at the top.
	Field Field
	// Owner is the type that the step descends from.
	Owner types.Type
	// XML is set in a body of XML, where lists are spelled in several ways.
	XML bool
}

// Down returns the step below, and the way there through the Go value, which is
// empty for mere packaging. ok is false if the decoder drops what is there.
func (s Step) Down(step schema.Step) (below Step, way schema.Path, ok bool) {
	below, ok = s.child(step)
	if ok {
		if below.Field.Key != "" {
			step = schema.Field(below.Field.Key)
		}
		return below, schema.Path{step}, true
	}
	element, isList := s.child(schema.AnyElem)
	switch {
	case s.XML && step == schema.AnyElem:
		return s, nil, true // the type takes one of the elements
	case s.XML && isList && step.Kind == schema.FieldStep:
		below, way, ok = element.Down(step)
		if ok {
			return below, slices.Insert(way, 0, schema.AnyElem), true // an element that happens to be alone
		}
		return s, nil, s.isElementName(step.Key, element.Type)
	case step.Kind != schema.FieldStep:
		return below, nil, false
	}
	way, ok = s.Packaging(s.Type, step.Key)
	if ok && len(way) > 0 {
		return s.Down(way[0])
	}
	return s, nil, ok
}

// isElementName reports whether key is what AWS calls each element inside a list's own element.
func (s Step) isElementName(key string, element types.Type) bool {
	if s.kind != model.Smithy {
		return false
	}
	named, isNamed := Deref(element).(*types.Named)
	namesType := isNamed && strings.HasSuffix(named.Obj().Name(), key)
	namesList := s.Field.Var != nil && strings.Contains(s.Field.Name(), key)
	return key == "member" || key == "item" || !isStruct(element) || namesType || namesList
}

func (s Step) child(step schema.Step) (child Step, ok bool) {
	t := s.Unwrap(s.Type)
	child = Step{Mapper: s.Mapper, Type: t, Field: Field{Var: s.Field.Var}, Owner: t, XML: s.XML}
	if IsRaw(t) || step == schema.Embedded {
		child.Type = types.NewInterfaceType(nil, nil)
		return child, true
	}
	switch container := t.Underlying().(type) {
	case *types.Interface:
		return child, true
	case *types.Map:
		child.Type = container.Elem()
		return child, step != schema.AnyElem
	case interface{ Elem() types.Type }:
		child.Type = container.Elem()
		return child, step == schema.AnyElem
	}
	fields := s.Fields(t)
	i := slices.IndexFunc(fields, func(f Field) bool { return f.Key == step.Key })
	if i < 0 {
		i = slices.IndexFunc(fields, func(f Field) bool { return strings.EqualFold(f.Key, step.Key) })
	}
	if i < 0 || step.Kind != schema.FieldStep {
		return child, false
	}
	child.Type = fields[i].Type()
	child.Field = fields[i]
	return child, true
}
