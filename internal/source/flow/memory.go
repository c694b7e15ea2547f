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
func (f *frame) dereference(v value) value {
	f.hazard(v, Use{Kind: Deref})
	var targets value
	for _, a := range v {
		if a.kind == data && a.addressed {
			a.addressed = false
		} else if a.kind == data {
			pointer, isPointer := a.typ.Underlying().(*types.Pointer)
			if !isPointer {
				continue
			}
			a = f.passed(a)
			a.typ = pointer.Elem()
		}
		if a.kind != hollow {
			targets = append(targets, a)
		}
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
				f.set(i, f.load(a.cell)...)
			} else {
				f.set(i, a)
			}
		}
	case token.ARROW:
		f.result(i, i.CommaOk, f.elements(f.get(i.X), nil))
	default:
		f.useEach(f.get(i.X), Read)
	}
}

// field selects from structs: from their cells, and from whatever struct has
// been stored in those whole.
func (f *frame) field(structs value, structType types.Type, n int, address bool) value {
	layout := wire.Deref(structType).Underlying().(*types.Struct)
	var fields value
	seen := map[*cell]bool{}
	for i := 0; i < len(structs); i++ {
		switch a := structs[i]; {
		case a.kind == data && types.IdenticalIgnoreTags(a.typ.Underlying(), layout):
			for _, member := range f.member(a, a.typ, n) {
				member.addressed = address
				f.join(&fields, member)
			}
		case (a.kind == pointer || a.kind == record) && !seen[a.cell]:
			seen[a.cell] = true
			if c := a.cell.field(n, layout.Field(n).Type()); address {
				f.join(&fields, atom{kind: pointer, cell: c})
			} else {
				f.join(&fields, f.load(c)...)
			}
			structs = append(slices.Clip(structs), f.narrow(a.cell.contents, f.here).only(func(held atom) bool { return held.kind != pointer })...)
		case a.kind >= body:
			f.join(&fields, a)
		}
	}
	return fields
}

// put stores v among the elements of a slice, map or channel.
func (f *frame) put(container, v value) {
	stored := false
	for _, a := range container {
		if a.kind == pointer {
			f.write(a.cell.elements(), v)
			stored = true
		}
	}
	if !stored {
		f.letGo(v)
	}
}

func (f *frame) store(i *ssa.Store) {
	targets, v := f.get(i.Addr), f.getOrNil(i.Val, f.here)
	if _, isField := i.Addr.(*ssa.FieldAddr); isField {
		f.noteTexts(v)
	}
	if wire.Nilable(i.Val.Type()) && !v.has(hollow) {
		v = slices.Concat(v, f.skippedWhen(i))
	}
	stored := false
	for _, target := range f.dereference(targets) {
		previous := value{target}
		if target.kind == pointer {
			previous, stored = target.cell.contents, true
			f.write(target.cell, v)
			if _, spilled := i.Val.(*ssa.Parameter); spilled && types.IsInterface(i.Val.Type()) {
				target.cell.parameter = true
			}
		}
		if _, isConst := i.Val.(*ssa.Const); !isConst && !slices.ContainsFunc(v, atom.tracked) {
			// A default has taken the place of what was there.
			f.here = f.here.and(factsOf(previous, []guardKind{notNil}, 0))
		}
	}
	if !stored {
		f.letGo(v)
	}
}

// skippedWhen returns the parts whose being nil leaves a fresh struct's field
// unset: the `if wire.X != nil { model.X = … }` of a converter.
func (f *frame) skippedWhen(store *ssa.Store) value {
	field, isField := store.Addr.(*ssa.FieldAddr)
	if !isField || len(store.Block().Preds) != 1 {
		return nil
	}
	fresh, isFresh := field.X.(*ssa.Alloc)
	test := store.Block().Preds[0]
	if !isFresh || fresh.Block() == store.Block() || len(test.Succs) != 2 {
		return nil
	}
	for _, use := range *fresh.Referrers() {
		if other, ok := use.(*ssa.FieldAddr); ok && other != field && other.Field == field.Field && slices.ContainsFunc(*other.Referrers(), isStore) {
			return nil
		}
	}
	condition := test.Instrs[len(test.Instrs)-1].(*ssa.If).Cond
	return f.implied(condition, store.Block() != test.Succs[0], 0).causes
}

func isStore(instruction ssa.Instruction) bool {
	_, is := instruction.(*ssa.Store)
	return is
}

// letGo records that v goes where it cannot be followed. That is the end of a
// plain scalar's story, but anything else might yet be dereferenced.
func (f *frame) letGo(v value) {
	v.reach(func(a atom) bool {
		if a.isScalar() {
			f.use(a, Use{Kind: Read})
		} else if a.tracked() {
			f.use(a, Use{Kind: Lost})
		}
		return true
	})
}
