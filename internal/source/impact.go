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

// addDoubt keeps only the first reason that it is given.
func (e *effects) addDoubt(reason string) { e.doubt = cmp.Or(e.doubt, reason) }

// judge gives the worst of what a question's changes do.
func (a *analysis) judge(q Question, known located) finding.Verdict {
	var all effects
	for _, change := range q.Changes {
		all.doubtIf(change.Sent && q.Event != finding.Appeared, finding.SentDoubt)
		if isOfResponse(change) {
			a.judgeChange(&all, q.Event, change, known)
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
	case all.read:
		return finding.Verdict{Impact: finding.ZeroValue}
	}
	return finding.Verdict{Impact: finding.Unread}
}

// judgeChange adds what one change does in each response that its contract is bound to.
func (a *analysis) judgeChange(all *effects, event finding.Event, change finding.Change, known located) {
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
	for _, b := range bindings {
		r := &trace{analysis: a, binding: b, event: event, change: change}
		r.start(subject.XML)
		a.weigh(all, r.effects, b.Strength)
	}
	if all.doubt == "" && len(all.panics) == 0 {
		all.doubt = a.blindSpot(focus, bindings, lastKey(change.Path))
	}
}

// weigh adds what one binding showed. What the binding is too weak to claim becomes a doubt.
func (a *analysis) weigh(all *effects, one effects, strength bind.Strength) {
	all.addDoubt(one.doubt)
	all.read = all.read || one.read
	all.isNullable = all.isNullable || one.isNullable && strength >= bind.Likely
	switch {
	case len(one.failures) > 0 && strength == bind.Certain:
		for _, site := range one.failures {
			isSameLine := func(known finding.Site) bool { return compareSites(known, site) == 0 }
			if !slices.ContainsFunc(all.failures, isSameLine) {
				all.failures = append(all.failures, site)
			}
		}
	case len(one.failures) > 0:
		first := one.failures[0]
		all.addDoubt(fmt.Sprintf("it would not decode at %s:%d, if that is this response", first.File, first.Line))
	case strength >= bind.Likely:
		all.panics = append(all.panics, one.panics...)
	case len(one.panics) > 0:
		all.addDoubt("it would panic at " + a.where(one.panics[0].Pos) + ", if that reads this response")
	}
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
