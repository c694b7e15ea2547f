package program

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/ssaform"
)

// IsDead reports whether fn is a part of a client that the provider carries and does not use: it would return
// a struct, or a list of them, and no loaded code calls it or keeps it. Terraform calls no such function.
// In a library, which has no main package beside it, the caller may be anyone.
func (p *Program) IsDead(fn *ssa.Function) bool {
	results := fn.Signature.Results()
	if results.Len() == 0 || !holdsStructs(results.At(0).Type()) || len(p.callers[fn]) > 0 || p.Broken != nil {
		return false
	}
	isMain := func(f *file) bool { return f.source.Name == "main" }
	return !p.named[fn.Object()] && slices.ContainsFunc(p.own, isMain)
}

func holdsStructs(t types.Type) bool {
	if list, isList := t.Underlying().(*types.Slice); isList {
		t = list.Elem()
	}
	if pointer, isPointer := t.Underlying().(*types.Pointer); isPointer {
		t = pointer.Elem()
	}
	return ssaform.Is[*types.Struct](t.Underlying())
}

func (g *graph) noteNamed(operands []*ssa.Value) {
	for _, operand := range operands {
		if fn, isFunction := (*operand).(*ssa.Function); isFunction {
			g.named[fn.Object()] = true
		}
	}
}
