package flow

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/wire"
)

func (f *frame) assert(i *ssa.TypeAssert) {
	passing := f.handedBack(i)
	for _, a := range f.get(i.X) {
		switch {
		case a.kind == data && types.IsInterface(a.typ) && !a.addressed:
			f.use(a, Use{Kind: Read})
			if !i.CommaOk {
				if !a.known.has(a.place, typed, 0) {
					f.use(a, Use{Kind: Assert, Asserted: i.AssertedType})
				}
				a = f.passed(a)
			}
			if a.typ = i.AssertedType; wire.Natural(a.typ) == schema.Object && !isDynamicMap(a.typ) {
				// The decoder never puts a struct there; unless a discriminator did.
				f.use(a, Use{Kind: Lost})
			}
		case !fits(a, i.AssertedType):
			continue
		}
		passing = append(passing, a)
	}
	f.result(i, i.CommaOk, passing)
}

func isDynamicMap(t types.Type) bool {
	_, is := t.Underlying().(*types.Map)
	return is
}

// dynamicType returns the type that an interface holding a has, if that is known.
func dynamicType(a atom) types.Type {
	switch {
	case a.kind == data && a.addressed:
		return types.NewPointer(a.typ)
	case a.kind == data && !types.IsInterface(a.typ):
		return a.typ
	case a.kind == pointer && a.cell.typ != nil && wire.Natural(a.cell.typ) == schema.Object:
		return types.NewPointer(a.cell.typ)
	}
	return nil
}

// fits keeps apart the values of different types that share an interface{}.
func fits(a atom, asserted types.Type) bool {
	t := dynamicType(a)
	if a.kind == hollow {
		return wire.Nilable(asserted)
	}
	return t == nil || types.Identical(t, asserted) || types.IsInterface(asserted) && types.AssignableTo(t, asserted)
}
