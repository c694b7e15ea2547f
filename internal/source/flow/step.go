package flow

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/wire"
)

func (f *frame) step(instruction ssa.Instruction) {
	switch i := instruction.(type) {
	case *ssa.Alloc:
		f.allocate(i, i.Type().Underlying().(*types.Pointer).Elem())
	case *ssa.MakeMap, *ssa.MakeChan:
		f.allocate(i.(ssa.Value), nil)
	case *ssa.MakeSlice:
		f.allocate(i, nil)
		if measured := lengthOf(i.Len); measured != nil {
			f.set(i, derive(f.get(measured), sized)...)
		}
	case *ssa.MakeClosure:
		captured := f.cellFor(i, nil)
		for n, binding := range i.Bindings {
			f.write(captured.field(n, nil), f.get(binding))
		}
		f.set(i, atom{kind: closure, fn: i.Fn.(*ssa.Function), cell: captured})
	case *ssa.MakeInterface:
		f.set(i, f.get(i.X)...)
	case *ssa.ChangeInterface:
		f.set(i, f.get(i.X)...)
	case *ssa.ChangeType:
		f.convert(i, i.X)
	case *ssa.Convert:
		f.convert(i, i.X)
	case *ssa.Slice:
		f.slice(i)
	case *ssa.Phi:
		f.phi(i)
	case *ssa.Extract:
		f.extract(i)
	case *ssa.BinOp:
		f.binary(i)
	case *ssa.Return:
		f.exit(i)
	case *ssa.If:
		f.useAll(f.get(i.Cond), Read)
	case ssa.CallInstruction:
		f.call(i)
	default:
		f.access(instruction)
	}
}

// access handles the instructions that read or write memory.
func (f *frame) access(instruction ssa.Instruction) {
	switch i := instruction.(type) {
	case *ssa.UnOp:
		f.unary(i)
	case *ssa.FieldAddr:
		f.set(i, f.field(f.dereference(f.get(i.X)), i.X.Type(), i.Field, true)...)
	case *ssa.Field:
		f.set(i, f.field(f.get(i.X), i.X.Type(), i.Field, false)...)
	case *ssa.IndexAddr:
		f.index(i, i.X, i.Index, true)
	case *ssa.Index:
		f.index(i, i.X, i.Index, false)
	case *ssa.Lookup:
		f.lookUp(i)
	case *ssa.TypeAssert:
		f.assert(i)
	case *ssa.Store:
		f.store(i)
	case *ssa.MapUpdate:
		f.hazard(f.get(i.Map), Use{Kind: MapWrite})
		f.put(f.get(i.Map), f.get(i.Value))
	case *ssa.Send:
		f.put(f.get(i.Chan), f.get(i.X))
	case *ssa.Range:
		f.set(i, f.get(i.X)...)
	case *ssa.Next:
		f.useEach(f.get(i.Iter), Read)
		f.tuples[i] = []value{nil, nil, f.elements(f.get(i.Iter), i)}
	case *ssa.Select:
		f.tuples[i] = []value{nil, nil}
		for _, state := range i.States {
			if state.Send != nil {
				f.put(f.get(state.Chan), f.get(state.Send))
			} else {
				f.tuples[i] = append(f.tuples[i], f.elements(f.get(state.Chan), nil))
			}
		}
	}
}

func (f *frame) cellFor(v ssa.Value, t types.Type) *cell {
	if f.cells[v] == nil {
		f.cells[v] = &cell{typ: t}
	}
	return f.cells[v]
}

func (f *frame) allocate(v ssa.Value, t types.Type) {
	f.set(v, atom{kind: pointer, cell: f.cellFor(v, t)})
}

func (f *frame) write(c *cell, v value) {
	if f.join(&c.contents, v.only(sound)...) {
		if f.heapVersion++; c.read {
			f.lateWrites++
		}
	}
}

// derive returns atoms of another kind for the data in v.
func derive(v value, kind atomKind) value {
	var derived value
	for _, a := range v {
		if a.kind == data || a.kind == sized {
			derived = append(derived, atom{kind: kind, place: a.place, instance: a.instance, known: a.known})
		}
	}
	return derived
}

