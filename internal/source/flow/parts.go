package flow

import (
	"go/types"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/ssaform"
	"github.com/drift/drift/internal/source/wire"
)

// partTree goes from a part of a response to the parts inside it, and makes their places on first use.
type partTree struct {
	*scope
	uses *recorder
}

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
func (pt *partTree) descend(a atom, key childKey, t types.Type) value {
	parent := a.place
	if parent.children[key] == nil {
		if parent.depth >= maxDepth || key.repeatsAbove(parent) > 1 {
			pt.uses.escape(value{a})
			return nil
		}
		pt.addChild(parent, key, t)
	}
	return value{{kind: part, place: parent.children[key], typ: t, instance: a.instance, guards: a.guards, text: a.text}}
}

func (pt *partTree) addChild(parent *Place, key childKey, t types.Type) {
	child := &Place{
		Origin: parent.Origin, Parent: parent, Path: parent.Path, Type: t, Mapper: parent.Mapper, Field: key.field,
		depth: parent.depth + 1, id: pt.nextPlaceID(),
	}
	child.LoopedOver = ssaform.Is[*ssa.Next](key.by)
	if !key.same {
		child.Path = parent.Path.With(key.step)
	}
	if parent.children == nil {
		parent.children = map[childKey]*Place{}
	}
	parent.children[key] = child
	parent.Children = append(parent.Children, child)
}

// repeatsAbove counts how often the way to a place has taken this key already: as
// a recursive type's field, or as a key that a loop unwraps again and again.
func (key childKey) repeatsAbove(place *Place) (repeats int) {
	for ; place != nil; place = place.Parent {
		sameField := key.field != nil && place.Field == key.field
		sameKey := key.field == nil && key.step.Key != "" && place.Path.Key() == key.step.Key
		if sameField || sameKey && len(place.Path) > len(place.Parent.Path) {
			repeats++
		}
	}
	return repeats
}

// member returns field i of a part that is a struct.
func (pt *partTree) member(a atom, i int) value {
	field, filled := a.place.Mapper.Source(a.typ, i)
	if !filled {
		if a.place.Mapper.Custom(a.typ) != nil && wire.Natural(field.Type()) != schema.Bool {
			pt.uses.escape(value{a}) // its UnmarshalJSON fills it in some way of its own
		}
		return nil
	}
	key := childKey{step: schema.Field(field.Key), same: field.Key == "", field: field.Var}
	members := pt.descend(a, key, field.Type())
	if field.Key == "" && field.Embedded() && wire.Nilable(field.Type()) && len(members) > 0 {
		members[0] = pt.guards.knowing(members[0], nonNil) // it is allocated as soon as any of its keys comes
	}
	return members
}

// element returns what indexing or ranging over a part gives.
func (pt *partTree) element(a atom, index any) value {
	switch container := wire.Deref(a.typ).Underlying().(type) {
	case *types.Slice:
		return pt.descend(pt.guards.filled(a), childKey{step: schema.AnyElem, by: index}, container.Elem())
	case *types.Array:
		return pt.descend(a, childKey{step: schema.AnyElem, by: index}, container.Elem())
	case *types.Map:
		values := pt.descend(pt.guards.filled(a), childKey{step: schema.AnyValue, by: index}, container.Elem())
		for i := range values {
			values[i] = pt.guards.knowing(values[i], present)
		}
		return values
	}
	return value{a.as(derived)} // a string's bytes
}

// entries returns the values of a part that is a map, under the given keys and, unless those are all, under some other.
func (pt *partTree) entries(a atom, keys []string, complete bool, index ssa.Value, elem types.Type) (found value) {
	for _, key := range keys {
		if len(keys) > 1 {
			a.text = key
		}
		found = append(found, pt.descend(a, childKey{step: schema.Field(key)}, elem)...)
	}
	a.text = ""
	if !complete {
		for _, guess := range pt.descend(a, childKey{step: schema.AnyValue, by: index}, elem) {
			guess.place.Guessed = true
			found = append(found, guess)
		}
	}
	return found
}

// variant returns a part behind an interface as the concrete type that its discriminator may have chosen.
func (pt *partTree) variant(a atom, t types.Type) value {
	variants := pt.descend(a, childKey{same: true, by: t.String()}, t)
	for i := range variants {
		variants[i].place.Decoding = Decoding{Decoded: true, Variant: true}
		if a.guards.has(a.place, nonNil) {
			variants[i] = pt.guards.knowing(variants[i], nonNil)
		}
	}
	return variants
}

// asReceiver gives the parts behind an interface the type whose method is called.
func (pt *partTree) asReceiver(v value, method *ssa.Function) (receiver value) {
	for _, a := range v {
		if a.kind == part && method.Signature.Recv() != nil {
			receiver = append(receiver, pt.variant(pt.guards.knowing(a, nonNil), method.Signature.Recv().Type())...)
		} else {
			receiver = append(receiver, a)
		}
	}
	return receiver
}

// underKey returns a map's value once its key is known.
func (pt *partTree) underKey(a atom, key string) atom {
	owner := a
	owner.place = a.place.Parent
	for _, named := range pt.descend(owner, childKey{step: schema.Field(key)}, a.place.Type) {
		named.typ = a.typ
		named.addressed = a.addressed
		return pt.guards.knowing(named, a.guards.of(a.place))
	}
	return a
}

// query models a JSONPath library, which fails on a missing key and passes a null on.
func (pt *partTree) query(expression, document value) (found value) {
	known, complete := knownKeys(expression)
	for _, spelled := range known {
		path, err := schema.ParsePath(strings.TrimSuffix(spelled, "[*]"))
		complete = complete && err == nil && !path.HasWildcard()
		if !complete {
			break
		}
		for _, a := range document.of(part) {
			found = append(found, pt.follow(a, path)...)
		}
	}
	if !complete || document.has(pointer) {
		pt.uses.escape(document)
	}
	return found
}

// follow returns the part at a path below a, as it is once the whole path has been found. Past the bounds it is empty.
func (pt *partTree) follow(a atom, path schema.Path) value {
	for _, step := range path {
		below := pt.descend(pt.guards.knowing(a, nonNil|typed), childKey{step: step}, types.NewInterfaceType(nil, nil))
		if len(below) == 0 {
			return nil
		}
		a = below[0]
	}
	return value{pt.guards.knowing(a, present)}
}
