package source

import (
	"fmt"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/bind"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/program"
)

// effects gathers what a change does in all the code that it reaches.
type effects struct {
	panics   []flow.Use
	failures []finding.Site
	read     bool
	// doubt says why the change cannot be called safe.
	doubt string
}

func (e *effects) doubtIf(condition bool, reason string) {
	if condition && e.doubt == "" {
		e.doubt = reason
	}
}

func (a *analysis) judge(q Question, foci map[schema.ID]*program.Focus, known subjects) finding.Verdict {
	var all effects
	for _, change := range q.Changes {
		all.doubtIf(change.Sent && q.Event != finding.Appeared, finding.SentDoubt)
		if !isOfResponse(change) {
			continue
		}
		subject := known.of(change)
		focus := foci[change.Contract]
		subject.Operations = focus.Operations
		ties := a.binder.Tie(subject)
		all.doubtIf(!slices.ContainsFunc(ties, func(t bind.Tie) bool { return t.Strength >= bind.Likely }), "no Go type was found for "+change.Contract.String()+"; name one under `types`")
		all.doubtIf(!slices.ContainsFunc(ties, func(t bind.Tie) bool { return t.Strength >= bind.Likely && change.Path.HasPrefix(t.Anchor) }), "it is in an envelope that the client unwraps")
		for _, t := range ties {
			r := &reading{analysis: a, tie: t, event: q.Event, change: change}
			r.start(subject.XML)
			a.weigh(&all, r.effects, t)
		}
		if all.doubt == "" && len(all.panics) == 0 {
			all.doubt = a.blindSpot(focus, ties, lastKey(change.Path))
		}
	}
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

// weigh adds what one tie showed, as far as the tie can bear it.
func (a *analysis) weigh(all *effects, one effects, t bind.Tie) {
	all.doubtIf(one.doubt != "", one.doubt)
	all.read = all.read || one.read
	switch {
	case len(one.failures) > 0 && t.Strength == bind.Certain:
		for _, site := range one.failures {
			if !slices.ContainsFunc(all.failures, func(known finding.Site) bool { return known.File == site.File && known.Line == site.Line }) {
				all.failures = append(all.failures, site)
			}
		}
	case len(one.failures) > 0:
		all.doubtIf(true, fmt.Sprintf("it would not decode at %s:%d, if that is this response", one.failures[0].File, one.failures[0].Line))
	case t.Strength >= bind.Likely:
		all.panics = append(all.panics, one.panics...)
	case len(one.panics) > 0:
		all.doubtIf(true, "it would panic at "+a.where(one.panics[0].Pos)+", if that reads this response")
	}
}

// blindSpot says what the analysis did not see that may read a key of a response, or is empty.
func (a *analysis) blindSpot(focus *program.Focus, ties []bind.Tie, key string) string {
	if a.program.Broken != nil {
		return "a part of the provider does not compile"
	}
	if file := a.program.Unloaded(focus, key); file != "" {
		return "it may be read in " + file + ", which was not loaded"
	}
	var queue []*ssa.Function
	for _, t := range ties {
		queue = append(queue, t.Func)
	}
	above := map[*ssa.Function]bool{}
	for ; len(queue) > 0 && len(a.flow.Unfinished) > 0; queue = queue[1:] {
		if !above[queue[0]] {
			above[queue[0]] = true
			queue = append(queue, a.program.Callers(queue[0])...)
		}
	}
	for _, fn := range a.flow.Unfinished {
		if above[fn] || focus.Names(outermost(fn).Name()) {
			return "the analysis of " + functionName(fn) + " did not finish"
		}
	}
	return ""
}

func (a *analysis) where(pos token.Pos) string {
	file, line, _ := a.program.Position(pos)
	return fmt.Sprintf("%s:%d", file, line)
}
