package flow

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/wire"
)

// dereference returns what the pointers in v point to. Cells stay pointers.
func (f *frame) dereference(v value) (targets value) {
	f.needNonNil(v, Deref)
	for _, a := range v {
		switch {
		case a.addressed:
			a.addressed = false
		case a.kind == zeroIf:
			continue
		case a.kind == part:
			pointer, isPointer := a.typ.Underlying().(*types.Pointer)
			if !isPointer {
				f.escape(value{a})
				continue
			}
			a = f.knowing(a, nonNil)
			a.typ = pointer.Elem()
		}
		targets = append(targets, a)
	}
	return targets
}

func (f *frame) unary(i *ssa.UnOp) {
	switch i.Op {
	case token.MUL:
		if field, ok := i.X.(*ssa.FieldAddr); ok && program.FieldOf(field).Name() == "Body" && program.IsNamed(field.X.Type(), "net/http", "Response") {
			f.set(i, atom{kind: body})
		}
		for _, a := range f.dereference(f.get(i.X)) {
			if a.kind == pointer {
				f.set(i, f.narrow(a.cell.load(), f.here, true)...)
			} else {
				f.set(i, a)
			}
		}
	case token.ARROW:
		f.result(i, i.CommaOk, f.elements(f.get(i.X), nil))
	case token.NOT:
		f.useEach(f.get(i.X), Read)
	default:
		f.set(i, f.get(i.X).as(derived)...)
	}
}

// field selects from structs: from their cells, and from whatever struct has been stored in those whole.
func (f *frame) field(structs value, structType types.Type, n int, address bool) (fields value) {
	layout := wire.Deref(structType).Underlying().(*types.Struct)
	var seen []*cell
	for i := 0; i < len(structs); i++ {
		switch a := structs[i]; {
		case a.kind == part && types.IdenticalIgnoreTags(a.typ.Underlying(), layout):
			for _, member := range f.member(a, n) {
				member.addressed = address
				f.join(&fields, member)
			}
		case a.kind == zeroIf && !wire.Nilable(a.typ):
			a.typ = layout.Field(n).Type()
			a.addressed = address
			f.join(&fields, a)
		case (a.kind == pointer || a.kind == record) && !slices.Contains(seen, a.cell):
			seen = append(seen, a.cell)
			if c := a.cell.field(n, layout.Field(n).Type()); address {
				f.join(&fields, atom{kind: pointer, cell: c})
			} else {
				f.join(&fields, c.load()...)
			}
			a.cell.read = true
			structs = append(slices.Clip(structs), f.narrow(a.cell.contents, f.here, true).only(func(held atom) bool { return held.kind != pointer })...)
		case a.isMarker() || a.kind == derived:
			f.join(&fields, a)
		case a.tracked():
			f.escape(value{a})
		}
	}
	return fields
}

func (f *frame) store(i *ssa.Store) {
	targets := f.dereference(f.get(i.Addr))
	v := f.merging(i.Val, f.here)
	_, isField := i.Addr.(*ssa.FieldAddr)
	if isField {
		f.noteTexts(v)
	}
	_, isConst := i.Val.(*ssa.Const)
	isDefault := !isConst && !v.anyTracked()
	stored := slices.Concat(v, f.storeSkippedWhen(i))
	for _, target := range targets {
		previous := value{target}
		if target.kind == pointer {
			previous = target.cell.contents
			f.write(target.cell, stored)
			_, spilled := i.Val.(*ssa.Parameter)
			target.cell.parameter = target.cell.parameter || spilled && types.IsInterface(i.Val.Type())
		}
		if isDefault {
			f.replace(previous)
		}
	}
	// Memory that is not followed, or that outlives the entry point, may be read by any code that names it.
	_, isGlobal := i.Addr.(*ssa.Global)
	switch slot := program.Slot(i.Addr); {
	case targets.has(pointer) && !isGlobal:
	case slot != nil && !targets.has(part) && len(f.program.Loads(slot)) > 0:
		f.escape(v)
	default:
		f.output(v)
	}
}

// replace notes that a default has taken the place of some parts.
func (f *frame) replace(previous value) {
	var s situation
	for _, a := range previous {
		if a.tracked() {
			s.facts = append(s.facts, fact{kind: replaced, guard: guard{a.place, nonNil | present | typed | nonEmpty}, instance: a.instance})
		}
	}
	f.here = f.here.and(s)
}
