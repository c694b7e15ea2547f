package flow

import (
	"slices"

	"golang.org/x/tools/go/ssa"
)

type calleeKey struct {
	site     ssa.Instruction
	fn       *ssa.Function
	captured *cell
}

// invoke interprets one target, if anything tracked can go in or come out.
func (cs *calls) invoke(c *invocation, t target, args []value) {
	args = slices.Clone(args)
	for i := range t.fn.FreeVars {
		var captured value
		if t.captured != nil {
			captured = cs.values.narrow(t.captured.field(i, nil).contents, cs.here, inRegister)
		}
		args = append(args, captured)
	}
	if cs.frames.isTooDeep(t.fn) {
		cs.uses.escape(slices.Concat(args...))
		c.mergeOpaque()
		return
	}
	cs.dropSent(t.fn, args)
	key := calleeKey{site: c.site, fn: t.fn, captured: t.captured}
	given := cs.heap.reachable(slices.Concat(args...))
	switch {
	case !cs.sdk.isRequest(t.fn, args, given):
		cs.follow(c, key, args, given)
	case cs.sdk.isPolling(t.fn):
		cs.uses.escape(given)
		c.mergeOpaque()
	default:
		cs.followRequest(c, key, args, given)
	}
}

// dropSent takes out of args the parts that an SDK's operation can only put in its
// request: ids, names, and what it takes as an interface. Those need not be followed into it.
func (cs *calls) dropSent(fn *ssa.Function, args []value) {
	if !cs.sdk.fetches(fn) {
		return
	}
	for i, parameter := range fn.Params {
		if given := cs.heap.reachable(args[i]); cs.sdk.onlySends(parameter, given) {
			cs.uses.useEach(given, Whole)
			args[i] = given.only(func(a atom) bool { return a.kind == text || a.isMarker() })
		}
	}
}

// follow interprets a callee. given is all that its arguments reach.
func (cs *calls) follow(c *invocation, key calleeKey, args []value, given value) {
	if given.anyTracked() {
		cs.take(c, cs.frameFor(key, cs.sdk.withoutRequests(key.fn, slices.Clone(args))))
	} else {
		cs.summarise(c, key, slices.Clone(args), given)
	}
}

// followRequest follows a call that fetches for a few steps. If it goes on into retries or polling,
// its summary has to do.
func (cs *calls) followRequest(c *invocation, key calleeKey, args []value, given value) {
	cs.frames.share(key.fn, make([]value, len(args))) // the summary is not charged to those steps
	if !cs.frames.transport[key.fn] && cs.frames.within(stepsPerRequest, func() { cs.follow(c, key, args, given) }) {
		return
	}
	cs.frames.transport[key.fn] = true
	cs.uses.escape(given)
	cs.summarise(c, key, make([]value, len(args)), requestsIn(given))
}

// summarise handles a call that nothing tracked goes into. It is interpreted once, with
// no arguments, and again for this call only where those decide what it decodes. So
// authentication, retries and transport are never entered for each operation.
func (cs *calls) summarise(c *invocation, key calleeKey, args []value, given value) {
	if cs.sdk.extracts(key.fn) && !given.has(configured) {
		args[0] = append(slices.Clip(args[0]), atom{kind: body})
		given = append(slices.Clip(given), atom{kind: body})
	}
	callee := cs.summaryFrame(key, args, given)
	if callee == nil {
		c.mergeOpaque()
		cs.responses.construct(c)
	} else {
		cs.take(c, callee)
	}
	cs.assume(c, key.fn, callee, given)
	calleeHadTexts := callee != nil && slices.Concat(callee.args...).has(text)
	c.markRequest(given, calleeHadTexts)
	c.reinstance()
}

// summaryFrame returns the frame that stands for a call, or nil if the callee is not worth entering.
func (cs *calls) summaryFrame(key calleeKey, args []value, given value) *frame {
	switch fn := key.fn; {
	case cs.sdk.needsArguments(fn, args, given):
		return cs.frameFor(key, args)
	case cs.sdk.isPolling(fn):
		return nil
	case cs.sdk.buildsRequest(fn):
		return cs.frameFor(key, onlyTexts(args))
	case !cs.sdk.givesResponse(fn):
		return nil
	}
	callee := cs.frames.share(key.fn, make([]value, len(args)))
	if cs.sdk.isGeneric(callee, given) {
		return cs.privateFrame(key, cs.sdk.onlyRequests(args))
	}
	return callee
}

// assume takes what an SDK's operation returns for its response, if no decoding was found in it. callee may be nil.
func (cs *calls) assume(c *invocation, fn *ssa.Function, callee *frame, given value) {
	isOperation := cs.frame.isOwn && cs.sdk.fetches(fn) || cs.sdk.extracts(fn)
	if !isOperation || len(c.results) < 2 || cs.heap.reachable(c.results[0]).anyTracked() {
		return
	}
	requests := requestsIn(given)
	if callee != nil {
		for _, spelled := range callee.texts {
			requests = append(requests, atom{kind: request, text: spelled})
		}
	}
	cs.responses.assume(c, requests)
}

// frameFor returns a callee's frame: its shared one, or where the arguments point into the heap, this call's own.
func (cs *calls) frameFor(key calleeKey, args []value) *frame {
	if slices.ContainsFunc(slices.Concat(args...), func(a atom) bool { return a.cell != nil || a.kind == body }) {
		return cs.privateFrame(key, args)
	}
	return cs.frames.share(key.fn, args)
}

// privateFrame returns this call's own frame. It runs again only if its arguments have grown, or the heap behind them.
func (cs *calls) privateFrame(key calleeKey, args []value) *frame {
	callee := cs.callees[key]
	size := cs.heap.size(slices.Concat(args...))
	if callee == nil || callee.abandoned {
		callee = cs.frames.create(key.fn)
		callee.callers = []*frame{cs.frame}
		cs.callees[key] = callee
	} else if callee.ranWith == size && sameArguments(callee.args, args) {
		return callee
	}
	callee.context = cs.here.facts
	callee.ranWith = size
	cs.frames.run(callee, args)
	return callee
}

// take merges a callee's summary into a call, and takes the panics inside a library for this line's.
func (cs *calls) take(c *invocation, callee *frame) {
	cs.frames.called[callee.fn] = true
	if !slices.Contains(callee.callers, cs.frame) {
		callee.callers = append(callee.callers, cs.frame)
	}
	for _, u := range callee.inner {
		u.Argument = argumentFor(c, u.place)
		cs.uses.record(u)
	}
	c.merge(callee.summary)
}
