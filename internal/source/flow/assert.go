package flow

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/ssaform"
	"github.com/drift/drift/internal/source/wire"
)

func (in *interpreter) assert(i *ssa.TypeAssert) {
	passed := in.responses.handedBack(i)
	for _, a := range in.values.get(i.X) {
		isDynamic := a.isDynamic() && !a.addressed
		switch {
		case isDynamic && a.kind == part:
			passed = append(passed, in.assertPart(i, a)...)
		case isDynamic && !i.CommaOk:
			in.uses.use(a, a.when, Use{Kind: Assert, Asserted: i.AssertedType})
		case isDynamic:
			// A nil interface enters no typed arm. What comes with false is the zero value.
			a.typ = i.AssertedType
			a.failed = true
			passed = append(passed, a)
		case fits(a, i.AssertedType):
			passed = append(passed, a)
		}
	}
	in.values.result(i, i.CommaOk, passed)
}

// assertPart returns a part that is held in an interface, as it comes out of an assertion.
func (in *interpreter) assertPart(i *ssa.TypeAssert, a atom) value {
	in.uses.useAs(a, Read)
	if !i.CommaOk {
		in.uses.use(a, gone|finding.Retyped, Use{Kind: Assert, Asserted: i.AssertedType})
		a = in.guards.knowing(a, nonNil|typed)
	}
	_, isStruct := wire.Deref(i.AssertedType).Underlying().(*types.Struct)
	contract, isInterface := i.AssertedType.Underlying().(*types.Interface)
	switch {
	case isStruct:
		variants := in.parts.variant(a, i.AssertedType)
		for n := range variants {
			variants[n] = in.guards.knowing(variants[n], nonNil)
		}
		if i.CommaOk {
			zeroWithFalse := failing(value{a}, finding.Retyped).causes.ofType(i.AssertedType).failing()
			return append(variants, zeroWithFalse...)
		}
		return variants
	case isInterface && !contract.Empty() && ssaform.IsAny(a.typ):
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

// fits reports whether a may pass an assertion. That keeps apart the values of different types that share an interface.
func fits(a atom, asserted types.Type) bool {
	t := dynamicType(a)
	switch {
	case t == nil:
		return true
	case a.isPlain():
		return !wire.Nilable(asserted) || types.IsInterface(asserted)
	case types.Identical(t, asserted), types.IsInterface(asserted) && types.AssignableTo(t, asserted):
		return true
	}
	// A part keeps the type that decoded it, though the code may have converted it since.
	sameLayout := types.IdenticalIgnoreTags(wire.Deref(t).Underlying(), wire.Deref(asserted).Underlying())
	return a.kind == part && sameLayout && wire.Nilable(t) == wire.Nilable(asserted)
}
