package flow

import (
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/program"
)

// maxTargets is the most implementations that an unknown interface is followed to.
const maxTargets = 12

type calleeKey struct {
	site ssa.Instruction
	fn   *ssa.Function
	cell *cell
}

// target is one function that a call may run, with the receiver that leads to it.
type target struct {
	fn       *ssa.Function
	captured *cell
	receiver value
}

// outcome is what a call gives back.
type outcome struct {
	results []value
	implies map[bool]situation
}

func (f *frame) call(site ssa.CallInstruction) {
	call := site.Common()
	args := make([]value, len(call.Args))
	for i, argument := range call.Args {
		args[i] = f.get(argument)
	}
	out := &outcome{results: make([]value, call.Signature().Results().Len())}
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		f.builtin(site, builtin.Name(), args)
		return
	}
	if !returnsString(call) {
		for _, argument := range args {
			f.noteTexts(argument)
		}
	}
	if !f.decodes(site, args, out) {
		targets := f.targets(call)
		for _, t := range targets {
			f.enter(site, t, args, out)
		}
		if len(targets) == 0 {
			f.external(site, append([]value{f.get(call.Value)}, args...), out)
		}
	}
	if result, ok := site.(*ssa.Call); ok {
		f.deliver(result, out)
	}
}

func returnsString(call *ssa.CallCommon) bool {
	results := call.Signature().Results()
	return results.Len() > 0 && isString(results.At(0).Type())
}

func (f *frame) deliver(call *ssa.Call, out *outcome) {
	f.predicates[call] = out.implies
	if len(out.results) == 1 {
		f.set(call, out.results[0]...)
		return
	}
	// A failure that is handed on, rather than tested here, is taken to be handled.
	for _, use := range *call.Referrers() {
		last, ok := use.(*ssa.Extract)
		if ok && last.Index == len(out.results)-1 && len(*last.Referrers()) > 0 && !slices.ContainsFunc(*last.Referrers(), isTest) {
			out.results[0] = out.results[0].only(sound)
		}
	}
	f.tuples[call] = out.results
}

func isTest(use ssa.Instruction) bool {
	switch use.(type) {
	case *ssa.BinOp, *ssa.If:
		return true
	}
	return false
}

// targets goes by the values at hand, and failing those by types.
func (f *frame) targets(call *ssa.CallCommon) []target {
	var targets []target
	callee := f.get(call.Value)
	if call.IsInvoke() {
		f.hazard(callee.only(func(a atom) bool { return dynamicType(a) == nil }), Use{Kind: Deref})
	}
	for _, a := range callee {
		if t := dynamicType(a); call.IsInvoke() && t != nil && f.program.Method(t, call.Method) != nil {
			targets = append(targets, target{fn: f.program.Method(t, call.Method), receiver: value{a}})
		} else if a.kind == closure && !call.IsInvoke() {
			targets = append(targets, target{fn: a.fn, captured: a.cell})
		}
	}
	if len(targets) > 0 || call.IsInvoke() && len(f.program.Targets(call)) > maxTargets {
		return targets
	}
	for _, fn := range f.program.Targets(call) {
		targets = append(targets, target{fn: fn, receiver: callee})
	}
	return targets
}

// enter interprets one target, if anything tracked can go in or come out.
func (f *frame) enter(site ssa.CallInstruction, t target, args []value, out *outcome) {
	if site.Common().IsInvoke() {
		args = append([]value{t.receiver}, args...)
	}
	if !f.program.Body(t.fn) || len(args) != len(t.fn.Params) {
		f.external(site, args, out)
		return
	}
	if isNilTest(t.fn) {
		out.implies = map[bool]situation{true: nilTest(args[0], true), false: nilTest(args[0], false)}
		f.useEach(args[0], Read)
		return
	}
	f.invoke(site, t, args, out)
}

func (f *frame) invoke(site ssa.Instruction, t target, args []value, out *outcome) {
	args = slices.Clone(args)
	for i := range t.fn.FreeVars {
		var captured value
		if t.captured != nil {
			captured = f.narrow(t.captured.field(i, nil).contents, f.here)
		}
		args = append(args, captured)
	}
	all := slices.Concat(args...)
	carriesData := all.holds(atom.tracked)
	if carriesData && f.isRequest(t.fn, all) {
		f.useAll(all, Read)
		carriesData = false
	}
	args, wanted := f.relevant(t.fn, args, carriesData)
	if !wanted {
		out.add(f, nil)
		f.passMarkers(all, out)
		return
	}
	if len(f.stack) >= maxStack || countOf(f.stack, t.fn) > 1 {
		f.lose(all)
		return
	}
	callee := f.frameFor(calleeKey{site, t.fn, t.captured}, args)
	if !slices.Contains(callee.callers, f) {
		callee.callers = append(callee.callers, f)
	}
	for _, u := range callee.inner {
		f.record(u)
	}
	out.add(f, callee)
	if !carriesData {
		out.reinstance(site)
	}
}

