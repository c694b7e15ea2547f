package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/ssaform"
	"github.com/drift/drift/internal/source/wire"
)

// memory interprets pointers and the fields of structs.
type memory struct {
	*scope
	uses    *recorder
	parts   *partTree
	values  *valueTable
	skipped *skippedWrites
}

// dereference returns what the pointers in v point to. Cells stay pointers.
func (m *memory) dereference(v value) (targets value) {
	m.uses.needNonNil(v, Deref)
	for _, a := range v {
		switch {
		case a.addressed:
			a.addressed = false
		case a.kind == zeroIf:
			continue
		case a.kind == part:
			pointer, isPointer := a.typ.Underlying().(*types.Pointer)
			if !isPointer {
				m.uses.escape(value{a})
				continue
			}
			a = m.guards.knowing(a, nonNil)
			a.typ = pointer.Elem()
		}
		targets = append(targets, a)
	}
	return targets
}

// field selects field n from structs: from their cells, and from whatever struct has been stored in those whole.
func (m *memory) field(structs value, structType types.Type, n int, want selection) (fields value) {
	layout := wire.Deref(structType).Underlying().(*types.Struct)
	fieldType := layout.Field(n).Type()
	var seen []*cell
	for i := 0; i < len(structs); i++ {
		switch a := structs[i]; {
		case a.kind == part && types.IdenticalIgnoreTags(a.typ.Underlying(), layout):
			for _, member := range m.parts.member(a, n) {
				member.addressed = want == itsAddress
				m.values.join(&fields, member)
			}
		case a.kind == zeroIf && !wire.Nilable(a.typ):
			a.typ = fieldType
			a.addressed = want == itsAddress
			m.values.join(&fields, a)
		case (a.kind == pointer || a.kind == record) && !slices.Contains(seen, a.cell):
			seen = append(seen, a.cell)
			m.values.join(&fields, a.cell.field(n, fieldType).selected(want)...)
			a.cell.read = true
			storedWhole := m.values.narrow(a.cell.contents, m.here, fromMemory).without(pointer)
			structs = append(slices.Clip(structs), storedWhole...)
		case a.isMarker() || a.kind == derived:
			m.values.join(&fields, a)
		case a.tracked():
			m.uses.escape(value{a})
		}
	}
	return fields
}

// selection says what an instruction takes of a field or an element.
type selection uint8

const (
	itsValue selection = iota
	itsAddress
)

func (c *cell) selected(want selection) value {
	if want == itsAddress {
		return value{{kind: pointer, cell: c}}
	}
	return c.load()
}

// load interprets *p. The Body of an HTTP response is where bytes from the network begin.
func (m *memory) load(i *ssa.UnOp) {
	field, isField := i.X.(*ssa.FieldAddr)
	if isField && ssaform.FieldOf(field).Name() == "Body" && ssaform.IsNamed(field.X.Type(), "net/http", "Response") {
		m.values.set(i, atom{kind: body})
	}
	targets := m.dereference(m.values.get(i.X))
	for _, a := range targets.of(pointer) {
		m.values.set(i, m.values.narrow(a.cell.load(), m.here, fromMemory)...)
	}
	// What has been decoded no longer stands for its request, or an id from it would bring that into the next one.
	if targets.has(part) || m.values.atoms[i].has(part) {
		targets = targets.without(request)
	}
	m.values.set(i, targets.without(pointer)...)
}

func (m *memory) store(i *ssa.Store) {
	targets := m.dereference(m.values.get(i.Addr))
	v := m.values.merging(i.Val, m.here)
	if ssaform.Is[*ssa.FieldAddr](i.Addr) {
		m.uses.noteTexts(v)
	}
	isDefault := !ssaform.IsConst(i.Val) && !v.anyTracked()
	spillsParameter := ssaform.Is[*ssa.Parameter](i.Val) && types.IsInterface(i.Val.Type())
	stored := slices.Concat(v, m.skipped.storeSkippedWhen(i))
	for _, target := range targets {
		previous := value{target}
		if target.kind == pointer {
			previous = target.cell.contents
			m.values.write(target.cell, stored)
			target.cell.parameter = target.cell.parameter || spillsParameter
		}
		if isDefault {
			m.replace(previous)
		}
	}
	if targets.has(pointer) && !ssaform.Is[*ssa.Global](i.Addr) {
		return
	}
	// Memory that is not followed, or that outlives the entry point, may be read by any code that names it.
	if slot := ssaform.Slot(i.Addr); slot != nil && !targets.has(part) && len(m.program.Loads(slot)) > 0 {
		m.uses.escape(v)
	} else {
		m.uses.output(v)
	}
}

// replace notes that a default has taken the place of some parts.
func (m *memory) replace(previous value) {
	var s situation
	for _, a := range previous.only(atom.tracked) {
		s.facts = append(s.facts, fact{kind: replaced, guard: guard{place: a.place, kinds: everyGuard}, instance: a.instance})
	}
	m.here = m.here.and(s)
}
