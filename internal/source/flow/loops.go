package flow

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/ssaform"
)

// loopedList returns the lists of a response that the loop which starts at a block goes through.
func (b *branches) loopedList(header *ssa.BasicBlock) value {
	list := ssaform.ListLoopedBy(header)
	if list == nil {
		return nil
	}
	return b.values.getIn(list, b.entry(header)).of(part, sameLength)
}

// hasLooped returns what holds once a loop's body has changed a flag or a count: its tests on the way there passed.
func (b *branches) hasLooped(header *ssa.BasicBlock, flag *ssa.Phi) situation {
	if ssaform.ListLoopedBy(header) == nil {
		return situation{}
	}
	missed := b.missedSearch(header, ssaform.BlocksAssigning(flag))
	return passing(b.loopedList(header), nonEmpty).and(passing(missed, nonNil))
}

// changedByLoop handles `x op y` where that is false of the constant which x is before a loop, as `matches > 0` is.
func (b *branches) changedByLoop(x ssa.Value, op token.Token, y ssa.Value) situation {
	phi, isPhi := x.(*ssa.Phi)
	bound, isConst := y.(*ssa.Const)
	if !isPhi || !isConst || bound.Value == nil || op == token.ILLEGAL {
		return situation{}
	}
	for i, edge := range phi.Edges {
		header := skippedLoop(phi.Block().Preds[i], phi.Block())
		initial, isConst := edge.(*ssa.Const)
		if header != nil && isConst && initial.Value != nil && !constant.Compare(initial.Value, op, bound.Value) {
			return b.hasLooped(header, phi)
		}
	}
	return situation{}
}

// leftNilByLoop returns the causes of a nil that comes into a phi by edge n because a loop had nothing to go
// through, or found nothing, as in `var root *Disk; for _, d := range vm.Disks { root = d }`.
func (b *branches) leftNilByLoop(phi *ssa.Phi, n int) value {
	header := skippedLoop(phi.Block().Preds[n], phi.Block())
	t := phi.Type()
	if header == nil || !ssaform.IsZero(phi.Edges[n]) || !isHarmfulAsNil(t) {
		return nil
	}
	return slices.Concat(b.emptyLoop(header, t), b.missedSearch(header, ssaform.BlocksAssigning(phi)).ofType(t))
}

// isHarmfulAsNil is false of a slice, which is left to sameLength.
func isHarmfulAsNil(t types.Type) bool {
	return ssaform.IsPointer(t) || ssaform.IsMap(t) || ssaform.IsAny(t)
}

// emptyLoop returns the changes that keep a loop from giving a value to a variable of type t. header may be nil.
func (b *branches) emptyLoop(header *ssa.BasicBlock, t types.Type) value {
	if header == nil {
		return nil
	}
	return failing(b.loopedList(header), emptied).causes.ofType(t)
}

// skippedLoop returns the header of the loop that an edge enters or leaves, or nil. An empty list takes both edges.
func skippedLoop(from, to *ssa.BasicBlock) *ssa.BasicBlock {
	if ssaform.ListLoopedBy(to) != nil && !to.Dominates(from) {
		return to
	}
	return endedLoop(from, to)
}

// endedLoop returns the header of the loop that has come to its list's end just before an edge, or nil.
func endedLoop(from, to *ssa.BasicBlock) *ssa.BasicBlock {
	if ssaform.ListLoopedBy(from) != nil && from.Succs[1] == to {
		return from
	}
	return nil
}

// returnedByLoop is leftNilByLoop for result n of the `return nil` that follows a search.
func (b *branches) returnedByLoop(exit *ssa.Return, n int) value {
	block := exit.Block()
	t := exit.Results[n].Type()
	if !ssaform.IsZero(ssaform.LastStored(exit.Results[n])) || len(block.Preds) != 1 || !isHarmfulAsNil(t) {
		return nil
	}
	header := endedLoop(block.Preds[0], block)
	if header == nil {
		return nil
	}
	return slices.Concat(b.emptyLoop(header, t), b.missedSearch(header, ssaform.BlocksReturning(b.fn, n)).ofType(t))
}