// isRequest reports whether an SDK call is given only ids and names from
// earlier responses. Those need not be followed into it.
func (f *frame) isRequest(fn *ssa.Function, args value) bool {
	return f.program.Role(program.PackageOf(fn)) == program.Library && f.program.Can(fn, program.Fetches) &&
		!args.holds(func(a atom) bool {
			return a.kind == closure || a.tracked() && !a.isScalar() && a.kind != sized && a.kind != pieces
		})
}

func countOf(stack []*ssa.Function, fn *ssa.Function) (count int) {
	for _, each := range stack {
		if each == fn {
			count++
		}
	}
	return count
}

// relevant drops the arguments that cannot matter, so that callers share a
// frame, and reports whether the call is worth interpreting at all.
func (f *frame) relevant(fn *ssa.Function, args []value, carriesData bool) ([]value, bool) {
	results := fn.Signature.Results()
	buildsURL := results.Len() > 0 && isString(results.At(0).Type()) && f.program.Can(f.stack[0], program.Fetches) && len(fn.Blocks) < 16
	fetches := f.program.Can(fn, program.Fetches|program.ReadsRawConfig)
	active := func(a atom) bool {
		return a.kind == closure && f.program.Can(a.fn, program.Fetches) || a.kind == body && f.program.Can(fn, program.DecodesJSON)
	}
	isActive := !carriesData && slices.Concat(args...).holds(active)
	if carriesData || isActive {
		return args, true
	}
	decodes := f.program.Can(fn, program.DecodesJSON) && f.program.Can(f.fn, program.Fetches) && takesResponse(fn)
	for i := range args {
		args[i] = args[i].only(func(a atom) bool {
			switch a.kind {
			case text:
				return buildsURL || strings.Contains(a.text, "/")
			case pointer:
				// What it decodes into, what it captured, or a list of URL parts.
				return i >= len(fn.Params) || buildsURL && a.cell.elem != nil || (fetches || decodes) && f.sinkOf(fn.Params[i]).fills
			}
			return a.kind == closure && fetches || a.kind == local && !fetches
		})
	}
	return args, fetches || buildsURL || decodes
}

func takesResponse(fn *ssa.Function) bool {
	return slices.ContainsFunc(fn.Params, func(p *ssa.Parameter) bool { return strings.HasSuffix(p.Type().String(), "Response") })
}

// frameFor returns the callee's frame, brought up to date.
func (f *frame) frameFor(key calleeKey, args []value) *frame {
	if !slices.ContainsFunc(slices.Concat(args...), func(a atom) bool { return a.cell != nil || a.kind == body }) {
		return f.sharedFrame(key.fn, args)
	}
	callee := f.callees[key]
	if callee == nil {
		callee = f.newFrame(key.fn)
		f.callees[key] = callee
	} else if callee.ranAtHeap == f.heapVersion && sameArguments(callee.args, args) {
		return callee
	}
	// Parts behind the heap cannot be narrowed here, so the guards go along.
	callee.context = f.here.facts
	callee.run(args)
	return callee
}

// add merges in one target's results; callee is nil for one that was not interpreted.
func (out *outcome) add(f *frame, callee *frame) {
	var implies map[bool]situation
	if callee != nil {
		for i := range min(len(out.results), len(callee.results)) {
			f.join(&out.results[i], callee.results[i]...)
		}
		implies = callee.implies
	}
	merged := map[bool]situation{}
	for _, truth := range []bool{true, false} {
		s := implies[truth]
		if s.dead = false; out.implies != nil {
			s = s.or(out.implies[truth])
		}
		merged[truth] = s
	}
	out.implies = merged
}

// reinstance makes a fresh response distinct from what other calls of the
// same function return.
func (out *outcome) reinstance(site ssa.Instruction) {
	for i, result := range out.results {
		out.results[i] = nil
		for _, a := range result {
			if a.tracked() {
				a.instance = site
			}
			if !slices.Contains(out.results[i], a) {
				out.results[i] = append(out.results[i], a)
			}
		}
	}
}

func (f *frame) passMarkers(from value, out *outcome) {
	for i := range out.results {
		f.join(&out.results[i], from.markers()...)
	}
}

func (f *frame) builtin(site ssa.CallInstruction, name string, args []value) {
	result := site.Value()
	switch {
	case name == "append" && result != nil:
		grown := f.cellFor(result, nil)
		f.write(grown.elements(), slices.Concat(f.elements(args[0], site), f.elements(args[1], site)))
		f.set(result, atom{kind: pointer, cell: grown})
		f.set(result, derive(args[1], sized)...)
		for _, fact := range f.here.facts {
			if fact.kind == looping && fact.place != nil {
				f.set(result, atom{kind: sized, place: fact.place, instance: fact.instance, known: fact.before})
			}
		}
	case name == "copy":
		f.put(args[0], f.elements(args[1], site))
	case name == "ssa:wrapnilchk":
		f.hazard(args[0], Use{Kind: Deref})
		f.set(result, args[0]...)
	default:
		f.useEach(slices.Concat(args...), Read)
	}
}
