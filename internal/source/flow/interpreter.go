package flow

import (
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/ssaform"
)

// scope is the point that the interpretation of a frame has come to. The interpreter and its helpers share it.
type scope struct {
	*analysis
	frame *frame
	fn    *ssa.Function
	// at is the current instruction, and here is what holds there.
	at   ssa.Instruction
	here situation
}

// interpreter runs the instructions of one frame, and hands each to the helper whose job it is.
type interpreter struct {
	*scope
	uses       *recorder
	parts      *partTree
	values     *valueTable
	branches   *branches
	memory     *memory
	containers *containers
	responses  *responses
	calls      *calls
	// postponed are the closures that were deferred or started, which see later writes too.
	postponed []ssa.CallInstruction
}

// newInterpreter makes each helper from those before it. Only library and calls need each other.
func newInterpreter(s *scope) *interpreter {
	uses := &recorder{scope: s}
	parts := &partTree{scope: s, uses: uses}
	values := newValueTable(s, uses, parts)
	branches := &branches{
		scope: s, values: values,
		predicates: map[*ssa.Call]map[bool]situation{}, undecoded: map[*ssa.BasicBlock]value{},
	}
	skipped := &skippedWrites{scope: s, values: values, branches: branches}
	memory := &memory{scope: s, uses: uses, parts: parts, values: values, skipped: skipped}
	containers := &containers{scope: s, uses: uses, parts: parts, values: values, skipped: skipped, memory: memory}
	responses := &responses{
		scope: s, uses: uses, parts: parts, values: values, branches: branches, origins: map[originKey]*Origin{},
	}
	library := &library{scope: s, uses: uses, parts: parts, values: values, containers: containers, responses: responses}
	library.calls = &calls{
		scope: s, uses: uses, parts: parts, values: values, branches: branches, containers: containers,
		responses: responses, library: library, sdk: sdkRules{scope: s}, callees: map[calleeKey]*frame{},
	}
	return &interpreter{
		scope: s, uses: uses, parts: parts, values: values, branches: branches, memory: memory,
		containers: containers, responses: responses, calls: library.calls,
	}
}

// run interprets the function until its values stop growing. Without a loop, one pass is enough.
func (in *interpreter) run(args []value) {
	for i, parameter := range in.fn.Params {
		in.values.set(parameter, args[i]...)
	}
	for i, captured := range in.fn.FreeVars {
		in.values.set(captured, args[len(in.fn.Params)+i]...)
	}
	in.branches.exits = make([][]situation, len(in.fn.Blocks))
	blocks := ssaform.ReversePostorder(in.fn)
	hasLoop := ssaform.HasLoop(blocks)
	for range maxPasses {
		grew := in.runPass(blocks)
		if !grew || !hasLoop && !in.frame.reentered {
			return
		}
	}
	in.uses.escape(slices.Concat(slices.Collect(maps.Values(in.values.atoms))...))
}

// runPass runs each block once, and reports whether a value grew, or a cell that had been read.
func (in *interpreter) runPass(blocks []*ssa.BasicBlock) (grew bool) {
	lateWrites := in.heap.lateWrites
	in.values.changed = false
	in.branches.conditions = map[condition]situation{}
	in.frame.implies = map[bool]situation{true: {dead: true}, false: {dead: true}}
	for _, block := range blocks {
		in.runBlock(block)
	}
	return in.values.changed || in.heap.lateWrites != lateWrites
}

func (in *interpreter) runBlock(block *ssa.BasicBlock) {
	in.budget.spend(len(block.Instrs))
	in.here = in.branches.entry(block)
	for _, instruction := range block.Instrs {
		if !in.here.dead {
			in.at = instruction
			in.transfer(instruction)
		}
	}
	in.branches.leave(block)
}
