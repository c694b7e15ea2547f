package flow

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/ssaform"
)

// calls finds what a call may run, and interprets that in a frame of its own or by its model.
type calls struct {
	*scope
	uses       *recorder
	parts      *partTree
	values     *valueTable
	branches   *branches
	containers *containers
	responses  *responses
	library    *library
	sdk        sdkRules

	// callees holds the private frames.
	callees map[calleeKey]*frame
}

// target is one function that a call may run, with what leads to it.
type target struct {
	fn       *ssa.Function
	captured *cell
	receiver value
}

func (cs *calls) call(site ssa.CallInstruction) {
	call := site.Common()
	c := newInvocation(cs.values, site, call.Signature())
	for _, operand := range c.operands() {
		c.args = append(c.args, cs.values.get(operand))
	}
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		cs.containers.builtin(site, builtin.Name(), c.args)
		return
	}
	if len(c.results) == 0 || !ssaform.IsString(c.resultType(0)) {
		cs.uses.noteTexts(c.all())
	}
	if call.IsInvoke() {
		cs.uses.needNonNil(c.args[0].only(func(a atom) bool { return dynamicType(a) == nil }), Deref)
	}
	if known := cs.program.Model(call); known.Effect != model.Unmodelled {
		cs.library.apply(known, c)
	} else if !cs.responses.decodesArgument(c) {
		cs.dispatch(c)
	}
	if result, ok := site.(*ssa.Call); ok {
		cs.deliver(result, c)
	}
}

// dispatch interprets each function that a call may run.
func (cs *calls) dispatch(c *invocation) {
	call := c.site.Common()
	targets := cs.targets(call)
	for _, t := range targets {
		args := c.args
		if call.IsInvoke() {
			args = append([]value{t.receiver}, args[1:]...)
		}
		switch {
		case !cs.program.Body(t.fn) || len(args) != len(t.fn.Params):
			cs.library.apply(model.Model{}, c)
		case t.fn.Synthetic == "package initializer": // it runs when one of its variables is read
		case isNilTest(t.fn):
			c.implies = map[bool]situation{true: failing(args[0], 0), false: passing(args[0], nonNil)}
			cs.uses.useEach(args[0], Read)
		case cs.frame.isOwn && !cs.program.IsOwn(t.fn) && !cs.heap.reachable(slices.Concat(args...)).has(closure):
			cs.invokeLibrary(c, t, args)
		default:
			cs.invoke(c, t, args)
		}
	}
	if len(targets) == 0 {
		cs.uses.escape(cs.values.get(call.Value))
		cs.library.apply(model.Model{}, c)
	}
}

// invokeLibrary gives a call out of the provider a part of the budget. Past that, the call counts as unmodelled.
func (cs *calls) invokeLibrary(c *invocation, t target, args []value) {
	if !cs.costly[t.fn] && cs.frames.within(stepsPerLibraryCall, func() { cs.invoke(c, t, args) }) {
		return
	}
	cs.costly[t.fn] = true
	cs.library.apply(model.Model{}, c)
	cs.assume(c, t.fn, nil, c.all())
}

// deliver makes the results of a call the values of its instruction.
func (cs *calls) deliver(call *ssa.Call, c *invocation) {
	cs.branches.predicates[call] = c.implies
	if len(c.results) == 1 {
		cs.values.set(call, c.results[0]...)
		return
	}
	// A failure that is handed on, rather than tested here, is taken to be handled.
	for _, use := range *call.Referrers() {
		last, ok := use.(*ssa.Extract)
		if ok && last.Index == len(c.results)-1 && len(*last.Referrers()) > 0 && !isBranchedOn(last) {
			for i := range c.results {
				c.results[i] = c.results[i].succeeding()
			}
		}
	}
	cs.values.tuples[call] = c.results
}

// isBranchedOn reports whether an error or flag is tested where it is returned to.
func isBranchedOn(result *ssa.Extract) bool {
	isTested := ssaform.HasUse[*ssa.BinOp](result) || ssaform.HasUse[*ssa.If](result)
	return isTested && !ssaform.IsDiagnostics(result.Type())
}

// targets goes by the values at hand, and where those do not tell, by types.
func (cs *calls) targets(call *ssa.CallCommon) (targets []target) {
	var untyped value
	callee := cs.values.get(call.Value)
	for _, a := range callee {
		switch t := dynamicType(a); {
		case a.kind == closure && !call.IsInvoke():
			targets = append(targets, target{fn: a.fn, captured: a.cell})
		case call.IsInvoke() && t != nil && cs.program.Method(t, call.Method) != nil:
			method := cs.program.Method(t, call.Method)
			i := slices.IndexFunc(targets, func(known target) bool { return known.fn == method })
			if i < 0 {
				i = len(targets)
				targets = append(targets, target{fn: method})
			}
			targets[i].receiver = append(targets[i].receiver, a)
		case a.kind != zeroIf:
			untyped = append(untyped, a)
		}
	}
	if len(targets) > 0 && !untyped.anyTracked() && !untyped.has(unknown) {
		return targets
	}
	possible := cs.program.Targets(call)
	if len(possible) > maxTargets || len(possible) == 0 {
		cs.uses.escape(untyped)
		return targets
	}
	for _, fn := range possible {
		targets = append(targets, target{fn: fn, receiver: cs.parts.asReceiver(untyped, fn)})
	}
	return targets
}

// isNilTest recognises the helper that tests for a typed nil by reflection.
func isNilTest(fn *ssa.Function) bool {
	results := fn.Signature.Results()
	if len(fn.Params) != 1 || results.Len() != 1 || !ssaform.IsBool(results.At(0).Type()) {
		return false
	}
	for instruction := range ssaform.Instructions(fn) {
		call, ok := instruction.(*ssa.Call)
		if ok && call.Call.StaticCallee() != nil && call.Call.StaticCallee().String() == "(reflect.Value).IsNil" {
			isNegated := ssaform.HasUse[*ssa.UnOp](call)
			return !isNegated
		}
	}
	return false
}
