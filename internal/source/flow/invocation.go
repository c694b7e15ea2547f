package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/ssaform"
)

// invocation is one call, as it is being interpreted.
type invocation struct {
	values    *valueTable
	site      ssa.CallInstruction
	signature *types.Signature
	// args starts with the receiver.
	args    []value
	results []value
	// implies holds what a true or successful result implies, and the opposite.
	implies map[bool]situation
}

func newInvocation(values *valueTable, site ssa.CallInstruction, signature *types.Signature) *invocation {
	results := make([]value, signature.Results().Len())
	return &invocation{values: values, site: site, signature: signature, results: results}
}

func (c *invocation) all() value { return slices.Concat(c.args...) }

// operands returns the SSA values of args.
func (c *invocation) operands() []ssa.Value {
	if call := c.site.Common(); call.IsInvoke() {
		return append([]ssa.Value{call.Value}, call.Args...)
	}
	return c.site.Common().Args
}

func (c *invocation) resultType(i int) types.Type { return c.signature.Results().At(i).Type() }

// give adds atoms to every result that is neither an error nor a flag.
func (c *invocation) give(v value) {
	for i := range c.results {
		if t := c.resultType(i); !ssaform.IsError(t) && !ssaform.IsBool(t) {
			c.values.join(&c.results[i], v...)
		}
	}
}

// merge joins in the results of one target.
func (c *invocation) merge(callee summary) {
	for i := range min(len(c.results), len(callee.results)) {
		c.values.join(&c.results[i], callee.results[i]...)
	}
	merged := map[bool]situation{}
	for _, truth := range []bool{true, false} {
		s := callee.implies[truth]
		s.dead = false
		if c.implies != nil {
			s = s.or(c.implies[truth])
		}
		merged[truth] = s
	}
	c.implies = merged
}

// mergeOpaque joins in a target that was not entered, whose result therefore implies nothing.
func (c *invocation) mergeOpaque() { c.merge(summary{}) }

// markRequest marks the results with the request that the given atoms describe.
// A result whose route the callee has spelled out keeps that, if keepRoutes is set.
func (c *invocation) markRequest(given value, keepRoutes bool) {
	marks := requestsIn(given)
	givesRoute := slices.ContainsFunc(marks, atom.isRoute)
	for i, result := range c.results {
		t := c.resultType(i)
		holdsNoRequest := ssaform.IsError(t) || ssaform.IsBasic(t, types.IsBoolean|types.IsNumeric)
		if holdsNoRequest || result.anyTracked() || keepRoutes && slices.ContainsFunc(result, atom.isRoute) {
			continue
		}
		if givesRoute {
			c.results[i] = result.without(request)
		}
		c.values.join(&c.results[i], slices.Concat(marks, given.of(body, configured))...)
	}
}

// address is markRequest for a call that was not entered.
func (c *invocation) address(given value) { c.markRequest(given, false) }

// reinstance makes a fresh response distinct from what other calls of the same function return, so that a guard on
// one does not cover the other.
func (c *invocation) reinstance() {
	for i, result := range c.results {
		c.results[i] = nil
		for _, a := range result {
			if a.tracked() {
				a.instance = c.site
			}
			if !slices.Contains(c.results[i], a) {
				c.results[i] = append(c.results[i], a)
			}
		}
	}
}

func argumentFor(c *invocation, place *Place) Argument {
	for i, argument := range c.args {
		for _, a := range argument {
			if a.kind == part && place.Within(a.place) {
				return Argument{Number: i + 1, Count: len(c.args), Place: a.place, InCall: true}
			}
		}
	}
	return Argument{InCall: true}
}
