package flow

import (
	"context"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/wire"
)

// Bounds on the analysis, which only a generated or pathological program meets.
const (
	stepsPerFunction = 20_000
	leastSteps       = 30_000_000
	maxPasses        = 4
	maxStack         = 40
)

type interpreter struct {
	Result
	program *program.Program
	mapper  *wire.Mapper

	// shared holds the frames whose arguments do not point into the heap.
	shared    map[*ssa.Function][]*frame
	stack     []*ssa.Function
	orders    map[*ssa.Function][]*ssa.BasicBlock
	sinks     map[*ssa.Parameter]sink
	recorded  map[Use]bool
	knowledge map[string]*knowledge
	learned   map[learning]*knowledge
	places    int
	steps     int
	// heapVersion grows with every change to the heap.
	heapVersion int
	// lateWrites counts those to a cell that had been read already.
	lateWrites int
}

// frame is one function in one calling context.
type frame struct {
	*interpreter
	fn      *ssa.Function
	args    []value
	context []fact
	callers []*frame

	values map[ssa.Value]value
	tuples map[ssa.Value][]value
	cells  map[ssa.Value]*cell
	// predicates holds what each call's truth, or success, implies.
	predicates map[*ssa.Call]map[bool]situation
	exits      []*situation
	callees    map[calleeKey]*frame
	origins    map[originKey]*Origin

	results []value
	implies map[bool]situation
	texts   map[string]bool
	// inner holds the uses in a library, which its callers take for their own line.
	inner []Use

	here      situation
	at        ssa.Instruction
	changed   bool
	ranAtHeap int
}

// Analyse follows every response that the provider decodes.
func Analyse(ctx context.Context, p *program.Program, mapper *wire.Mapper) *Result {
	in := &interpreter{
		program: p, mapper: mapper, steps: max(leastSteps, stepsPerFunction*len(p.Functions)),
		shared: map[*ssa.Function][]*frame{}, orders: map[*ssa.Function][]*ssa.BasicBlock{}, sinks: map[*ssa.Parameter]sink{},
		recorded: map[Use]bool{}, knowledge: map[string]*knowledge{}, learned: map[learning]*knowledge{},
	}
	// A function is started from nothing only if no caller has given it its
	// arguments, since without them its results would seem to go nowhere.
	for _, due := range []func(*ssa.Function) bool{
		func(fn *ssa.Function) bool { return !p.IsCalled(fn) },
		func(fn *ssa.Function) bool { return fn.Parent() != nil },
		func(*ssa.Function) bool { return true },
	} {
		for _, fn := range p.Functions {
			parses := p.Can(fn, program.DecodesJSON) && !p.IsCalled(fn) && fn.Name() != "UnmarshalJSON"
			if ctx.Err() == nil && due(fn) && in.orders[fn] == nil && (parses || p.Can(fn, program.Fetches|program.ReadsRawConfig)) {
				in.sharedFrame(fn, make([]value, len(fn.Params)+len(fn.FreeVars)))
			}
		}
	}
	return &in.Result
}

func (in *interpreter) newFrame(fn *ssa.Function) *frame {
	return &frame{
		interpreter: in, fn: fn, values: map[ssa.Value]value{}, tuples: map[ssa.Value][]value{}, cells: map[ssa.Value]*cell{},
		predicates: map[*ssa.Call]map[bool]situation{}, callees: map[calleeKey]*frame{}, origins: map[originKey]*Origin{},
		results: make([]value, fn.Signature.Results().Len()), texts: map[string]bool{},
	}
}

func sameArguments(a, b []value) bool { return slices.EqualFunc(a, b, slices.Equal[value]) }

func (in *interpreter) sharedFrame(fn *ssa.Function, args []value) *frame {
	if i := slices.IndexFunc(in.shared[fn], func(f *frame) bool { return sameArguments(f.args, args) }); i >= 0 {
		return in.shared[fn][i]
	}
	f := in.newFrame(fn)
	in.shared[fn] = append(in.shared[fn], f)
	f.run(args)
	f.values, f.tuples, f.cells, f.predicates, f.exits, f.callees = nil, nil, nil, nil, nil, nil // it never runs again
	return f
}

// climb visits f and its callers, going further up wherever visit returns true.
func (f *frame) climb(seen map[*frame]bool, visit func(*frame) bool) {
	if seen[f] {
		return
	}
	if seen[f] = true; visit(f) {
		for _, caller := range f.callers {
			caller.climb(seen, visit)
		}
	}
}

