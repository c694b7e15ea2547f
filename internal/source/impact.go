package source

import (
	"cmp"
	"fmt"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/source/bind"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/program"
)

// effects gathers what a change does in all the code that it reaches.
type effects struct {
	panics   []flow.Use
	failures []finding.Site
	read     bool
	// reading is the use that best shows where the value is read. Its Func is nil if none is in the provider.
	reading flow.Use
	// isShape is set if the code takes the value for a part of the API's shape, and isData if a map holds it.
	isShape, isData bool
	// isNullable is set if the changed value is decoded into a pointer or an interface.
	isNullable bool
	// doubt says why the change cannot be called safe.
	doubt string
}

func (e *effects) doubtIf(condition bool, reason string) {
	if condition {
		e.addDoubt(reason)
	}
}

func (e *effects) crashes() bool { return len(e.panics) > 0 || len(e.failures) > 0 }

// addDoubt keeps only the first reason that it is given.
func (e *effects) addDoubt(reason string) { e.doubt = cmp.Or(e.doubt, reason) }

// noteRead takes a use that the change gets to. One that puts the value in state shows best what becomes of it.
func (e *effects) noteRead(u flow.Use) {
	e.read = true
	isBetter := e.reading.Func == nil || u.Kind == flow.Set && e.reading.Kind != flow.Set
	if u.Func != nil && isBetter {
		e.reading = u
	}
}

// add takes in what the change does elsewhere. Code that cannot decode it does not get as far as a panic.
func (e *effects) add(other effects) {
	e.addDoubt(other.doubt)
	if other.read {
		e.noteRead(other.reading)
	}
	e.isNullable = e.isNullable || other.isNullable
	e.isShape = e.isShape || other.isShape
	e.isData = e.isData || other.isData
	if len(other.failures) == 0 {
		e.panics = append(e.panics, other.panics...)
	}
	for _, site := range other.failures {
		if !slices.ContainsFunc(e.failures, site.IsSameLine) {
			e.failures = append(e.failures, site)
		}
	}
}

// judge gives the worst of what a question's changes do.
func (a *analysis) judge(q Question, known located) finding.Verdict {
	var all effects
	for _, change := range q.Changes {
		all.doubtIf(change.Sent && q.Event != finding.Appeared, finding.SentDoubt)
		if isOfResponse(change) {
			a.judgeChange(&all, q, change, known)
		}
	}
	verdict := a.verdictOf(all)
	verdict.IsNullable = all.isNullable
	return verdict
}

func (a *analysis) verdictOf(all effects) finding.Verdict {
	switch {
	case len(all.panics) > 0:
		return finding.Verdict{Impact: finding.Panic, Sites: a.sites(all.panics)}
	case len(all.failures) > 0:
		return finding.Verdict{Impact: finding.DecodeError, Sites: all.failures}
	case all.doubt != "":
		return finding.Verdict{Impact: finding.Unknown, Doubt: all.doubt}
	}
	verdict := finding.Verdict{Impact: finding.Unread, IsData: all.isData && !all.isShape}
	if all.read {
		verdict.Impact = finding.ZeroValue
	}
	if all.reading.Func != nil {
		verdict.ReadAt = new(a.site(all.reading.Pos, functionName(all.reading.Func)))
	}
	return verdict
}

