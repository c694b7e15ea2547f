package flow

import (
	"go/types"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/wire"
)

// childKey keeps apart the elements that different expressions index, since a
// guard on one says nothing of another.
type childKey struct {
	step schema.Step
	// same marks a child with its parent's path, which has no step.
	same  bool
	field *types.Var
	// by is the index expression, or the type or cell that the parent is decoded into again.
	by any
}

// descend returns the part of a that key selects. Past the bounds it returns nothing, and a escapes.
func (f *frame) descend(a atom, key childKey, t types.Type) value {
	parent := a.place
	child := parent.children[key]
	if child == nil {
		repeats := 0 // of a recursive type's field, or of a key that a loop unwraps
		for above := parent; above != nil; above = above.Parent {
			if key.field != nil && above.Field == key.field || key.field == nil && key.step.Key != "" && above.Path.Key() == key.step.Key && len(above.Path) > len(above.Parent.Path) {
				repeats++
			}
		}
		if parent.depth >= maxDepth || repeats > 1 {
			f.escape(value{a})
			return nil
		}
		f.places++
		child = &Place{
			Origin: parent.Origin, Parent: parent, Path: parent.Path, Type: t, Mapper: parent.Mapper, Field: key.field,
			depth: parent.depth + 1, id: f.places,
		}
		if !key.same {
			child.Path = parent.Path.With(key.step)
		}
		if parent.children == nil {
			parent.children = map[childKey]*Place{}
		}
		parent.children[key] = child
		parent.Children = append(parent.Children, child)
	}
	return value{{kind: part, place: child, typ: t, instance: a.instance, known: a.known, text: a.text}}
}

// member returns field i of a part that is a struct.
func (f *frame) member(a atom, i int) value {
	field, filled := a.place.Mapper.Source(a.typ, i)
	if !filled {
		if a.place.Mapper.Custom(a.typ) != nil && wire.Natural(field.Type()) != schema.Bool {
			f.escape(value{a}) // its UnmarshalJSON fills it in some way of its own
		}
		return nil
	}
	members := f.descend(a, childKey{step: schema.Field(field.Key), same: field.Key == "", field: field.Var}, field.Type())
	if field.Key == "" && field.Embedded() && wire.Nilable(field.Type()) && len(members) > 0 {
		members[0] = f.knowing(members[0], nonNil) // it is allocated as soon as any of its keys comes
	}
	return members
}

// element returns what indexing or ranging over a part gives.
func (f *frame) element(a atom, index any) value {
	switch container := wire.Deref(a.typ).Underlying().(type) {
	case *types.Slice:
		return f.descend(f.filled(a), childKey{step: schema.AnyElem, by: index}, container.Elem())
	case *types.Array:
		return f.descend(a, childKey{step: schema.AnyElem, by: index}, container.Elem())
	case *types.Map:
		values := f.descend(f.filled(a), childKey{step: schema.AnyValue, by: index}, container.Elem())
		for i := range values {
			values[i] = f.knowing(values[i], present)
		}
		return values
	}
	return value{a.as(derived)} // a string's bytes
}

// variant returns a part behind an interface as the concrete type that its discriminator may have chosen.
func (f *frame) variant(a atom, t types.Type) value {
	variants := f.descend(a, childKey{same: true, by: t.String()}, t)
	for i := range variants {
		variants[i].place.Decoding = Decoding{Decoded: true, Variant: true}
		if a.known.has(a.place, nonNil) {
			variants[i] = f.knowing(variants[i], nonNil)
		}
	}
	return variants
}

// underKey returns a map's value once its key is known.
func (f *frame) underKey(a atom, key string) atom {
	owner := a
	owner.place = a.place.Parent
	for _, named := range f.descend(owner, childKey{step: schema.Field(key)}, a.place.Type) {
		named.typ = a.typ
		named.addressed = a.addressed
		return f.knowing(named, a.known.of(a.place))
	}
	return a
}
