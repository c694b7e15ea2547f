package flow

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/ssaform"
)

// branches works out what holds on each edge between the blocks of a frame.
type branches struct {
	*scope
	values *valueTable

	// exits holds, for each block that has run, what holds on each edge out of it.
	exits [][]situation
	// predicates holds what the result of each call implies.
	predicates map[*ssa.Call]map[bool]situation
	// conditions remembers what each phi implies, within one pass.
	conditions map[condition]situation
	// undecoded holds, for each block that tests a Content-Type, the responses that its other branch does not decode.
	undecoded map[*ssa.BasicBlock]value
}

type condition struct {
	ssa.Value
	truth bool
}

// entry returns what holds on every way into a block. Facts are never undone,
// so a loop's back edge can take none away.
func (b *branches) entry(block *ssa.BasicBlock) situation {
	if len(block.Preds) == 0 {
		return situation{facts: b.frame.context}
	}
	s := situation{dead: true}
	for _, from := range block.Preds {
		if !block.Dominates(from) {
			s = s.or(b.edge(from, block))
		}
	}
	return s
}

// edge returns what holds on the way from one block to the next.
func (b *branches) edge(from, to *ssa.BasicBlock) situation {
	if ways := b.exits[from.Index]; ways != nil {
		return ways[slices.Index(from.Succs, to)]
	}
	return situation{dead: true}
}

// leave works out the edges of a block that has just been run.
func (b *branches) leave(block *ssa.BasicBlock) {
	ways := slices.Repeat([]situation{b.here}, len(block.Succs))
	if branch, ok := ssaform.Terminator(block).(*ssa.If); ok && block.Succs[0] != block.Succs[1] && !b.here.dead {
		for i := range ways {
			ways[i].causes = nil // an earlier test is too remote to be what a nil stands for
			ways[i] = ways[i].and(b.implied(branch.Cond, i == 0))
		}
	}
	b.exits[block.Index] = ways
}