func (f *frame) useEach(v value, kind UseKind) {
	for _, a := range v {
		if a.tracked() {
			f.use(a, Use{Kind: kind})
		}
	}
}

// hazard records a use that panics on nil, for each part that may be.
func (f *frame) hazard(v value, u Use) {
	for _, a := range v {
		switch {
		case a.addressed || a.kind != hollow && (a.kind != data || !wire.Nilable(a.typ)):
		case a.known.has(a.place, notNil, 0) && (!a.onEmpty || a.known.has(a.place, longEnough, 1)):
		default:
			f.use(a, u)
		}
	}
}

func (f *frame) result(v ssa.Value, commaOk bool, atoms value) {
	if commaOk {
		f.tuples[v] = []value{atoms, nil}
	} else {
		f.set(v, atoms...)
	}
}

func (f *frame) convert(result, from ssa.Value) {
	for _, a := range f.get(from) {
		// A struct keeps the type whose tags decoded it.
		if a.kind == data && !a.addressed && wire.Natural(a.typ) != schema.Object && !wire.IsRaw(a.typ) {
			a.typ = result.Type()
		}
		f.set(result, a)
	}
}

func (f *frame) phi(i *ssa.Phi) {
	for n, edge := range i.Edges {
		if s := f.edge(i.Block().Preds[n], i.Block(), 0); !s.dead {
			f.set(i, f.getOrNil(edge, s).only(sound)...)
		}
	}
}

// getOrNil is get, but a literal nil stands for the parts whose being nil led here.
func (f *frame) getOrNil(v ssa.Value, s situation) value {
	if c, isConst := v.(*ssa.Const); isConst && c.IsNil() && !isError(c.Type()) {
		return s.causes
	}
	return f.getIn(v, s)
}

func (f *frame) extract(i *ssa.Extract) {
	if tuple := f.tuples[i.Tuple]; i.Index < len(tuple) {
		f.set(i, tuple[i.Index]...)
	}
}

func (f *frame) binary(i *ssa.BinOp) {
	x, y := f.get(i.X), f.get(i.Y)
	f.useEach(x, Read)
	f.useEach(y, Read)
	if i.Op == token.ADD && isString(i.Type()) {
		f.set(i, concatenate(x, y)...)
		f.set(i, slices.Concat(x.markers(), y.markers())...)
	}
}

// exit gathers results, and what a true or successful result implies.
func (f *frame) exit(i *ssa.Return) {
	failed := false
	if len(i.Results) > 0 {
		switch last := i.Results[len(i.Results)-1]; {
		case isError(last.Type()):
			if failed = f.isFailure(last); !failed {
				f.implies[true] = f.implies[true].or(f.here)
			}
		case last.Type() == types.Typ[types.Bool]:
			failed = len(i.Results) > 1 && f.implied(last, true, 0).dead
			for _, truth := range []bool{true, false} {
				f.implies[truth] = f.implies[truth].or(f.here.and(f.implied(last, truth, 0)))
			}
		}
	}
	for n, result := range i.Results {
		for _, a := range f.getOrNil(result, f.here) {
			a.failed = a.kind == hollow && (failed || a.failed)
			f.join(&f.results[n], a)
		}
	}
}

// isFailure reports whether a returned error is surely not nil.
func (f *frame) isFailure(err ssa.Value) bool {
	switch e := err.(type) {
	case *ssa.MakeInterface:
		return true
	case *ssa.UnOp:
		if _, isSentinel := e.X.(*ssa.Global); isSentinel {
			return true
		}
	case *ssa.Call:
		return !slices.ContainsFunc(f.program.Targets(&e.Call), func(fn *ssa.Function) bool { return f.program.Can(fn, program.Fetches) })
	}
	return err.Referrers() != nil && slices.ContainsFunc(*err.Referrers(), func(use ssa.Instruction) bool {
		test, ok := use.(*ssa.BinOp)
		return ok && test.Op == token.NEQ && len(test.Block().Succs) == 2 && len(test.Block().Succs[0].Preds) == 1 && test.Block().Succs[0].Dominates(f.at.Block())
	})
}
