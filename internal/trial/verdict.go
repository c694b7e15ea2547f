package trial

import (
	"errors"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// tried is what one trial has shown.
type tried struct {
	finding.Verdict
	// fed are the attributes to which the change makes a difference, in state or in the plan.
	fed []string
}

// judge compares a trial with its sound baseline. changes are the answers that the trial changed.
//
// A trial proves nothing unless the provider got a changed answer, and asked only for what was recorded.
// A difference in state counts only in an attribute that is the same in two unchanged replays.
// A plan counts only for what it does beyond the baseline's, which has the user's own edits.
func judge(base *baseline, trial run, changes replay.Changes) tried {
	call := base.entry.Call
	proven := provenOn(call)
	switch {
	case trial.Unmatched:
		return tried{Verdict: unknown("the provider then asks for something that was not recorded")}
	case !trial.wasServed(changes):
		return tried{Verdict: unknown("the provider did not make this call again")}
	case !trial.Succeeded():
		return tried{Verdict: verdictOfOutcome(call, trial.Outcome)}
	}
	var plan provider.Plan
	if trial.planning.Succeeded() {
		plan = trial.planning.Plan.Without(*base.warm.planning.Plan).Where(base.isStable)
	}
	moved := slices.DeleteFunc(provider.Differences(base.warm.State, trial.State), base.isUnstable)
	switch {
	case !plan.IsEmpty():
		proven = verdictOfPlan(call, plan)
	case len(moved) > 0:
		proven.Impact = finding.ZeroValue
		proven.Attributes = moved
		proven.PlanIsEmpty = trial.planning.Succeeded() && !call.IsDerived()
	case len(base.unstable) > 0:
		return tried{Verdict: unknown("the state differs from one unchanged replay to the next")}
	default:
		proven.Impact = finding.Unread
	}
	return tried{Verdict: proven, fed: collect.SortedUnion(moved, plan.Updated, plan.Forcing)}
}

// verdictOfPlan is for a plan that was really made, and is not empty.
func verdictOfPlan(call *provider.Call, plan provider.Plan) finding.Verdict {
	verdict := provenOn(call)
	verdict.Impact = plan.Impact()
	verdict.Attributes = plan.Attributes()
	verdict.Derived = call.IsDerived()
	return verdict
}

// verdictOfOutcome is for a call that did not succeed.
func verdictOfOutcome(call *provider.Call, outcome provider.Outcome) finding.Verdict {
	verdict := provenOn(call)
	verdict.Impact = outcome.Impact()
	if inconsistent, ok := errors.AsType[provider.InconsistentResult](outcome.Err); ok {
		verdict.Attributes = inconsistent.Attributes
	}
	return verdict
}

// provenOn starts the verdict of a run.
func provenOn(call *provider.Call) finding.Verdict {
	operations := []finding.Operation{call.Operation.Kind()}
	return finding.Verdict{Proven: true, Addresses: []string{call.Address}, Operations: operations}
}

func (b *baseline) isUnstable(attribute string) bool {
	return provider.OverlapsAny(attribute, b.unstable)
}

func (b *baseline) isStable(attribute string) bool { return !b.isUnstable(attribute) }

func unknown(doubt string) finding.Verdict {
	return finding.Verdict{Impact: finding.Unknown, Doubt: doubt}
}

// Verdict describes a call that failed by itself, with nothing changed.
func (r Runner) Verdict(entry *recording.Entry) finding.Verdict {
	return withOrphan(r.verdictOfFailure(entry, entry.Outcome), entry, entry.Outcome, entry.Exchanges)
}

// verdictOfFailure has what the provider said, without values, and the lines of a panic.
func (r Runner) verdictOfFailure(entry *recording.Entry, outcome provider.Outcome) finding.Verdict {
	verdict := verdictOfOutcome(entry.Call, outcome)
	if outcome.Err != nil {
		verdict.Said = r.said(outcome.Err, entry)
	}
	if outcome.HasCrashed() {
		for _, site := range outcome.Crash().Sites {
			site.Readers = finding.Readers{entry.Call.TypeID()}
			site.Operations = verdict.Operations
			verdict.Sites = append(verdict.Sites, site)
		}
	}
	return verdict
}

// failure is how a call that fails by itself is reported.
type failure struct {
	rule      finding.RuleID
	predicate string
}

var failures = map[finding.Impact]failure{
	finding.Panic:       {rules.ReadPanicked, "crashes the provider"},
	finding.Vanishes:    {rules.ResourceVanished, "is dropped from state"},
	finding.Hang:        {rules.ReadHung, "is not read in time"},
	finding.DecodeError: {rules.ReadFailed, "cannot be read"},
	finding.ReadError:   {rules.ReadFailed, "cannot be read"},
}

// Failures makes one finding of the calls of a type that fail by themselves in one way.
func (r Runner) Failures(probe string, entries []*recording.Entry) []*finding.Finding {
	var findings []*finding.Finding
	byID := map[string]*finding.Finding{}
	for _, entry := range entries {
		f := newFailure(probe, entry)
		if byID[f.ID] == nil {
			byID[f.ID] = f
			findings = append(findings, f)
		}
		byID[f.ID].Verdict = byID[f.ID].Worst(r.Verdict(entry))
	}
	return findings
}

func newFailure(probe string, entry *recording.Entry) *finding.Finding {
	impact := entry.Outcome.Impact()
	how := failures[impact]
	identity := []string{entry.Call.Label()}
	operation := entry.Call.Operation.Kind()
	if operation != finding.Read {
		how = failure{rules.WriteFailed, "fails in its " + string(operation)}
		identity = append(identity, string(operation))
	}
	if operation != finding.Read && impact == finding.Panic {
		how = failure{rules.WritePanicked, "crashes the provider in its " + string(operation)}
	}
	f := rules.LookUp(how.rule).NewFinding(probe, identity...)
	f.Kind = schema.Responses
	f.Contracts = []schema.ID{entry.Call.TypeID()}
	f.Before = string(operation)
	f.After = string(impact)
	f.Describe(entry.Call.Label()+" "+how.predicate, finding.Rate{})
	return f
}
