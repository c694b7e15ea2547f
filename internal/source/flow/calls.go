package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/program"
)

// invocation is one call, as it is being interpreted.
type invocation struct {
	site      ssa.CallInstruction
	signature *types.Signature
	// args starts with the receiver.
	args    []value
	results []value
	implies map[bool]situation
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

// target is one function that a call may run, with what leads to it.
type target struct {
	fn       *ssa.Function
	captured *cell
	receiver value
}

type calleeKey struct {
	site     ssa.Instruction
	fn       *ssa.Function
	captured *cell
}

func (f *frame) call(site ssa.CallInstruction) {
	call := site.Common()
	c := &invocation{site: site, signature: call.Signature(), results: make([]value, call.Signature().Results().Len())}
	for _, operand := range c.operands() {
		c.args = append(c.args, f.get(operand))
	}
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		f.builtin(site, builtin.Name(), c.args)
		return
	}
	if len(c.results) == 0 || !isString(c.resultType(0)) {
		f.noteTexts(c.all())
	}
	if call.IsInvoke() {
		f.needNonNil(c.args[0].only(func(a atom) bool { return dynamicType(a) == nil }), Deref)
	}
	if known := f.program.Model(call); known.Effect != model.Unmodelled {
		f.apply(known, c)
	} else if !f.decodesArgument(c) {
		f.dispatch(c)
	}
	if result, ok := site.(*ssa.Call); ok {
		f.deliver(result, c)
	}
}

func (f *frame) dispatch(c *invocation) {
	targets := f.targets(c.site.Common())
	for _, t := range targets {
		args := c.args
		if c.site.Common().IsInvoke() {
			args = append([]value{t.receiver}, args[1:]...)
		}
		switch {
		case !f.program.Body(t.fn) || len(args) != len(t.fn.Params):
			f.apply(model.Model{}, c)
		case t.fn.Synthetic == "package initializer":
		case isNilTest(t.fn):
			c.implies = map[bool]situation{true: nilTest(args[0], true), false: nilTest(args[0], false)}
			f.useEach(args[0], Read)
		case f.program.IsOwn(t.fn) || !f.program.IsOwn(f.fn) || f.reachable(slices.Concat(args...)).has(closure):
			f.invoke(c, t, args)
		case f.costly[t.fn] || !f.withinSteps(stepsPerLibraryCall, func() { f.invoke(c, t, args) }):
			f.costly[t.fn] = true
			f.apply(model.Model{}, c)
			f.assume(c, t.fn, nil, c.all())
		}
	}
	if len(targets) == 0 {
		f.escape(f.get(c.site.Common().Value))
		f.apply(model.Model{}, c)
	}
}

