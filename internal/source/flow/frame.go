package flow

import (
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/program"
)

// frame is one function in one calling context.
type frame struct {
	*solver
	summary
	// activation is nil once a shared frame has finished.
	*activation

	fn   *ssa.Function
	args []value
	// context holds the caller's facts, for the parts that are behind the heap.
	context []fact
	callers []*frame
	depth   int
	at      ssa.Instruction
	// reentered is set by a recursive call, and abandoned if it was still running when its entry point gave up.
	reentered, abandoned bool
}

// summary is what a caller takes from a frame.
type summary struct {
	results []value
	// implies holds what a true or successful result implies, and the opposite.
	implies map[bool]situation
	// inner holds the uses in a library, which its callers take for their own line.
	inner []Use
	// texts are the strings that it hands on, for telling which request it makes.
	texts []string
}

// activation is what a frame needs while it runs.
type activation struct {
	values map[ssa.Value]value
	tuples map[ssa.Value][]value
	cells  map[ssa.Value]*cell
	// predicates holds each call's implies.
	predicates map[*ssa.Call]map[bool]situation
	conditions map[condition]situation
	// exits holds, for each block that has run, what holds on each edge out of it.
	exits   [][]situation
	callees map[calleeKey]*frame
	origins map[originKey]*Origin
	// postponed are the closures that were deferred or started, which see later writes too.
	postponed []ssa.CallInstruction

	here    situation
	changed bool
	// ranWith is how many atoms its arguments reached when it last ran.
	ranWith int
}

func (s *solver) newFrame(fn *ssa.Function) *frame {
	s.started[fn] = true
	return &frame{
		solver: s, fn: fn, depth: len(s.stack), summary: summary{results: make([]value, fn.Signature.Results().Len())},
		activation: &activation{
			values: map[ssa.Value]value{}, tuples: map[ssa.Value][]value{}, cells: map[ssa.Value]*cell{},
			predicates: map[*ssa.Call]map[bool]situation{}, callees: map[calleeKey]*frame{}, origins: map[originKey]*Origin{},
		},
	}
}

// run interprets the function until its values stop growing. Without a loop, one pass is enough.
func (f *frame) run(args []value) {
	f.args = args
	f.stack = append(f.stack, f)
	for i, parameter := range f.fn.Params {
		f.set(parameter, args[i]...)
	}
	for i, captured := range f.fn.FreeVars {
		f.set(captured, args[len(f.fn.Params)+i]...)
	}
	f.exits = make([][]situation, len(f.fn.Blocks))
	order := reversePostorder(f.fn)
	loops := slices.ContainsFunc(order, func(block *ssa.BasicBlock) bool {
		return slices.ContainsFunc(block.Succs, func(next *ssa.BasicBlock) bool { return next.Dominates(block) })
	})
	for pass, again := 1, true; again; pass++ {
		lateWrites := f.lateWrites
		f.changed = false
		f.conditions = map[condition]situation{}
		f.implies = map[bool]situation{true: {dead: true}, false: {dead: true}}
		for _, block := range order {
			f.runBlock(block)
		}
		again = (loops || f.reentered) && (f.changed || f.lateWrites != lateWrites)
		if again && pass == maxPasses {
			f.escape(slices.Concat(slices.Collect(maps.Values(f.values))...))
			break
		}
	}
	f.stack = f.stack[:len(f.stack)-1]
}

func (f *frame) runBlock(block *ssa.BasicBlock) {
	f.spend(len(block.Instrs))
	f.here = f.entry(block)
	for _, instruction := range block.Instrs {
		if !f.here.dead {
			f.at = instruction
			f.transfer(instruction)
		}
	}
	f.leave(block)
}

func (f *frame) set(v ssa.Value, atoms ...atom) {
	if known := f.values[v]; len(atoms) > 0 && f.join(&known, atoms...) {
		// A URL that a loop keeps extending is no reason for another pass.
		f.changed = f.changed || slices.ContainsFunc(known[len(f.values[v]):], func(a atom) bool { return !a.isMarker() && !hasHole(a.text) })
		f.values[v] = known
	}
}

// get returns an operand, as narrowed by the guards that hold here.
func (f *frame) get(v ssa.Value) value { return f.getIn(v, f.here) }

func (f *frame) getIn(v ssa.Value, s situation) value {
	switch operand := v.(type) {
	case *ssa.Function:
		return value{{kind: closure, fn: operand}}
	case *ssa.Global:
		return value{{kind: pointer, cell: f.global(operand)}}
	case *ssa.Const:
		if spelled, ok := program.StringOf(operand); ok {
			return literal(spelled)
		}
		return nil
	case *ssa.Extract:
		if slices.Contains(s.facts, fact{kind: succeeded, tuple: operand.Tuple}) {
			return f.narrow(f.values[v].succeeding(), s, false)
		}
	}
	return f.narrow(f.values[v], s, false)
}

// merging returns an operand that is about to be joined with others. A literal zero stands
// for the parts whose being nil led here, and a string of which nothing is known says so.
func (f *frame) merging(v ssa.Value, s situation) value {
	atoms := f.getIn(v, s)
	switch {
	case isZero(v) && !isError(v.Type()) && !isDiagnostics(v.Type()):
		return slices.Concat(atoms, s.causes.ofType(v.Type()))
	case holdsText(v.Type()) && !slices.ContainsFunc(atoms, func(a atom) bool { return a.kind != request }):
		return append(slices.Clip(atoms), atom{kind: unknown})
	}
	return atoms
}

// isLive reports whether an entry point uses the frame. One that was only tried, to see what a function returns, is not.
func (f *frame) isLive(seen map[*frame]bool) bool {
	if seen[f] {
		return false
	}
	seen[f] = true
	return f.depth == 0 || slices.ContainsFunc(f.callers, func(caller *frame) bool { return caller.isLive(seen) })
}
