package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/wire"
)

type atomKind uint8

const (
	// data is a part of a response.
	data atomKind = iota
	// hollow is nil whenever a part is, as what a getter or converter returns.
	hollow
	// sized is a slice that is empty whenever a part is, and pieces a split string.
	sized
	pieces
	// pointer points to a cell; a struct loaded from one is a record.
	pointer
	record
	closure
	text
	// body marks bytes from the network, and local those from configuration.
	body
	local
)

// atom is one thing that a value may be. Atoms are comparable.
type atom struct {
	kind atomKind
	// addressed makes a data atom the address of its part, which is never nil.
	addressed bool
	// failed marks a hollow that comes with an error or a false.
	failed bool
	// onEmpty marks a hollow that is nil when its part is empty.
	onEmpty bool
	// instance tells apart the responses of two calls to one function.
	instance ssa.Instruction
	place    *Place
	typ      types.Type
	// known holds the guards that had been passed where the value came from.
	known *knowledge

	cell *cell
	fn   *ssa.Function
	text string
}

func (a atom) tracked() bool { return a.kind <= pieces }

// isScalar reports whether a is a plain string, number or truth value, or the address of one.
func (a atom) isScalar() bool {
	return a.kind == data && !wire.Nilable(a.typ) && !wire.Natural(a.typ).Has(schema.Object|schema.Array)
}

type value []atom

// maxAtoms bounds a value. What does not fit is reported as lost.
const (
	maxAtoms = 400
	maxTexts = 6
)

func (v value) has(kind atomKind) bool {
	return slices.ContainsFunc(v, func(a atom) bool { return a.kind == kind })
}

func (v value) only(keep func(atom) bool) value {
	if !slices.ContainsFunc(v, func(a atom) bool { return !keep(a) }) {
		return v
	}
	return slices.DeleteFunc(slices.Clone(v), func(a atom) bool { return !keep(a) })
}

func (v value) markers() value { return v.only(func(a atom) bool { return a.kind >= body }) }

// join adds more to v, and reports whether that changed it.
func (f *frame) join(v *value, more ...atom) (changed bool) {
	for _, a := range more {
		switch {
		case slices.Contains(*v, a):
		case a.kind == text && len(*v) >= maxTexts:
		case len(*v) >= maxAtoms:
			f.lose(value{a})
		default:
			*v, changed = append(slices.Clip(*v), a), true
		}
	}
	return changed
}

// cell is a variable, a field of one, or all the elements of a slice, map or channel.
type cell struct {
	typ      types.Type
	contents value
	read     bool
	// seenBy is the last search to come by, which saves each a set of its own.
	seenBy *int
	// parameter marks the variable of a parameter, which is never itself what is decoded.
	parameter bool
	// fields also holds a closure's captured variables.
	fields []*cell
	elem   *cell
}

func (c *cell) field(i int, t types.Type) *cell {
	if i >= len(c.fields) {
		c.fields = append(c.fields, make([]*cell, i+1-len(c.fields))...)
	}
	if c.fields[i] == nil {
		c.fields[i] = &cell{typ: t}
	}
	return c.fields[i]
}

func (c *cell) elements() *cell {
	if c.elem == nil {
		c.elem = &cell{}
	}
	return c.elem
}

// reach visits every atom in v and in the heap behind it, until visit returns false.
func (v value) reach(visit func(atom) bool) {
	var cells []*cell
	search := new(int)
	add := func(c *cell) {
		if c != nil && c.seenBy != search {
			c.seenBy, cells = search, append(cells, c)
		}
	}
	for next := 0; ; next++ {
		for _, a := range v {
			if !visit(a) {
				return
			}
			add(a.cell)
		}
		if next == len(cells) {
			return
		}
		v = cells[next].contents
		add(cells[next].elem)
		for _, field := range cells[next].fields {
			add(field)
		}
	}
}

// holds reports whether v, or the heap behind it, has an atom that passes test.
func (v value) holds(test func(atom) bool) (found bool) {
	v.reach(func(a atom) bool {
		found = test(a)
		return !found
	})
	return found
}

// maxDepth bounds paths through recursive types.
const maxDepth = 16

// descend returns the part of a that key selects, or nothing past the bounds.
func (f *frame) descend(a atom, key childKey, t types.Type, transparent bool) value {
	parent := a.place
	child := parent.children[key]
	if child == nil {
		repeats := 0
		for above := parent; above != nil && key.field != nil; above = above.Parent {
			if above.Field == key.field {
				repeats++
			}
		}
		if parent.depth >= maxDepth || repeats > 1 {
			f.lose(value{a})
			return nil
		}
		f.places++
		child = &Place{Origin: parent.Origin, Parent: parent, Path: parent.Path, Type: t, Field: key.field, depth: parent.depth + 1, id: f.places}
		if !transparent {
			child.Path = parent.Path.With(key.step)
		}
		if parent.children == nil {
			parent.children = map[childKey]*Place{}
		}
		parent.children[key], parent.Children = child, append(parent.Children, child)
	}
	return value{{kind: data, place: child, typ: t, instance: a.instance, known: a.known}}
}

// member returns field i of a struct that is data.
func (f *frame) member(a atom, structType types.Type, i int) value {
	field, filled := f.mapper.Source(structType, i)
	if !filled {
		if f.mapper.Custom(structType) != nil && wire.Natural(field.Type()) != schema.Bool {
			f.lose(value{a}) // its UnmarshalJSON fills it in some way of its own
		}
		return nil
	}
	members := f.descend(a, childKey{step: schema.Field(field.Key), field: field.Var}, field.Type(), field.Key == "")
	if field.Key == "" && field.Embedded() && wire.Nilable(field.Type()) && len(members) > 0 {
		// An embedded pointer is allocated as soon as any of its keys comes.
		members[0].known = f.learn(members[0].known, guard{members[0].place, notNil, 0})
	}
	return members
}

// element returns what indexing or ranging over a gives.
func (f *frame) element(a atom, index any) value {
	switch container := wire.Deref(a.typ).Underlying().(type) {
	case *types.Slice:
		return f.descend(f.passed(a), childKey{step: schema.AnyElem, index: index}, container.Elem(), false)
	case *types.Array:
		return f.descend(a, childKey{step: schema.AnyElem, index: index}, container.Elem(), false)
	case *types.Map:
		values := f.descend(f.passed(a), childKey{step: schema.AnyValue, index: index}, container.Elem(), false)
		for i := range values {
			values[i].known = f.learn(values[i].known, guard{values[i].place, present, 0})
		}
		return values
	}
	return nil
}

// elements returns all that ranging over v gives.
func (f *frame) elements(v value, index any) value {
	var all value
	for _, a := range v {
		switch a.kind {
		case data:
			f.join(&all, f.element(a, index)...)
		case pointer, record:
			f.join(&all, f.load(a.cell.elements())...)
		case body, local:
			f.join(&all, a)
		default:
		}
	}
	return all
}

// load reads a cell. A struct is not copied: its record refers to the cell.
func (f *frame) load(c *cell) value {
	c.read = true
	if len(c.fields) == 0 && c.elem == nil {
		return c.contents
	}
	return append(slices.Clip(c.contents), atom{kind: record, cell: c})
}

// lose marks every part in v, or behind it, as out of sight.
func (f *frame) lose(v value) { f.useAll(v, Lost) }

func (f *frame) useAll(v value, kind UseKind) {
	v.reach(func(a atom) bool {
		if a.tracked() {
			f.use(a, Use{Kind: kind})
		}
		return true
	})
}
