package flow

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/wire"
)

type condition struct {
	ssa.Value
	truth bool
}

// implied returns what holds if a boolean has the given truth.
func (f *frame) implied(test ssa.Value, truth bool) situation {
	switch c := lastStored(test).(type) {
	case *ssa.Const:
		return situation{dead: c.Value != nil && constant.BoolVal(c.Value) != truth}
	case *ssa.UnOp:
		if c.Op == token.NOT {
			return f.implied(c.X, !truth)
		}
	case *ssa.BinOp:
		return f.compared(c, truth)
	case *ssa.Extract:
		return f.succeeded(c, truth)
	case *ssa.Call:
		return f.predicates[c][truth]
	case *ssa.Phi:
		return f.impliedByPhi(c, truth)
	}
	if truth {
		return passing(f.values[test].of(part), nonNil) // a flag that is set
	}
	return situation{}
}

// impliedByPhi joins the ways on which the phi has that truth. Of one that is still
// to be visited, or that leads back to the phi, nothing is known.
func (f *frame) impliedByPhi(phi *ssa.Phi, truth bool) situation {
	all, known := f.conditions[condition{phi, truth}]
	if known {
		return all
	}
	f.conditions[condition{phi, truth}] = situation{}
	all = situation{dead: true}
	for i, edge := range phi.Edges {
		from := phi.Block().Preds[i]
		if phi.Block().Dominates(from) {
			if c, isConst := edge.(*ssa.Const); !isConst || !f.implied(c, truth).dead {
				all = all.or(situation{})
			}
			continue
		}
		all = all.or(f.edge(from, phi.Block()).and(f.implied(edge, truth)))
	}
	f.conditions[condition{phi, truth}] = all
	return all
}

// succeeded handles the last result of an assertion, lookup or call.
func (f *frame) succeeded(result *ssa.Extract, ok bool) situation {
	success := situation{facts: []fact{{kind: succeeded, tuple: result.Tuple}}}
	switch tuple := result.Tuple.(type) {
	case *ssa.TypeAssert:
		dynamic := f.get(tuple.X).only(func(a atom) bool { return !a.tracked() || a.typ != nil && types.IsInterface(a.typ) })
		switch {
		case result.Index == 0:
			return situation{}
		case ok:
			return success.and(passing(dynamic, nonNil|typed))
		}
		return failing(dynamic, finding.Retyped)
	case *ssa.Lookup:
		if result.Index == 1 && len(f.tuples[tuple]) > 0 {
			return keyTest(f.tuples[tuple][0].only(func(a atom) bool { return a.kind == part && f.get(tuple.X).has(part) }), ok)
		}
	case *ssa.Call:
		if result.Index == tuple.Call.Signature().Results().Len()-1 && ok {
			return success.and(f.predicates[tuple][true])
		} else if result.Index == tuple.Call.Signature().Results().Len()-1 {
			return situation{causes: f.predicates[tuple][false].causes}
		}
	}
	return situation{}
}

func keyTest(found value, isPresent bool) (s situation) {
	if isPresent {
		return passing(found, present)
	}
	for _, a := range found {
		s.causes = append(s.causes, a.zeroAfter(finding.Absent)...)
	}
	return s
}

var (
	negated = map[token.Token]token.Token{
		token.EQL: token.NEQ, token.NEQ: token.EQL, token.LSS: token.GEQ, token.GEQ: token.LSS, token.GTR: token.LEQ, token.LEQ: token.GTR,
	}
	mirrored = map[token.Token]token.Token{
		token.EQL: token.EQL, token.NEQ: token.NEQ, token.LSS: token.GTR, token.GTR: token.LSS, token.GEQ: token.LEQ, token.LEQ: token.GEQ,
	}
)

