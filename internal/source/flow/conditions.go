package flow

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/source/ssaform"
	"github.com/drift/drift/internal/source/wire"
)

// implied returns what holds if a boolean has the given truth.
func (b *branches) implied(test ssa.Value, truth bool) situation {
	switch c := ssaform.LastStored(test).(type) {
	case *ssa.Const:
		return situation{dead: c.Value != nil && constant.BoolVal(c.Value) != truth}
	case *ssa.UnOp:
		if c.Op == token.NOT {
			return b.implied(c.X, !truth)
		}
	case *ssa.BinOp:
		return b.compared(c, truth)
	case *ssa.Extract:
		return b.succeeded(c, truth)
	case *ssa.Call:
		return b.predicates[c][truth]
	case *ssa.Phi:
		return b.impliedByPhi(c, truth)
	}
	if truth {
		return passing(b.values.atoms[test].of(part), nonNil) // a flag that is set
	}
	return situation{}
}

// impliedByPhi joins the ways on which the phi has that truth. Of one that is still
// to be visited nothing is known, and of one that leads back to the phi only that its loop has run.
func (b *branches) impliedByPhi(phi *ssa.Phi, truth bool) situation {
	all, known := b.conditions[condition{phi, truth}]
	if known {
		return all
	}
	b.conditions[condition{phi, truth}] = situation{}
	all = situation{dead: true}
	for i, edge := range phi.Edges {
		from := phi.Block().Preds[i]
		if phi.Block().Dominates(from) {
			if c, isConst := edge.(*ssa.Const); !isConst || !b.implied(c, truth).dead {
				all = all.or(b.hasLooped(phi.Block(), phi))
			}
			continue
		}
		all = all.or(b.edge(from, phi.Block()).and(b.implied(edge, truth)))
	}
	b.conditions[condition{phi, truth}] = all
	return all
}

// succeeded handles the last result of an assertion, lookup or call.
func (b *branches) succeeded(result *ssa.Extract, ok bool) situation {
	success := situation{facts: []fact{{kind: succeeded, tuple: result.Tuple}}}
	switch tuple := result.Tuple.(type) {
	case *ssa.TypeAssert:
		dynamic := b.values.get(tuple.X).only(func(a atom) bool { return !a.tracked() || a.isDynamic() })
		switch {
		case result.Index == 0:
			return situation{}
		case ok:
			return success.and(passing(dynamic, nonNil|typed))
		}
		return b.failedTypeTest(dynamic, tuple.AssertedType)
	case *ssa.Lookup:
		found := b.values.tuples[tuple]
		if result.Index == 1 && len(found) > 0 && found[0].has(part) && b.values.get(tuple.X).has(part) {
			return keyTest(found[0].of(part), ok)
		}
	case *ssa.Call:
		switch {
		case result.Index != tuple.Call.Signature().Results().Len()-1:
			return situation{}
		case ok:
			return success.and(b.predicates[tuple][true])
		}
		return situation{causes: b.predicates[tuple][false].causes}
	}
	return situation{}
}

// failedTypeTest returns what holds once a dynamic value has turned out not to be a t.
func (b *branches) failedTypeTest(v value, t types.Type) situation {
	other := rulingOut(wire.Dynamic(t).Kinds())
	if !wire.IsPlainJSON(t) || isAmbiguous(v) {
		return failing(v, finding.Retyped)
	}
	var facts []fact
	v = slices.Clone(v)
	for i, a := range v {
		if a.kind == part {
			facts = append(facts, fact{guard: guard{place: a.place, kinds: other}, instance: a.instance})
			v[i] = b.guards.knowing(a, other)
		}
	}
	return situation{facts: facts}.and(failing(v, finding.Retyped))
}

// negated gives the operator for !(x op y), and mirrored that for y op x.
var (
	negated = map[token.Token]token.Token{
		token.EQL: token.NEQ, token.LSS: token.GEQ, token.GTR: token.LEQ,
		token.NEQ: token.EQL, token.GEQ: token.LSS, token.LEQ: token.GTR,
	}
	mirrored = map[token.Token]token.Token{
		token.EQL: token.EQL, token.LSS: token.GTR, token.LEQ: token.GEQ,
		token.NEQ: token.NEQ, token.GTR: token.LSS, token.GEQ: token.LEQ,
	}
)

// normalised returns the comparison that holds, with a constant on the right and a length on the left.
func normalised(c *ssa.BinOp, truth bool) (x ssa.Value, op token.Token, y ssa.Value) {
	op = c.Op
	if !truth {
		op = negated[op]
	}
	if ssaform.IsConst(c.X) || ssaform.LengthOf(c.Y) != nil && ssaform.LengthOf(c.X) == nil {
		return c.Y, mirrored[op], c.X
	}
	return c.X, op, c.Y
}

// compared returns what holds if a comparison has the given truth.
func (b *branches) compared(c *ssa.BinOp, truth bool) situation {
	x, op, y := normalised(c, truth)
	if measured := ssaform.LengthOf(x); measured != nil {
		return lengthTest(b.values.get(measured), op, y)
	}
	matched := passing(b.mismatches(x, op, y), nonNil)
	return matched.and(b.changedByLoop(x, op, y)).and(b.valueTest(x, op, y))
}

// valueTest returns what holds if `x op y` does.
func (b *branches) valueTest(x ssa.Value, op token.Token, y ssa.Value) situation {
	if least, isInteger := ssaform.IntOf(y); isInteger && excludesZero(op, least) {
		return passing(b.values.get(x), nonNil)
	}
	if op != token.EQL && op != token.NEQ {
		return situation{}
	}
	equal := op == token.EQL
	if ssaform.IsError(x.Type()) && ssaform.IsZero(y) {
		return b.errorTest(ssaform.LastStored(x), equal)
	}
	if literal, isLiteral := ssaform.StringOf(y); isLiteral {
		return stringTest(b.values.get(x), literal, equal).and(b.loopKeyTest(x, literal, equal))
	}
	if !ssaform.IsZero(y) || !wire.Nilable(x.Type()) {
		return situation{}
	}
	tested := b.values.get(x)
	if types.IsInterface(x.Type()) {
		// An interface that holds a nil pointer is not nil.
		tested = tested.only(func(a atom) bool { return a.typ == nil || a.isDynamic() })
	}
	return nilTest(tested, equal)
}

// errorTest returns what holds once the error of a call has been compared with nil.
func (b *branches) errorTest(err ssa.Value, isNil bool) situation {
	switch e := err.(type) {
	case *ssa.Extract:
		return b.succeeded(e, isNil)
	case *ssa.Call:
		return b.predicates[e][isNil]
	}
	return situation{}
}

// loopKeyTest handles a comparison of the key of a loop over a map.
func (b *branches) loopKeyTest(v ssa.Value, literal string, equal bool) (s situation) {
	key, isResult := v.(*ssa.Extract)
	if !isResult || !equal || key.Index != 1 {
		return s
	}
	if loop, isLoop := key.Tuple.(*ssa.Next); isLoop && b.values.get(loop.Iter).has(part) {
		for _, a := range b.values.tuples[loop][2].of(part) {
			s.facts = append(s.facts, fact{kind: keyed, guard: guard{place: a.place}, key: literal})
		}
	}
	return s
}
