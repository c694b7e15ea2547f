package flow

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/wire"
)

func (f *frame) assert(i *ssa.TypeAssert) {
	passed := f.handedBack(i)
	for _, a := range f.get(i.X) {
		isDynamic := a.typ != nil && types.IsInterface(a.typ) && !a.addressed
		switch {
		case isDynamic && a.kind == part:
			passed = append(passed, f.assertPart(i, a)...)
		case isDynamic && !i.CommaOk:
			f.use(a, a.when, Use{Kind: Assert, Asserted: i.AssertedType})
		case isDynamic:
			// A nil interface enters no typed arm. What comes with false is the zero value.
			a.typ = i.AssertedType
			a.failed = true
			passed = append(passed, a)
		case fits(a, i.AssertedType):
			passed = append(passed, a)
		}
	}
	f.result(i, i.CommaOk, passed)
}

func (f *frame) assertPart(i *ssa.TypeAssert, a atom) value {
	f.use(a, anyChange, Use{Kind: Read})
	if !i.CommaOk {
		f.use(a, gone|finding.Retyped, Use{Kind: Assert, Asserted: i.AssertedType})
		a = f.knowing(a, nonNil|typed)
	}
	_, isStruct := wire.Deref(i.AssertedType).Underlying().(*types.Struct)
	contract, isInterface := i.AssertedType.Underlying().(*types.Interface)
	switch {
	case isStruct:
		variants := f.variant(a, i.AssertedType)
		for n := range variants {
			variants[n] = f.knowing(variants[n], nonNil)
		}
		if i.CommaOk {
			return append(variants, failing(value{a}, finding.Retyped).causes.ofType(i.AssertedType).failing()...)
		}
		return variants
	case isInterface && !contract.Empty() && program.IsAny(a.typ):
		return nil // what a decoder puts there has no methods
	}
	a.typ = i.AssertedType
	return value{a}
}

// dynamicType returns the type that an interface holding a has, if that is known.
func dynamicType(a atom) types.Type {
	switch {
	case a.typ != nil && a.addressed:
		return types.NewPointer(a.typ)
	case a.typ != nil && !types.IsInterface(a.typ):
		return a.typ
	case a.cell == nil || a.cell.typ == nil || wire.Natural(a.cell.typ) != schema.Object:
		return nil
	case a.kind == pointer:
		return types.NewPointer(a.cell.typ)
	}
	return a.cell.typ
}

// fits keeps apart the values of different types that share an interface.
func fits(a atom, asserted types.Type) bool {
	t := dynamicType(a)
	if t == nil || a.isPlain() {
		return t == nil || !wire.Nilable(asserted) || types.IsInterface(asserted)
	}
	return types.Identical(t, asserted) || types.IsInterface(asserted) && types.AssignableTo(t, asserted) ||
		types.IdenticalIgnoreTags(wire.Deref(t).Underlying(), wire.Deref(asserted).Underlying()) && a.kind == part && wire.Nilable(t) == wire.Nilable(asserted)
}
