package flow

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/ssaform"
	"github.com/drift/drift/internal/source/wire"
)

// A search is a loop that gives a value only once some tests have passed:
//
//	for _, r := range regions {
//		if r.ID == vm.RegionID {
//			return r
//		}
//	}
//	return nil
//
// It finds nothing if either id is gone, so those changes are causes of its nil, as an empty list is.

// missedSearch returns the changes that fail a test which stands before each of a loop's finds.
func (b *branches) missedSearch(header *ssa.BasicBlock, finds []*ssa.BasicBlock) (causes value) {
	finds = slices.DeleteFunc(finds, func(find *ssa.BasicBlock) bool { return !header.Succs[0].Dominates(find) })
	if len(finds) == 0 {
		return nil
	}
	for test, other := range ssaform.TestsAbove(header.Succs[0], finds[0]) {
		passed := test.Succs[1-slices.Index(test.Succs, other)]
		goesAround := func(find *ssa.BasicBlock) bool { return !passed.Dominates(find) }
		if !slices.ContainsFunc(finds, goesAround) {
			causes = append(causes, b.misses(test, other)...)
		}
	}
	return causes.succeeding()
}

// misses returns the changes that send a test to its successor other.
func (b *branches) misses(test, other *ssa.BasicBlock) value {
	causes := b.edge(test, other).causes
	if comparison, ok := ssaform.Terminator(test).(*ssa.If).Cond.(*ssa.BinOp); ok {
		return slices.Concat(causes, b.mismatches(normalised(comparison, other != test.Succs[0])))
	}
	return causes
}

// mismatches returns the changes that blank a side of `x op y`, if that says that two keys are equal.
func (b *branches) mismatches(x ssa.Value, op token.Token, y ssa.Value) value {
	if op != token.EQL || wire.Nilable(x.Type()) || ssaform.IsBool(x.Type()) || ssaform.IsZero(y) {
		return nil
	}
	return failing(slices.Concat(b.values.atoms[x], b.values.atoms[y]), emptied).causes
}
