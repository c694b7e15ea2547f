package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/ssaform"
	"github.com/drift/drift/internal/source/urltext"
	"github.com/drift/drift/internal/source/wire"
)

// sdkRules tells the layers of an SDK apart by their form. Most of an SDK is authentication,
// retries and transport, and entering that for each operation would take far too long.
type sdkRules struct{ *scope }

// isRequest reports whether a library is asked to fetch with something of its caller's, other than a function to run.
func (k sdkRules) isRequest(fn *ssa.Function, args []value, given value) bool {
	if !k.fetches(fn) || slices.ContainsFunc(given, k.isOwnClosure) {
		return false
	}
	return given.anyTracked() || k.needsArguments(fn, args, given)
}

// fetches reports whether fn is a library's, and makes a request.
func (k sdkRules) fetches(fn *ssa.Function) bool {
	return !k.program.IsOwn(fn) && k.program.Can(fn, program.Fetches)
}

func (k sdkRules) isOwnClosure(a atom) bool { return a.kind == closure && k.program.IsOwn(a.fn) }

// givesResponse reports whether a response or a raw value can come out of fn, whatever its arguments are.
func (k sdkRules) givesResponse(fn *ssa.Function) bool {
	decodesResponse := k.program.Can(fn, program.Decodes) && takesResponse(fn)
	return decodesResponse || k.program.Can(fn, program.Fetches|program.GetsRawValue)
}

// onlySends reports whether the parts that an operation is given for a parameter can only end up in its request.
func (k sdkRules) onlySends(parameter *ssa.Parameter, given value) bool {
	isEncoded := ssaform.IsAny(parameter.Type()) && k.sinks.Of(parameter).Codecs == 0
	if !given.anyTracked() || given.has(closure) {
		return false
	}
	onlyPlain := !slices.ContainsFunc(given, func(a atom) bool { return a.tracked() && !a.isPlain() })
	return isEncoded || onlyPlain && !k.sinks.Of(parameter).Fills
}

// extracts reports whether the provider calls a method such as `result.Extract() (*Server, error)`.
// That decodes what an SDK's result object holds, which is a response wherever it came from.
func (k sdkRules) extracts(fn *ssa.Function) bool {
	signature := fn.Signature
	hasTheForm := signature.Recv() != nil && signature.Params().Len() == 0 && signature.Results().Len() == 2
	if !hasTheForm || !k.frame.isOwn || k.program.IsOwn(fn) {
		return false
	}
	return k.program.Can(fn, program.Decodes) && !k.program.Can(fn, program.Fetches)
}

// needsArguments reports whether a function is given something to run, to decode or to fill.
func (k sdkRules) needsArguments(fn *ssa.Function, args []value, given value) bool {
	decodes := k.program.Can(fn, program.Decodes)
	fetches := k.program.Can(fn, program.Fetches)
	closureFetches := func(a atom) bool { return a.kind == closure && k.program.Can(a.fn, program.Fetches) }
	if decodes && !fetches && given.has(body) || slices.ContainsFunc(given, closureFetches) {
		return true
	}
	closureDecodes := func(a atom) bool { return k.isOwnClosure(a) && k.program.Can(a.fn, program.Decodes) }
	if fetches && slices.ContainsFunc(slices.Concat(args...), closureDecodes) {
		return true
	}
	if !decodes || !fetches && !takesResponse(fn) {
		return false
	}
	for i, argument := range args {
		if closures := argument.of(closure); len(closures) > 0 && k.isOwnClosure(closures[0]) {
			return true
		}
		isCaptured := i >= len(fn.Params)
		if argument.has(pointer) && (isCaptured || k.sinks.Of(fn.Params[i]).Fills) {
			return true
		}
	}
	return false
}

// buildsRequest reports whether a function may be a helper that spells a URL or a request, or lists keys.
func (k sdkRules) buildsRequest(fn *ssa.Function) bool {
	const mostBlocks = 16 // a longer function that returns text is seldom one that only spells a URL
	if builds, known := k.builders[fn]; known {
		return builds
	}
	results := fn.Signature.Results()
	if results.Len() == 0 || k.program.Can(fn, program.Fetches|program.GetsRawValue) {
		return false
	}
	result := results.At(0).Type()
	spellsText := ssaform.HoldsText(result) && len(fn.Blocks) < mostBlocks
	k.builders[fn] = spellsText || !ssaform.IsError(result) && spellsRoute(fn)
	return k.builders[fn]
}

