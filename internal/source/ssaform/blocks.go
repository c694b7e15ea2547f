package ssaform

import (
	"go/token"
	"iter"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// Blocks is a set of blocks.
type Blocks map[*ssa.BasicBlock]bool

// ReversePostorder lists blocks so that each comes after all that lead to it, loops aside.
func ReversePostorder(fn *ssa.Function) (order []*ssa.BasicBlock) {
	seen := make([]bool, len(fn.Blocks))
	var visit func(*ssa.BasicBlock)
	visit = func(block *ssa.BasicBlock) {
		if !seen[block.Index] {
			seen[block.Index] = true
			for _, next := range slices.Backward(block.Succs) {
				visit(next)
			}
			order = append(order, block)
		}
	}
	visit(fn.Blocks[0])
	slices.Reverse(order)
	return order
}

// BlocksFrom returns the blocks that can be reached from start without entering one that stops.
func BlocksFrom(start *ssa.BasicBlock, stops func(*ssa.BasicBlock) bool) Blocks {
	reached := Blocks{}
	for queue := []*ssa.BasicBlock{start}; len(queue) > 0; queue = queue[1:] {
		if block := queue[0]; !reached[block] && !stops(block) {
			reached[block] = true
			queue = append(queue, block.Succs...)
		}
	}
	return reached
}

// ReturnsValue reports whether a block returns a variable, or its address, and no error.
func ReturnsValue(block *ssa.BasicBlock, variable ssa.Value) bool {
	exit, returns := Terminator(block).(*ssa.Return)
	if !returns || len(exit.Results) == 0 {
		return false
	}
	load, isLoad := exit.Results[0].(*ssa.UnOp)
	last := exit.Results[len(exit.Results)-1]
	returnsIt := exit.Results[0] == variable || isLoad && load.X == variable
	succeeds := !IsError(last.Type()) || IsZero(last)
	return returnsIt && succeeds
}

// IsTestedNonNil reports whether a block is only reached once err, or the variable that it is loaded from, was not nil.
func IsTestedNonNil(err ssa.Value, block *ssa.BasicBlock) bool {
	for ; block.Idom() != nil; block = block.Idom() {
		from := block.Preds[0]
		branch, branches := Terminator(from).(*ssa.If)
		if !branches || len(block.Preds) > 1 {
			continue
		}
		test, isComparison := branch.Cond.(*ssa.BinOp)
		if !isComparison || !IsZero(test.Y) || !sameVariable(test.X, err) {
			continue
		}
		isThenBranch := block == from.Succs[0]
		if isThenBranch == (test.Op == token.NEQ) {
			return true
		}
	}
	return false
}

func sameVariable(tested, v ssa.Value) bool {
	load, isLoad := tested.(*ssa.UnOp)
	other, isOtherLoad := v.(*ssa.UnOp)
	return LastStored(tested) == v || isLoad && isOtherLoad && load.X == other.X
}

// Terminator returns the instruction that ends a block.
func Terminator(block *ssa.BasicBlock) ssa.Instruction { return block.Instrs[len(block.Instrs)-1] }

// HasLoop reports whether one of the blocks leads back to a block that dominates it.
func HasLoop(blocks []*ssa.BasicBlock) bool {
	return slices.ContainsFunc(blocks, func(block *ssa.BasicBlock) bool {
		return slices.ContainsFunc(block.Succs, func(next *ssa.BasicBlock) bool { return next.Dominates(block) })
	})
}

// ListLoopedBy returns x if a block starts a loop that goes on while i < len(x), as a range does, and otherwise nil.
func ListLoopedBy(header *ssa.BasicBlock) ssa.Value {
	branch, branches := Terminator(header).(*ssa.If)
	if !branches {
		return nil
	}
	test, isComparison := branch.Cond.(*ssa.BinOp)
	if !isComparison || test.Op != token.LSS || !slices.ContainsFunc(header.Preds, header.Dominates) {
		return nil
	}
	return LengthOf(test.Y)
}

// TestsAbove yields each block whose branch decides whether end is reached from start, the nearest first,
// with the successor that does not lead there.
func TestsAbove(start, end *ssa.BasicBlock) iter.Seq2[*ssa.BasicBlock, *ssa.BasicBlock] {
	return func(yield func(test, other *ssa.BasicBlock) bool) {
		for block := end; block != start && block.Idom() != nil; block = block.Idom() {
			test := block.Idom()
			if len(test.Succs) != 2 || len(block.Preds) != 1 {
				continue
			}
			if !yield(test, test.Succs[1-slices.Index(test.Succs, block)]) {
				return
			}
		}
	}
}

// BlocksAssigning returns the blocks from which a value comes into a phi, directly or through other phis.
func BlocksAssigning(phi *ssa.Phi) (blocks []*ssa.BasicBlock) {
	phis := []*ssa.Phi{phi}
	for i := 0; i < len(phis); i++ {
		for n, edge := range phis[i].Edges {
			inner, isPhi := edge.(*ssa.Phi)
			switch {
			case isPhi && !slices.Contains(phis, inner):
				phis = append(phis, inner)
			case !isPhi:
				blocks = append(blocks, phis[i].Block().Preds[n])
			}
		}
	}
	return blocks
}

// BlocksReturning returns the blocks in which a function's result n is something other than a zero.
func BlocksReturning(fn *ssa.Function, n int) (blocks []*ssa.BasicBlock) {
	for _, block := range fn.Blocks {
		if exit, returns := Terminator(block).(*ssa.Return); returns && !IsZero(LastStored(exit.Results[n])) {
			blocks = append(blocks, block)
		}
	}
	return blocks
}