func (f *frame) compared(c *ssa.BinOp, truth bool) situation {
	x := c.X
	y := c.Y
	op := c.Op
	if !truth {
		op = negated[op]
	}
	if _, isConst := x.(*ssa.Const); isConst || lengthOf(y) != nil && lengthOf(x) == nil {
		x, y, op = y, x, mirrored[op]
	}
	if measured := lengthOf(x); measured != nil {
		return lengthTest(f.get(measured), op, y)
	}
	if least, isInteger := intOf(y); isInteger && excludesZero(op, least) {
		return passing(f.get(x), nonNil)
	}
	if op != token.EQL && op != token.NEQ {
		return situation{}
	}
	if isError(x.Type()) && isZero(y) {
		return f.errorTest(lastStored(x), op == token.EQL)
	}
	if literal, isLiteral := program.StringOf(y); isLiteral {
		return stringTest(f.get(x), literal, op == token.EQL).and(f.loopKeyTest(x, literal, op == token.EQL))
	}
	if isZero(y) && wire.Nilable(x.Type()) {
		// An interface that holds a nil pointer is not nil.
		return nilTest(f.get(x).only(func(a atom) bool { return a.typ == nil || !types.IsInterface(x.Type()) || types.IsInterface(a.typ) }), op == token.EQL)
	}
	return situation{}
}

// excludesZero reports whether `x op n` is false for 0.
func excludesZero(op token.Token, n int64) bool {
	return op != token.ILLEGAL && !constant.Compare(constant.MakeInt64(0), op, constant.MakeInt64(n))
}

func (f *frame) errorTest(err ssa.Value, isNil bool) situation {
	switch e := err.(type) {
	case *ssa.Extract:
		return f.succeeded(e, isNil)
	case *ssa.Call:
		return f.predicates[e][isNil]
	}
	return situation{}
}

// stringTest also narrows a variable that holds one of several keys, as in a switch inside a loop over them.
func stringTest(v value, literal string, equal bool) (s situation) {
	switch {
	case equal == (literal != ""):
		s = passing(v, nonEmpty)
	case equal:
		s = failing(v, emptied)
	}
	for _, a := range v {
		if a.kind == text && a.text != "" && len(v) > 1 && (a.text == literal) != equal && !hasHole(a.text) {
			s.facts = append(s.facts, fact{kind: otherKey, key: a.text})
		}
	}
	return s
}

// loopKeyTest handles a comparison of the key of a loop over a map.
func (f *frame) loopKeyTest(v ssa.Value, literal string, equal bool) (s situation) {
	key, isResult := v.(*ssa.Extract)
	if !isResult || !equal || key.Index != 1 {
		return s
	}
	if loop, isLoop := key.Tuple.(*ssa.Next); isLoop && f.get(loop.Iter).has(part) {
		for _, a := range f.tuples[loop][2].of(part) {
			s.facts = append(s.facts, fact{kind: keyed, guard: guard{place: a.place}, key: literal})
		}
	}
	return s
}

// lengthTest handles `len(v) op bound`.
func lengthTest(v value, op token.Token, bound ssa.Value) situation {
	n, isConst := intOf(bound)
	switch {
	case !isConst && op == token.GTR:
		s := passing(v, nonEmpty|typed)
		for _, a := range v.of(part, sameLength) {
			s.facts = append(s.facts, fact{kind: looping, guard: guard{place: a.place}, instance: a.instance, before: a.known})
		}
		return s
	case !isConst:
		return situation{}
	case !excludesZero(op, n):
		return failing(v, emptied)
	}
	// Splitting always gives one piece.
	return passing(v.only(func(a atom) bool { return a.kind != pieces || excludesZero(op, n-1) }), nonEmpty|typed)
}

// edge returns what holds on the way from one block to the next.
func (f *frame) edge(from, to *ssa.BasicBlock) situation {
	if ways := f.exits[from.Index]; ways != nil {
		return ways[slices.Index(from.Succs, to)]
	}
	return situation{dead: true}
}

// leave works out the edges of a block that has just been run.
func (f *frame) leave(block *ssa.BasicBlock) {
	ways := slices.Repeat([]situation{f.here}, len(block.Succs))
	if branch, ok := block.Instrs[len(block.Instrs)-1].(*ssa.If); ok && block.Succs[0] != block.Succs[1] && !f.here.dead {
		for i := range ways {
			ways[i].causes = nil // an earlier test is too remote to be what a nil stands for
			ways[i] = ways[i].and(f.implied(branch.Cond, i == 0))
		}
	}
	f.exits[block.Index] = ways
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
			s = s.or(f.edge(from, block))
		}
	}
	return s
}
