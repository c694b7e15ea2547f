package flow

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/wire"
)

// transfer interprets one instruction.
func (f *frame) transfer(instruction ssa.Instruction) {
	switch i := instruction.(type) {
	case *ssa.Alloc:
		f.set(i, f.allocate(i, i.Type().Underlying().(*types.Pointer).Elem()))
	case *ssa.MakeMap, *ssa.MakeChan:
		f.set(i.(ssa.Value), f.allocate(i.(ssa.Value), nil))
	case *ssa.MakeSlice:
		f.makeSlice(i)
	case *ssa.MakeClosure:
		captured := f.allocate(i, nil).cell
		for n, binding := range i.Bindings {
			f.write(captured.field(n, nil), f.get(binding))
		}
		f.set(i, atom{kind: closure, fn: i.Fn.(*ssa.Function), cell: captured})
	case *ssa.MakeInterface:
		if isError(i.Type()) {
			f.useAll(f.get(i.X), InError)
		} else {
			f.set(i, f.get(i.X)...)
		}
	case *ssa.ChangeInterface:
		f.set(i, f.get(i.X)...)
	case *ssa.ChangeType:
		f.convert(i, i.X)
	case *ssa.Convert:
		f.convert(i, i.X)
	case *ssa.Phi:
		f.phi(i)
	case *ssa.Extract:
		if tuple := f.tuples[i.Tuple]; i.Index < len(tuple) {
			f.set(i, tuple[i.Index]...)
		}
	case *ssa.BinOp:
		f.binary(i)
	case *ssa.UnOp:
		f.unary(i)
	case *ssa.TypeAssert:
		f.assert(i)
	case *ssa.Return:
		f.exit(i)
	case *ssa.If:
		f.branch(i)
	case *ssa.Panic:
		f.abort()
	case *ssa.Jump, *ssa.RunDefers, *ssa.DebugRef:
	case ssa.CallInstruction:
		f.postpone(i)
		f.call(i)
	default:
		f.access(instruction)
	}
}

// access interprets the instructions that read or write memory. Any other lets its operands escape.
func (f *frame) access(instruction ssa.Instruction) {
	switch i := instruction.(type) {
	case *ssa.FieldAddr:
		f.set(i, f.field(f.dereference(f.get(i.X)), i.X.Type(), i.Field, true)...)
	case *ssa.Field:
		f.set(i, f.field(f.get(i.X), i.X.Type(), i.Field, false)...)
	case *ssa.IndexAddr:
		f.index(i, i.X, i.Index, true)
	case *ssa.Index:
		f.index(i, i.X, i.Index, false)
	case *ssa.Slice:
		f.slice(i)
	case *ssa.Lookup:
		f.lookUp(i)
	case *ssa.Store:
		f.store(i)
	case *ssa.MapUpdate:
		f.update(i)
	case *ssa.Send:
		f.send(i.Chan, i.X)
	case *ssa.Range:
		f.set(i, f.get(i.X)...)
	case *ssa.Next:
		f.next(i)
	case *ssa.Select:
		f.tuples[i] = []value{nil, nil}
		for _, state := range i.States {
			if state.Send != nil {
				f.send(state.Chan, state.Send)
			} else {
				f.tuples[i] = append(f.tuples[i], f.elements(f.get(state.Chan), nil))
			}
		}
	default:
		for _, operand := range instruction.Operands(nil) {
			f.escape(f.get(*operand))
		}
	}
}

func (f *frame) allocate(v ssa.Value, t types.Type) atom {
	if f.cells[v] == nil {
		f.cells[v] = &cell{typ: t}
	}
	return atom{kind: pointer, cell: f.cells[v]}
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
		if a.kind == part && !a.addressed && wire.Natural(a.typ) != schema.Object && !wire.IsRaw(a.typ) {
			a.typ = result.Type()
		}
		f.set(result, a)
	}
}

func (f *frame) phi(i *ssa.Phi) {
	for n, edge := range i.Edges {
		if s := f.edge(i.Block().Preds[n], i.Block()); !s.dead {
			atoms := f.merging(edge, s)
			if _, isConst := edge.(*ssa.Const); !isConst && len(atoms) == 0 && wire.Nilable(i.Type()) && !i.Block().Dominates(i.Block().Preds[n]) {
				atoms = value{{kind: unknown}}
			}
			f.set(i, atoms.succeeding()...)
		}
	}
}

func (f *frame) binary(i *ssa.BinOp) {
	x := f.get(i.X)
	y := f.get(i.Y)
	both := slices.Concat(x, y)
	if wire.Nilable(i.X.Type()) {
		f.useEach(both, Read)
		return
	}
	f.useEach(both, Whole)
	if isBasic(i.Type(), types.IsBoolean) {
		return
	}
	f.set(i, both.as(derived)...)
	switch {
	case isString(i.Type()):
		f.set(i, slices.Concat(concatenate(x, y), both.markers())...)
	case (i.Op == token.QUO || i.Op == token.REM) && isBasic(i.Type(), types.IsInteger):
		f.needNonZero(y.of(part, zeroIf), Use{Kind: Divide})
		f.useEach(y.of(derived), Parse)
		if measured := lengthOf(i.Y); measured != nil {
			f.needNonZero(f.get(measured), Use{Kind: Divide})
		}
	}
}

// branch doubts a value whose comparison decides on a panic. A nil test does so through its causes.
func (f *frame) branch(i *ssa.If) {
	tested := f.get(i.Cond)
	f.useEach(tested, Read)
	if comparison, ok := i.Cond.(*ssa.BinOp); ok && !wire.Nilable(comparison.X.Type()) {
		tested = slices.Concat(f.get(comparison.X), f.get(comparison.Y))
	}
	for _, next := range i.Block().Succs {
		if _, panics := next.Instrs[len(next.Instrs)-1].(*ssa.Panic); panics {
			f.useEach(tested, Parse)
		}
	}
}

func (f *frame) abort() {
	for _, cause := range f.here.causes {
		f.use(cause, anyChange, Use{Kind: Abort})
	}
	f.here.dead = true
}

func (f *frame) postpone(site ssa.CallInstruction) {
	if _, isClosure := site.Common().Value.(*ssa.MakeClosure); isClosure && site.Value() == nil && !slices.Contains(f.postponed, site) {
		f.postponed = append(f.postponed, site)
	}
}