func (f *frame) deliver(call *ssa.Call, c *invocation) {
	f.predicates[call] = c.implies
	if len(c.results) == 1 {
		f.set(call, c.results[0]...)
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
	f.tuples[call] = c.results
}

// isBranchedOn reports whether an error or flag is tested where it is returned to.
func isBranchedOn(result *ssa.Extract) bool {
	return !isDiagnostics(result.Type()) && slices.ContainsFunc(*result.Referrers(), func(use ssa.Instruction) bool {
		switch use.(type) {
		case *ssa.BinOp, *ssa.If:
			return true
		}
		return false
	})
}

// targets goes by the values at hand, and where those do not tell, by types.
func (f *frame) targets(call *ssa.CallCommon) (targets []target) {
	var untyped value
	callee := f.get(call.Value)
	for _, a := range callee {
		switch t := dynamicType(a); {
		case a.kind == closure && !call.IsInvoke():
			targets = append(targets, target{fn: a.fn, captured: a.cell})
		case call.IsInvoke() && t != nil && f.program.Method(t, call.Method) != nil:
			method := f.program.Method(t, call.Method)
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
	possible := f.program.Targets(call)
	if len(possible) > maxTargets || len(possible) == 0 {
		f.escape(untyped)
		return targets
	}
	for _, fn := range possible {
		targets = append(targets, target{fn: fn, receiver: f.asReceiver(untyped, fn)})
	}
	return targets
}

// asReceiver gives the parts behind an interface the type whose method is called.
func (f *frame) asReceiver(v value, method *ssa.Function) (receiver value) {
	for _, a := range v {
		if a.kind == part && method.Signature.Recv() != nil {
			receiver = append(receiver, f.variant(f.knowing(a, nonNil), method.Signature.Recv().Type())...)
		} else {
			receiver = append(receiver, a)
		}
	}
	return receiver
}

// invoke interprets one target, if anything tracked can go in or come out.
func (f *frame) invoke(c *invocation, t target, args []value) {
	args = slices.Clone(args)
	for i := range t.fn.FreeVars {
		var captured value
		if t.captured != nil {
			captured = f.narrow(t.captured.field(i, nil).contents, f.here, false)
		}
		args = append(args, captured)
	}
	if len(f.stack) >= maxStack || f.recursion(t.fn) > 1 {
		f.escape(slices.Concat(args...))
		c.merge(f, summary{})
		return
	}
	f.sendAlong(t.fn, args)
	key := calleeKey{c.site, t.fn, t.captured}
	given := f.reachable(slices.Concat(args...))
	follow := func() {
		if given.anyTracked() {
			f.take(c, f.frameFor(key, f.withoutRequests(t.fn, slices.Clone(args))))
		} else {
			f.summarise(c, key, slices.Clone(args), given)
		}
	}
	if !f.isRequest(t.fn, args, given) {
		follow()
	} else if f.isPolling(t.fn) {
		f.escape(given)
		c.merge(f, summary{})
	} else if f.sharedFrame(t.fn, make([]value, len(args))); f.transport[t.fn] || !f.withinSteps(stepsPerRequest, follow) {
		// It goes on into retries or polling, so its summary has to do.
		f.transport[t.fn] = true
		f.escape(given)
		f.summarise(c, key, make([]value, len(args)), requestsIn(given))
	}
}

func (f *frame) recursion(fn *ssa.Function) (count int) {
	for _, active := range f.stack {
		if active.fn == fn {
			count++
		}
	}
	return count
}

// withoutRequests lets the callers of a function that decodes nothing share its frame.
func (f *frame) withoutRequests(fn *ssa.Function, args []value) []value {
	for i := 0; i < len(args) && !f.program.Can(fn, program.Decodes); i++ {
		args[i] = args[i].only(func(a atom) bool { return a.kind != request && a.kind != body })
	}
	return args
}

// frameFor returns a callee's frame: its shared one, or where the arguments point into the heap, this call's own.
func (f *frame) frameFor(key calleeKey, args []value) *frame {
	if slices.ContainsFunc(slices.Concat(args...), func(a atom) bool { return a.cell != nil || a.kind == body }) {
		return f.privateFrame(key, args)
	}
	return f.sharedFrame(key.fn, args)
}

// privateFrame runs again only if its arguments have grown, or the heap behind them.
func (f *frame) privateFrame(key calleeKey, args []value) *frame {
	callee := f.callees[key]
	size := f.heapSize(slices.Concat(args...))
	if callee == nil || callee.abandoned {
		callee = f.newFrame(key.fn)
		callee.callers, f.callees[key] = []*frame{f}, callee
	} else if callee.ranWith == size && sameArguments(callee.args, args) {
		return callee
	}
	callee.context = f.here.facts
	callee.ranWith = size
	callee.run(args)
	return callee
}

// take merges a callee's summary into a call, and takes the panics inside a library for this line's.
func (f *frame) take(c *invocation, callee *frame) {
	f.called[callee.fn] = true
	if !slices.Contains(callee.callers, f) {
		callee.callers = append(callee.callers, f)
	}
	for _, u := range callee.inner {
		u.Argument = argumentFor(c, u.place)
		f.record(u)
	}
	c.merge(f, callee.summary)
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

// merge joins in the results of one target.
func (c *invocation) merge(f *frame, callee summary) {
	for i := range min(len(c.results), len(callee.results)) {
		f.join(&c.results[i], callee.results[i]...)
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