// order lists blocks so that each comes after all that lead to it, loops aside.
func (in *interpreter) order(fn *ssa.Function) []*ssa.BasicBlock {
	if in.orders[fn] == nil {
		seen := make([]bool, len(fn.Blocks))
		var visit func(*ssa.BasicBlock)
		visit = func(block *ssa.BasicBlock) {
			if !seen[block.Index] {
				seen[block.Index] = true
				for _, next := range slices.Backward(block.Succs) {
					visit(next)
				}
				in.orders[fn] = append(in.orders[fn], block)
			}
		}
		visit(fn.Blocks[0])
		slices.Reverse(in.orders[fn])
	}
	return in.orders[fn]
}

// run interprets the function until its values stop growing.
func (f *frame) run(args []value) {
	f.args, f.stack = args, append(f.stack, f.fn)
	for i, parameter := range f.fn.Params {
		f.set(parameter, args[i]...)
	}
	for i, captured := range f.fn.FreeVars {
		f.set(captured, args[len(f.fn.Params)+i]...)
	}
	f.exits = make([]*situation, len(f.fn.Blocks))
	for pass, loops := 0, true; loops && pass < maxPasses; pass++ {
		lateWrites := f.lateWrites
		f.changed, loops, f.implies = false, false, map[bool]situation{true: {dead: true}, false: {dead: true}}
		for _, block := range f.order(f.fn) {
			f.runBlock(block)
			loops = loops || slices.ContainsFunc(block.Succs, func(next *ssa.BasicBlock) bool { return next.Dominates(block) })
		}
		loops = loops && f.changed || f.lateWrites != lateWrites
	}
	f.stack, f.ranAtHeap = f.stack[:len(f.stack)-1], f.heapVersion
}

func (f *frame) runBlock(block *ssa.BasicBlock) {
	f.here = f.entry(block)
	for _, instruction := range block.Instrs {
		if f.steps--; f.steps < 0 {
			f.Incomplete = true
		} else if !f.here.dead {
			f.at = instruction
			f.step(instruction)
		}
	}
	exit := f.here
	f.exits[block.Index] = &exit
}

func (f *frame) set(v ssa.Value, atoms ...atom) {
	if len(atoms) > 0 {
		known := f.values[v]
		if f.join(&known, atoms...) {
			f.values[v], f.changed = known, true
		}
	}
}

// get returns an operand, as narrowed by the guards that hold here.
func (f *frame) get(v ssa.Value) value { return f.getIn(v, f.here) }

func (f *frame) getIn(v ssa.Value, s situation) value {
	switch operand := v.(type) {
	case *ssa.Function:
		return value{{kind: closure, fn: operand}}
	case *ssa.Const:
		if literal, ok := program.StringOf(operand); ok {
			return value{{kind: text, text: literal}}
		}
		return nil
	case *ssa.Extract:
		if slices.Contains(s.facts, fact{succeeded: operand.Tuple}) {
			return f.narrow(f.values[v].only(sound), s)
		}
	}
	return f.narrow(f.values[v], s)
}

func sound(a atom) bool { return !a.failed }

// position is where a panic at the current instruction is reported. A
// dereference that the source leaves implicit goes by what uses its result.
func (f *frame) position() token.Pos {
	for instruction, hops := f.at, 0; instruction != nil && hops < 4; hops++ {
		if instruction.Pos().IsValid() {
			return instruction.Pos()
		}
		result, ok := instruction.(ssa.Value)
		if !ok || result.Referrers() == nil || len(*result.Referrers()) == 0 {
			break
		}
		instruction = (*result.Referrers())[0]
	}
	return f.fn.Pos()
}

// use records what the current instruction does with a part.
func (f *frame) use(a atom, u Use) {
	if u.place = a.place; u.Kind == Lost {
		u.Pos = f.position()
	}
	if u.Kind >= Deref {
		u.Floor, u.Present, u.OnEmpty = floor(a), a.known.has(a.place, present, 0), a.onEmpty
	}
	f.record(u)
}

func (f *frame) record(u Use) {
	if u.Kind >= Deref {
		// A wrapper has no line of its own; an instance of a generic function does.
		if f.program.Role(program.PackageOf(f.fn)) != program.Provider || f.fn.Syntax() == nil {
			if !slices.Contains(f.inner, u) {
				f.inner = append(f.inner, u)
			}
			return
		}
		u.Pos, u.Func, u.frame = f.position(), f.fn, f
	}
	if !f.recorded[u] {
		f.recorded[u] = true
		u.place.Uses = append(u.place.Uses, u)
	}
}
