package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/wire"
)

// sendAlong takes out of args the parts that an SDK's operation can only put in its
// request: ids, names, and what it takes as an interface. Those need not be followed into it.
func (f *frame) sendAlong(fn *ssa.Function, args []value) {
	if f.program.IsOwn(fn) || !f.program.Can(fn, program.Fetches) {
		return
	}
	for i, parameter := range fn.Params {
		given := f.reachable(args[i])
		isOpaque := program.IsAny(parameter.Type()) && f.sinks.of(parameter).codecs == 0
		onlyPlain := !slices.ContainsFunc(given, func(a atom) bool { return a.tracked() && !a.isPlain() })
		if given.anyTracked() && !given.has(closure) && (isOpaque || onlyPlain && !f.sinks.of(parameter).fills) {
			f.useEach(given, Whole)
			args[i] = given.only(func(a atom) bool { return a.kind == text || a.isMarker() })
		}
	}
}

// isRequest reports whether a library is asked to fetch with something of its caller's, other than a function to run.
func (f *frame) isRequest(fn *ssa.Function, args []value, given value) bool {
	runsOwnCode := slices.ContainsFunc(given, func(a atom) bool { return a.kind == closure && f.program.IsOwn(a.fn) })
	return !f.program.IsOwn(fn) && f.program.Can(fn, program.Fetches) && !runsOwnCode && (given.anyTracked() || f.needsArguments(fn, args, given))
}

// summarise handles a call that nothing tracked goes into. It is interpreted once, with
// no arguments, and again for this call only where those decide what it decodes. So
// authentication, retries and transport are never entered for each operation.
func (f *frame) summarise(c *invocation, key calleeKey, args []value, given value) {
	fn := key.fn
	var callee *frame
	if f.extracts(fn) && !given.has(configured) {
		args[0] = append(slices.Clip(args[0]), atom{kind: body})
		given = append(slices.Clip(given), atom{kind: body})
	}
	switch {
	case f.needsArguments(fn, args, given):
		callee = f.frameFor(key, args)
	case f.isPolling(fn):
	case f.buildsRequest(fn):
		for i := range args {
			// A pointer is kept only to a list of the parts of a URL.
			args[i] = args[i].only(func(a atom) bool {
				return a.kind == text || a.kind == unknown || a.kind == pointer && a.cell.elem != nil
			})
		}
		callee = f.frameFor(key, args)
	case f.program.Can(fn, program.Fetches|program.GetsRawValue) || f.program.Can(fn, program.Decodes) && takesResponse(fn):
		callee = f.sharedFrame(fn, make([]value, len(args)))
		if f.isGeneric(callee, given) {
			callee = f.privateFrame(key, f.onlyRequests(args))
		}
	}
	if callee == nil {
		c.merge(f, summary{})
		f.construct(c)
	} else {
		f.take(c, callee)
	}
	f.assume(c, fn, callee, given)
	f.address(c, given, callee != nil && len(callee.args) > 0 && slices.Concat(callee.args...).has(text))
	c.reinstance()
}

// construct gives a cell to a struct that comes from a function which was not entered, if it may be decoded into.
func (f *frame) construct(c *invocation) {
	call := c.site.Value()
	if call == nil || len(c.results) != 1 || call.Type() != c.resultType(0) {
		return
	}
	made, isPointer := call.Type().(*types.Pointer)
	if isPointer && len(f.mappers.Tagging(model.JSON, made)) > 0 && slices.ContainsFunc(*call.Referrers(), func(use ssa.Instruction) bool {
		_, boxes := use.(*ssa.MakeInterface)
		return boxes
	}) {
		f.join(&c.results[0], f.allocate(call, made.Elem()))
	}
}

// extracts reports whether fn decodes what an SDK's result object holds, which is a response wherever that came from.
func (f *frame) extracts(fn *ssa.Function) bool {
	signature := fn.Signature
	return f.program.IsOwn(f.fn) && !f.program.IsOwn(fn) && signature.Recv() != nil && signature.Params().Len() == 0 && signature.Results().Len() == 2 &&
		f.program.Can(fn, program.Decodes) && !f.program.Can(fn, program.Fetches)
}

// needsArguments reports whether a function is given something to run, to decode or to fill.
func (f *frame) needsArguments(fn *ssa.Function, args []value, given value) bool {
	decodes := f.program.Can(fn, program.Decodes)
	if decodes && given.has(body) && !f.program.Can(fn, program.Fetches) || slices.ContainsFunc(given, func(a atom) bool { return a.kind == closure && f.program.Can(a.fn, program.Fetches) }) {
		return true
	}
	for i, argument := range args {
		switch {
		case !decodes || !f.program.Can(fn, program.Fetches) && !takesResponse(fn):
		case i >= len(fn.Params) && argument.has(pointer), argument.has(closure) && f.program.IsOwn(argument.of(closure)[0].fn):
			return true
		case argument.has(pointer) && f.sinks.of(fn.Params[i]).fills:
			return true
		}
	}
	return false
}

// buildsRequest reports whether a function may be a helper that spells a URL or a request, or lists keys.
func (f *frame) buildsRequest(fn *ssa.Function) bool {
	const mostBlocks = 16
	builds, known := f.builders[fn]
	if results := fn.Signature.Results(); !known && results.Len() > 0 && !f.program.Can(fn, program.Fetches|program.GetsRawValue) {
		builds = holdsText(results.At(0).Type()) && len(fn.Blocks) < mostBlocks || !isError(results.At(0).Type()) && spellsRoute(fn)
		f.builders[fn] = builds
	}
	return builds
}

