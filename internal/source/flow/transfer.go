package flow

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/ssaform"
	"github.com/drift/drift/internal/source/urltext"
	"github.com/drift/drift/internal/source/wire"
)

// transfer interprets one instruction.
func (in *interpreter) transfer(instruction ssa.Instruction) {
	switch i := instruction.(type) {
	case *ssa.Alloc:
		in.values.set(i, in.values.allocate(i, i.Type().Underlying().(*types.Pointer).Elem()))
	case *ssa.MakeMap, *ssa.MakeChan:
		in.values.set(i.(ssa.Value), in.values.allocate(i.(ssa.Value), nil))
	case *ssa.MakeSlice:
		in.containers.makeSlice(i)
	case *ssa.MakeClosure:
		captured := in.values.allocate(i, nil).cell
		for n, binding := range i.Bindings {
			in.values.write(captured.field(n, nil), in.values.get(binding))
		}
		in.values.set(i, atom{kind: closure, fn: i.Fn.(*ssa.Function), cell: captured})
	case *ssa.MakeInterface:
		if ssaform.IsError(i.Type()) {
			in.uses.useAll(in.values.get(i.X), InError)
		} else {
			in.values.set(i, in.values.get(i.X)...)
		}
	case *ssa.ChangeInterface:
		in.values.set(i, in.values.get(i.X)...)
	case *ssa.ChangeType:
		in.convert(i, i.X)
	case *ssa.Convert:
		in.convert(i, i.X)
	case *ssa.Phi:
		in.phi(i)
	case *ssa.Extract:
		if tuple := in.values.tuples[i.Tuple]; i.Index < len(tuple) {
			in.values.set(i, tuple[i.Index]...)
		}
	case *ssa.BinOp:
		in.binary(i)
	case *ssa.UnOp:
		in.unary(i)
	case *ssa.TypeAssert:
		in.assert(i)
	case *ssa.Return:
		in.exit(i)
	case *ssa.If:
		in.branch(i)
	case *ssa.Panic:
		in.uses.abort()
	case *ssa.Jump, *ssa.RunDefers, *ssa.DebugRef:
	case ssa.CallInstruction:
		in.postpone(i)
		in.calls.call(i)
	default:
		in.access(instruction)
	}
}

// access interprets the instructions that read or write memory. Any other lets its operands escape.
func (in *interpreter) access(instruction ssa.Instruction) {
	switch i := instruction.(type) {
	case *ssa.FieldAddr:
		structs := in.memory.dereference(in.values.get(i.X))
		in.values.set(i, in.memory.field(structs, i.X.Type(), i.Field, itsAddress)...)
	case *ssa.Field:
		in.values.set(i, in.memory.field(in.values.get(i.X), i.X.Type(), i.Field, itsValue)...)
	case *ssa.IndexAddr:
		in.containers.index(i, i.X, i.Index, itsAddress)
	case *ssa.Index:
		in.containers.index(i, i.X, i.Index, itsValue)
	case *ssa.Slice:
		in.containers.slice(i)
	case *ssa.Lookup:
		in.containers.lookUp(i)
	case *ssa.Store:
		in.memory.store(i)
	case *ssa.MapUpdate:
		in.containers.update(i)
	case *ssa.Send:
		in.containers.send(i.Chan, i.X)
	case *ssa.Range:
		in.values.set(i, in.values.get(i.X)...)
	case *ssa.Next:
		in.containers.next(i)
	case *ssa.Select:
		in.values.tuples[i] = []value{nil, nil}
		for _, state := range i.States {
			if state.Send != nil {
				in.containers.send(state.Chan, state.Send)
			} else {
				in.values.tuples[i] = append(in.values.tuples[i], in.containers.elements(in.values.get(state.Chan), nil))
			}
		}
	default:
		for _, operand := range instruction.Operands(nil) {
			in.uses.escape(in.values.get(*operand))
		}
	}
}

func (in *interpreter) convert(result, from ssa.Value) {
	for _, a := range in.values.get(from) {
		// A struct keeps the type whose tags decoded it.
		if a.kind == part && !a.addressed && wire.Natural(a.typ) != schema.Object && !wire.IsRaw(a.typ) {
			a.typ = result.Type()
		}
		in.values.set(result, a)
	}
}

func (in *interpreter) phi(i *ssa.Phi) {
	for n, edge := range i.Edges {
		from := i.Block().Preds[n]
		s := in.branches.edge(from, i.Block())
		if s.dead {
			continue
		}
		atoms := slices.Concat(in.values.merging(edge, s), in.branches.leftNilByLoop(i, n))
		// The phi may then be something other than a part, which a test of it has to know.
		isOtherPointer := len(atoms) == 0 && !ssaform.IsConst(edge) && wire.Nilable(i.Type())
		if isBackEdge := i.Block().Dominates(from); isOtherPointer && !isBackEdge {
			atoms = value{{kind: unknown}}
		}
		in.values.set(i, atoms.succeeding()...)
	}
}

func (in *interpreter) binary(i *ssa.BinOp) {
	x := in.values.get(i.X)
	y := in.values.get(i.Y)
	both := slices.Concat(x, y)
	if wire.Nilable(i.X.Type()) {
		in.uses.useEach(both, Read)
		return
	}
	in.uses.useEach(both, Whole)
	if ssaform.IsBool(i.Type()) {
		return
	}
	in.values.set(i, both.as(derived)...)
	switch {
	case ssaform.IsString(i.Type()):
		joined := literals(urltext.Concatenate(x.spellings(), y.spellings())...)
		in.values.set(i, slices.Concat(joined, both.markers())...)
	case (i.Op == token.QUO || i.Op == token.REM) && ssaform.IsBasic(i.Type(), types.IsInteger):
		in.uses.needNonZero(y.of(part, zeroIf), Use{Kind: Divide})
		in.uses.useEach(y.of(derived), Parse)
		if measured := ssaform.LengthOf(i.Y); measured != nil {
			in.uses.needNonZero(in.values.get(measured), Use{Kind: Divide})
		}
	}
}

// branch doubts a value whose comparison decides on a panic, as in `if n > 3 { panic(…) }`. A nil test needs no
// doubt, since abort finds it among the causes.
func (in *interpreter) branch(i *ssa.If) {
	tested := in.values.get(i.Cond)
	in.uses.useEach(tested, Read)
	if comparison, ok := i.Cond.(*ssa.BinOp); ok && !wire.Nilable(comparison.X.Type()) {
		tested = slices.Concat(in.values.get(comparison.X), in.values.get(comparison.Y))
	}
	for _, next := range i.Block().Succs {
		if _, panics := ssaform.Terminator(next).(*ssa.Panic); panics {
			in.uses.useEach(tested, Parse)
		}
	}
}

func (in *interpreter) postpone(site ssa.CallInstruction) {
	isDeferOrGo := site.Value() == nil
	if isDeferOrGo && ssaform.Is[*ssa.MakeClosure](site.Common().Value) && !slices.Contains(in.postponed, site) {
		in.postponed = append(in.postponed, site)
	}
}

func (in *interpreter) unary(i *ssa.UnOp) {
	switch i.Op {
	case token.MUL:
		in.memory.load(i)
	case token.ARROW:
		in.values.result(i, i.CommaOk, in.containers.elements(in.values.get(i.X), nil))
	case token.NOT:
		in.uses.useEach(in.values.get(i.X), Read)
	default:
		in.values.set(i, in.values.get(i.X).as(derived)...)
	}
}