// onlyTexts keeps of some arguments the strings, and the lists that may hold the parts of a URL.
func onlyTexts(args []value) []value {
	for i := range args {
		args[i] = args[i].only(func(a atom) bool {
			return a.kind == text || a.kind == unknown || a.kind == pointer && a.cell.elem != nil
		})
	}
	return args
}

func spellsRoute(fn *ssa.Function) bool {
	for instruction := range ssaform.Instructions(fn) {
		for _, operand := range instruction.Operands(nil) {
			if spelled, ok := ssaform.StringOf(*operand); ok && urltext.IsRoute(spelled) {
				return true
			}
		}
	}
	return false
}

// onlyRequests keeps of some arguments what says which request to make.
func (k sdkRules) onlyRequests(args []value) []value {
	for i := range args {
		args[i] = args[i].only(func(a atom) bool {
			if a.kind == text || a.kind == unknown {
				return true
			}
			return a.kind != closure && len(requestsIn(k.heap.reachable(value{a}))) > 0
		})
	}
	return args
}

// isGeneric reports whether a function returns a response whose request its caller chooses, as Read(path) does.
// One that returns the HTTP response itself is transport, whatever it has decoded on the side.
func (k sdkRules) isGeneric(callee *frame, given value) bool {
	if isRunning := callee.interpreter != nil; isRunning || len(callee.results) == 0 {
		return false
	}
	returnsHTTP := carriesHTTPResponse(callee.fn.Signature.Results().At(0).Type())
	if returnsHTTP && takes(callee.fn, "Request") {
		return false
	}
	isResponse := func(a atom) bool { return a.tracked() && a.place.Origin.Host == "" }
	returned := k.heap.reachable(slices.Concat(callee.results...)).only(isResponse)
	takesURL := slices.ContainsFunc(given.of(text, request), atom.isRoute)
	isAddressed := slices.ContainsFunc(returned, func(a atom) bool { return a.place.Origin.isAddressed() })
	return len(returned) > 0 && (takesURL && !returnsHTTP || !isAddressed)
}

// isPolling reports whether a library calls a function that fetches and has no way to hand
// back what it got, as in polling or logging in.
func (k sdkRules) isPolling(fn *ssa.Function) bool {
	results := fn.Signature.Results()
	returnsNoValue := results.Len() == 0 || results.Len() == 1 && ssaform.IsError(results.At(0).Type())
	if !returnsNoValue || k.frame.isOwn || !k.fetches(fn) || len(fn.FreeVars) > 0 {
		return false
	}
	if len(fn.Params) == 0 {
		return true
	}
	handsBack := func(p *ssa.Parameter) bool {
		return ssaform.Is[*types.Signature](p.Type().Underlying()) || k.sinks.Of(p).Fills
	}
	return !wire.HoldsBody(fn.Params[0].Type()) && !slices.ContainsFunc(fn.Params[1:], handsBack)
}

func carriesHTTPResponse(t types.Type) bool {
	layout, isStruct := wire.Deref(t).Underlying().(*types.Struct)
	isResponse := func(field *types.Var) bool { return ssaform.IsNamed(field.Type(), "net/http", "Response") }
	return isStruct && slices.ContainsFunc(slices.Collect(layout.Fields()), isResponse)
}

func takesResponse(fn *ssa.Function) bool { return takes(fn, "Response") }

// takes reports whether a function has a parameter of a type with that name.
func takes(fn *ssa.Function, name string) bool {
	return slices.ContainsFunc(fn.Params, func(p *ssa.Parameter) bool {
		named, ok := wire.Deref(p.Type()).(*types.Named)
		return ok && named.Obj().Name() == name
	})
}

// withoutRequests lets the callers of a function that decodes nothing share its frame.
func (k sdkRules) withoutRequests(fn *ssa.Function, args []value) []value {
	if k.program.Can(fn, program.Decodes) {
		return args
	}
	for i := range args {
		args[i] = args[i].without(request, body)
	}
	return args
}