func spellsRoute(fn *ssa.Function) bool {
	for instruction := range program.Instructions(fn) {
		for _, operand := range instruction.Operands(nil) {
			if spelled, ok := program.StringOf(*operand); ok && IsRoute(spelled) {
				return true
			}
		}
	}
	return false
}

// onlyRequests keeps of some arguments what says which request to make.
func (f *frame) onlyRequests(args []value) []value {
	for i := range args {
		args[i] = args[i].only(func(a atom) bool {
			return a.kind == text || a.kind == unknown || a.kind != closure && len(requestsIn(f.reachable(value{a}))) > 0
		})
	}
	return args
}

// isGeneric reports whether a function returns a response whose request its caller chooses, as Read(path) does.
// One that returns the HTTP response itself is transport, whatever it has decoded on the side.
func (f *frame) isGeneric(callee *frame, given value) bool {
	if callee.activation != nil || len(callee.results) == 0 || carriesHTTPResponse(callee.fn.Signature.Results().At(0).Type()) && takes(callee.fn, "Request") {
		return false
	}
	returned := f.reachable(slices.Concat(callee.results...)).only(func(a atom) bool { return a.tracked() && a.place.Origin.Host == "" })
	takesURL := slices.ContainsFunc(given, func(a atom) bool { return (a.kind == text || a.kind == request) && IsRoute(a.text) })
	isAddressed := slices.ContainsFunc(returned, func(a atom) bool { return a.place.Origin.isAddressed() })
	return len(returned) > 0 && (takesURL && !carriesHTTPResponse(callee.fn.Signature.Results().At(0).Type()) || !isAddressed)
}

// isPolling reports whether a library calls a function that fetches and has no way to hand back what it got, as in polling or logging in.
func (f *frame) isPolling(fn *ssa.Function) bool {
	results := fn.Signature.Results()
	onlyFails := results.Len() == 0 || results.Len() == 1 && isError(results.At(0).Type())
	return onlyFails && !f.program.IsOwn(f.fn) && !f.program.IsOwn(fn) && f.program.Can(fn, program.Fetches) && len(fn.FreeVars) == 0 &&
		(len(fn.Params) == 0 || !wire.HoldsBody(fn.Params[0].Type())) &&
		!slices.ContainsFunc(fn.Params[min(1, len(fn.Params)):], func(p *ssa.Parameter) bool {
			_, isFunction := p.Type().Underlying().(*types.Signature)
			return isFunction || f.sinks.of(p).fills
		})
}

func carriesHTTPResponse(t types.Type) bool {
	layout, isStruct := wire.Deref(t).Underlying().(*types.Struct)
	return isStruct && slices.ContainsFunc(slices.Collect(layout.Fields()), func(field *types.Var) bool { return program.IsNamed(field.Type(), "net/http", "Response") })
}

// isAddressed reports whether a route or an operation is known of the request.
func (o *Origin) isAddressed() bool { return o.IsOperation || slices.ContainsFunc(o.Texts(), IsRoute) }

func takesResponse(fn *ssa.Function) bool { return takes(fn, "Response") }

// takes reports whether a function has a parameter of a type with that name.
func takes(fn *ssa.Function, name string) bool {
	return slices.ContainsFunc(fn.Params, func(p *ssa.Parameter) bool {
		named, ok := wire.Deref(p.Type()).(*types.Named)
		return ok && named.Obj().Name() == name
	})
}

// address marks a call's results with the request that its arguments describe.
func (f *frame) address(c *invocation, given value, calleeHadTexts bool) {
	marks := requestsIn(given)
	isAddressed := slices.ContainsFunc(marks, func(a atom) bool { return IsRoute(a.text) })
	for i, result := range c.results {
		if t := c.resultType(i); isError(t) || isBasic(t, types.IsBoolean|types.IsNumeric) || result.anyTracked() {
			continue
		}
		switch {
		case calleeHadTexts && slices.ContainsFunc(result, func(a atom) bool { return IsRoute(a.text) }):
			continue
		case isAddressed:
			c.results[i] = result.only(func(a atom) bool { return a.kind != request })
		}
		f.join(&c.results[i], slices.Concat(marks, given.of(body, configured))...)
	}
}

// assume takes what an SDK's operation returns for its decoded response, where the decoding could not be followed.
func (f *frame) assume(c *invocation, fn *ssa.Function, callee *frame, given value) {
	operates := f.program.Can(fn, program.Fetches) || f.extracts(fn)
	if !operates || !f.program.IsOwn(f.fn) || f.program.IsOwn(fn) || len(c.results) < 2 || f.reachable(c.results[0]).anyTracked() {
		return
	}
	requests := requestsIn(given)
	if callee != nil {
		for _, spelled := range callee.texts {
			requests = append(requests, atom{kind: request, text: spelled})
		}
	}
	d := decoder{codecs: ^model.Smithy, assumed: true, requests: requests}
	t := c.resultType(0)
	if len(f.mappers.Tagging(d.codecs, t)) == 0 {
		return
	}
	result := f.allocate(c.site.Value(), wire.Deref(t))
	// A generated client returns the body in a field of a struct of its own.
	for _, i := range wire.PayloadFields(t) {
		f.fill(c.site, d, result.cell.field(i, wire.Deref(t).Underlying().(*types.Struct).Field(i).Type()))
	}
	if len(result.cell.fields) > 0 {
		c.results[0] = value{result, {kind: record, cell: result.cell}}
		return
	}
	for _, mapper := range f.mappers.Tagging(d.codecs, t) {
		f.join(&c.results[0], f.knowing(f.origin(originKey{site: c.site, mapper: mapper}, t, d).root(), nonNil))
	}
}

// reinstance makes a fresh response distinct from what other calls of the same function return.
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
