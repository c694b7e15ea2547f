package flow

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/wire"
)

func isZero(v ssa.Value) bool {
	c, ok := v.(*ssa.Const)
	return ok && (c.Value == nil || c.Value.ExactString() == `""`)
}

// implied returns what holds if the boolean condition has the given truth.
func (f *frame) implied(condition ssa.Value, truth bool, depth int) situation {
	const deepest = 6
	switch c := condition.(type) {
	case *ssa.Const:
		return situation{dead: c.Value != nil && constant.BoolVal(c.Value) != truth}
	case *ssa.UnOp:
		if c.Op == token.NOT {
			return f.implied(c.X, !truth, depth)
		}
	case *ssa.BinOp:
		return f.compared(c, truth)
	case *ssa.Extract:
		return f.succeeded(c, truth)
	case *ssa.Call:
		return f.predicates[c][truth]
	case *ssa.Phi:
		all := situation{dead: depth < deepest}
		for i := 0; i < len(c.Edges) && depth < deepest; i++ {
			way := f.edge(c.Block().Preds[i], c.Block(), depth+1)
			way.dead = way.dead && f.visited(c.Block().Preds[i])
			all = all.or(way.and(f.implied(c.Edges[i], truth, depth+1)))
		}
		return all
	}
	return situation{}
}

// succeeded handles the last result of an assertion, lookup or call.
func (f *frame) succeeded(result *ssa.Extract, ok bool) situation {
	switch tuple := result.Tuple.(type) {
	case *ssa.TypeAssert:
		dynamic := f.values[tuple.X].only(func(a atom) bool { return a.kind == data && types.IsInterface(a.typ) })
		if ok {
			return factsOf(dynamic, []guardKind{notNil, typed}, 0)
		}
		return causesOf(dynamic, false)
	case *ssa.Lookup:
		if ok && result.Index == 1 {
			return factsOf(f.tuples[tuple][0], []guardKind{present}, 0)
		}
	case *ssa.Call:
		if ok && result.Index == tuple.Call.Signature().Results().Len()-1 {
			return situation{facts: []fact{{succeeded: tuple}}}.and(f.predicates[tuple][true])
		}
	}
	return situation{}
}

var (
	negated  = map[token.Token]token.Token{token.EQL: token.NEQ, token.NEQ: token.EQL, token.LSS: token.GEQ, token.GEQ: token.LSS, token.GTR: token.LEQ, token.LEQ: token.GTR}
	mirrored = map[token.Token]token.Token{token.EQL: token.EQL, token.NEQ: token.NEQ, token.LSS: token.GTR, token.GTR: token.LSS, token.GEQ: token.LEQ, token.LEQ: token.GEQ}
)

func (f *frame) compared(c *ssa.BinOp, truth bool) situation {
	x, y, op := c.X, c.Y, c.Op
	if !truth {
		op = negated[op]
	}
	if _, isConst := x.(*ssa.Const); isConst || lengthOf(y) != nil && lengthOf(x) == nil {
		x, y, op = y, x, mirrored[op]
	}
	if measured := lengthOf(x); measured != nil {
		return f.measured(f.values[measured], op, y)
	}
	if op != token.EQL && op != token.NEQ {
		return situation{}
	}
	if result, ok := x.(*ssa.Extract); ok && isError(x.Type()) && isZero(y) {
		return f.succeeded(result, op == token.EQL)
	}
	if call, ok := x.(*ssa.Call); ok && isError(x.Type()) && isZero(y) && op == token.EQL {
		return f.predicates[call][true]
	}
	// An interface that holds a nil pointer is not nil.
	tested := f.values[x].only(func(a atom) bool { return a.kind != data || !types.IsInterface(x.Type()) || types.IsInterface(a.typ) })
	_, isConst := y.(*ssa.Const)
	switch {
	case isZero(y) && wire.Nilable(x.Type()):
		return nilTest(tested, op == token.EQL)
	case isConst && isZero(y) == (op == token.NEQ) && (isString(x.Type()) || types.IsInterface(x.Type())):
		return factsOf(tested, []guardKind{notNil, typed}, 1) // not empty, or equal to something that is not
	}
	return situation{}
}

func isError(t types.Type) bool { return t.String() == "error" }

func isString(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsString != 0
}

func lengthOf(v ssa.Value) ssa.Value {
	if call, ok := v.(*ssa.Call); ok {
		if builtin, ok := call.Call.Value.(*ssa.Builtin); ok && builtin.Name() == "len" {
			return call.Call.Args[0]
		}
	}
	return nil
}

func intOf(v ssa.Value) (int64, bool) {
	if c, ok := v.(*ssa.Const); ok && c.Value != nil && c.Value.Kind() == constant.Int {
		return constant.Int64Val(c.Value)
	}
	return 0, false
}

// measured handles `len(v) op bound`.
func (f *frame) measured(v value, op token.Token, bound ssa.Value) situation {
	n, isConst := intOf(bound)
	least := map[token.Token]int64{token.GTR: n + 1, token.GEQ: n, token.EQL: n}[op]
	switch {
	case !isConst && op == token.GTR:
		return factsOf(v, []guardKind{notNil, looping}, 1)
	case !isConst:
		return situation{}
	case op == token.NEQ && n == 0:
		least = 1
	case least == 0:
		return causesOf(v, true)
	}
	return factsOf(v, []guardKind{notNil}, least)
}

func (f *frame) visited(block *ssa.BasicBlock) bool { return f.exits[block.Index] != nil }

// edge returns what holds on the way from one block to the next.
func (f *frame) edge(from, to *ssa.BasicBlock, depth int) situation {
	if !f.visited(from) {
		return situation{dead: true}
	}
	s := *f.exits[from.Index]
	if branch, ok := from.Instrs[len(from.Instrs)-1].(*ssa.If); ok && from.Succs[0] != from.Succs[1] {
		s.causes = nil // an earlier test is too remote to be what a nil stands for
		s = s.and(f.implied(branch.Cond, to == from.Succs[0], depth))
	}
	return s
}

// entry returns what holds on every way into a block. Facts are never undone,
// so a loop's back edge can take none away.
func (f *frame) entry(block *ssa.BasicBlock) situation {
	if len(block.Preds) == 0 {
		return situation{facts: f.context}
	}
	s := situation{dead: true}
	for _, from := range block.Preds {
		if !block.Dominates(from) {
			s = s.or(f.edge(from, block, 0))
		}
	}
	return s
}

// isNilTest recognises the helper that tests for a typed nil by reflection.
func isNilTest(fn *ssa.Function) bool {
	if len(fn.Params) != 1 || fn.Signature.Results().Len() != 1 || fn.Signature.Results().At(0).Type() != types.Typ[types.Bool] {
		return false
	}
	for instruction := range program.Instructions(fn) {
		if exit, ok := instruction.(*ssa.Return); ok {
			results := []ssa.Value{exit.Results[0]}
			if phi, isPhi := exit.Results[0].(*ssa.Phi); isPhi {
				results = phi.Edges
			}
			if slices.ContainsFunc(results, isReflectIsNil) {
				return true
			}
		}
	}
	return false
}

func isReflectIsNil(v ssa.Value) bool {
	call, ok := v.(*ssa.Call)
	return ok && call.Call.StaticCallee() != nil && call.Call.StaticCallee().String() == "(reflect.Value).IsNil"
}