// judgeChange adds what one change does in each response that its contract is bound to.
func (a *analysis) judgeChange(all *effects, q Question, change finding.Change, known located) {
	focus := known.focuses[change.Contract]
	subject := known.subjectOf(change)
	subject.Operations = focus.Operations
	bindings := a.binder.Bind(subject)

	isLikely := func(b bind.Binding) bool { return b.Strength >= bind.Likely }
	holdsChange := func(b bind.Binding) bool { return isLikely(b) && change.Path.HasPrefix(b.Anchor) }
	if !slices.ContainsFunc(bindings, isLikely) {
		all.addDoubt("no Go type was found for " + change.Contract.String() + "; name one under `types`")
	} else if !slices.ContainsFunc(bindings, holdsChange) {
		all.addDoubt("it is in an envelope that the client unwraps")
	}
	var traces []*trace
	for _, b := range bindings {
		r := &trace{analysis: a, binding: b, event: q.Event, change: change, body: subject.Root}
		r.isTentative = q.IsVariation || q.Event == finding.Appeared
		r.start(subject.XML)
		traces = append(traces, r)
	}
	for _, r := range traces {
		a.weigh(all, r, traces)
	}
	isRead := slices.ContainsFunc(traces, func(r *trace) bool { return r.read && isLikely(r.binding) })
	isSure := func(b bind.Binding) bool { return b.IsSure() && holdsChange(b) }
	if !isRead && !slices.ContainsFunc(bindings, isSure) {
		all.addDoubt("no Go type fits " + change.Contract.String() + " well enough to show that nothing reads it; " +
			"name one under `types`")
	}
	if all.doubt == "" && len(all.panics) == 0 {
		all.doubt = a.blindSpot(focus, bindings, lastKey(change.Path))
	}
}

// weigh adds what one of the bindings showed. What it is too weak to claim becomes a doubt.
func (a *analysis) weigh(all *effects, one *trace, traces []*trace) {
	switch strength := one.binding.Strength; {
	case strength < bind.Likely, strength == bind.Likely && len(one.failures) > 0:
		a.addPossible(all, one.effects, "if that reads this response")
	case isOfOtherCall(one, traces):
		a.addPossible(all, one.effects, "if the call there gives the same")
	case one.isTentative && one.crashes() && isForOtherReader(one, traces):
		a.addPossible(all, one.effects, "if that code is given this variant")
	default:
		all.add(one.effects)
	}
}

// isOfOtherCall reports whether the change is to a whole decoded value, and a binding has only its keys from the
// call that was seen. Two calls share the fields of a struct, but not whether they give one at all.
func isOfOtherCall(one *trace, traces []*trace) bool {
	_, hasRoute := one.binding.Route()
	if !hasRoute || one.binding.ByRequest() || len(one.change.Path) > len(one.binding.Anchor) {
		return false
	}
	return slices.ContainsFunc(traces, func(other *trace) bool { return other.binding.ByRequest() })
}

// addPossible adds what happens only on some condition. A crash then becomes a doubt.
func (a *analysis) addPossible(all *effects, one effects, condition string) {
	if len(one.failures) > 0 {
		first := one.failures[0]
		one.addDoubt(fmt.Sprintf("it would not decode at %s:%d, %s", first.File, first.Line, condition))
	} else if len(one.panics) > 0 {
		one.addDoubt("it would panic at " + a.where(one.panics[0].Pos) + ", " + condition)
	}
	all.add(effects{read: one.read, reading: one.reading, isShape: one.isShape, doubt: one.doubt})
}

// blindSpot gives a doubt if code that the analysis did not see may read a key of a response.
func (a *analysis) blindSpot(focus *program.Focus, bindings []bind.Binding, key string) (doubt string) {
	if a.program.Broken != nil {
		return "a part of the provider does not compile"
	}
	if where, found := a.program.Unloaded(focus, key); found {
		return "it may be read in " + where + ", which was not loaded"
	}
	if len(a.flow.Unfinished) == 0 {
		return ""
	}
	callers := a.callersOf(bindings)
	for _, fn := range a.flow.Unfinished {
		if callers[fn] || focus.Names(outermost(fn).Name()) {
			return "the analysis of " + functionName(fn) + " did not finish"
		}
	}
	return ""
}

// callersOf returns the functions that decode some responses, and all that lead to those.
func (a *analysis) callersOf(bindings []bind.Binding) map[*ssa.Function]bool {
	var queue []*ssa.Function
	for _, b := range bindings {
		queue = append(queue, b.Func)
	}
	callers := map[*ssa.Function]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if fn := queue[0]; !callers[fn] {
			callers[fn] = true
			queue = append(queue, a.program.Callers(fn)...)
		}
	}
	return callers
}
