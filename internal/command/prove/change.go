package prove

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/judge"
	"github.com/drift/drift/internal/mutate"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/phrase"
	"github.com/drift/drift/internal/support/rescue"
	"github.com/drift/drift/internal/trial"
)

// Change is one to a provider's code or tests.
type Change struct {
	// Folder has the provider with the change, and BaseFolder without it.
	Folder, BaseFolder string
	// Touches picks the calls whose code may differ.
	Touches func(*provider.Call) bool
	// IsOwnTest picks the tests that the change adds or edits, all of whose calls are tried. It is not asked of a
	// saved recording.
	IsOwnTest func(name string) bool
	// SavesAgain is set if the saved recording is a part of the change, which thus accepts its known crashes.
	SavesAgain bool
	// InCassettes are findings that the tests' answers show, which get their verdicts from that run.
	InCassettes []*finding.Finding
}

// comparison is the work on one probe, for both sides of a change.
type comparison struct {
	*proof
	Change
	shapes *schema.Set
	// ofOwnTests has the addresses of the calls that those tests make.
	ofOwnTests map[string]bool
	// unrecorded has the addresses of the calls that got no trials, by the request that no recording has.
	unrecorded map[string][]string
}

// RunChange reports the crashes that only the changed provider has. Both sides get one recording: the probe's saved one
// if From is set, or else that of a run now. A crash is the same on both if its mutation is.
func (p Prover) RunChange(ctx context.Context, probe *config.Probe, change Change) *report.Report {
	r := &report.Report{Probes: []report.Probe{{Name: probe.Name, Kind: schema.Responses}}}
	c := &comparison{proof: &proof{Prover: p, probe: probe, report: r, isOfChange: true}, Change: change}
	c.ofOwnTests = map[string]bool{}
	c.unrecorded = map[string][]string{}
	r.Fail(probe.Name, rescue.Try(func() error { return c.compare(ctx) }))
	for _, request := range slices.Sorted(maps.Keys(c.unrecorded)) {
		const mostNamed = 3
		c.note("no recording has %s, so %s went untried; record again", request,
			phrase.Few(collect.SortedUnion(c.unrecorded[request]), mostNamed))
	}
	all := r.Findings
	r.Findings = nil
	r.Add(p.Judge.Ignores.Apply(all))
	judge.Locate(r, p.Observer.Config.Source, cmp.Or(p.Observer.Config.File, p.From))
	return r
}

func (c *comparison) note(format string, args ...any) {
	c.report.Notices = append(c.report.Notices, observe.Notices(c.probe.Name, []string{fmt.Sprintf(format, args...)})...)
}

func (c *comparison) compare(ctx context.Context) (err error) {
	if c.From == "" {
		c.runTests(ctx)
	} else {
		err = c.openSaved(ctx)
	}
	if err != nil || c.saved.Recording == nil {
		return err
	}
	c.shapes, err = c.contracts()
	if err != nil {
		return err
	}
	c.report.Probes[0].Contracts = len(c.shapes.Contracts)

	runner := c.Observer.Runner(c.probe, c.releases[0].plugins, c.saved.Recording, c.shapes)
	now, err := runner.Prove(ctx, c.isTouched)
	if unrecorded, ok := errors.AsType[trial.UnrecordedError](err); ok {
		c.unrecorded[unrecorded.Request] = []string{"every call"}
		return nil
	}
	if err != nil {
		return err
	}
	before := c.tryBase(ctx, now)
	c.report.Probes[0].Trials = now.Trials + before.Trials
	c.addCrashes(now, before)
	c.addUntried(now, before)
	if c.From != "" {
		failed := slices.DeleteFunc(now.Failed, func(e *recording.Entry) bool {
			return slices.ContainsFunc(before.Failed, func(old *recording.Entry) bool { return old.Call == e.Call })
		})
		c.report.Findings = append(c.report.Findings, runner.Failures(c.probe.Name, failed)...)
	}
	return ctx.Err()
}

func (c *comparison) isTouched(call *provider.Call) bool {
	return c.Touches(call) || c.ofOwnTests[call.Address]
}

func (c *comparison) openSaved(ctx context.Context) (err error) {
	c.saved, err = c.readSaved(c.From)
	if err != nil {
		return err
	}
	return c.addRelease(ctx, c.Folder)
}

// runTests takes a test that fails for want of a recorded answer for no error, since that may take credentials.
func (c *comparison) runTests(ctx context.Context) {
	seen := c.Observer.Run(ctx, c.probe, c.Observer.Known(c.probe))
	for _, test := range seen.Tests {
		for _, calls := range test.Calls {
			c.ofOwnTests[calls.Resource+"."+test.Name] = c.IsOwnTest(test.Name)
		}
	}
	lacksAnswer := map[string]bool{}
	for _, u := range seen.Unrecorded {
		if u.FailedCall {
			lacksAnswer[u.Test] = true
			c.unrecorded[u.Request] = append(c.unrecorded[u.Request], "the rest of "+u.Test)
		}
	}
	seen.Errors = slices.DeleteFunc(seen.Errors, func(err error) bool {
		subject := finding.SubjectOf(err)
		switch {
		case errors.Is(err, observe.ErrNoCalls):
			c.note("the tests that the change touches make no call of the provider")
			return true
		case errors.As(err, new(observe.FewBaselinesError)):
			return len(seen.Unrecorded) > 0
		}
		return subject.Kind == finding.TestSubject && lacksAnswer[subject.Name]
	})
	c.report.Add(seen.Report(c.probe.Name))
	c.report.Probes[0].Tests = seen.Tests
	if recorded := seen.Recorded; recorded != nil {
		unexplained, err := recorded.Settle(ctx, c.InCassettes)
		c.report.Fail(c.probe.Name, err)
		c.saved.Recording = recorded.Recording
		c.releases = []release{c.releaseOf(recorded.Providers())}
		c.report.Findings = recorded.Failures(c.probe.Name, unexplained)
	}
}

// tryBase repeats only the kinds of call that did not go well.
func (c *comparison) tryBase(ctx context.Context, now trial.Proof) trial.Proof {
	type kind struct {
		resource  string
		operation finding.Operation
	}
	kindOf := func(call *provider.Call) kind { return kind{call.Label(), call.Operation.Kind()} }
	wanted := map[kind]bool{}
	for _, result := range now.Results {
		if result.Crashes() {
			wanted[kind{result.Resource, result.Operation}] = true
		}
	}
	for _, entry := range now.Failed {
		wanted[kindOf(entry.Call)] = true
	}
	for _, untried := range now.Untried {
		wanted[kindOf(untried.Call)] = true
	}
	if len(wanted) == 0 {
		return trial.Proof{}
	}

	var before trial.Proof
	err := c.addRelease(ctx, c.BaseFolder)
	if err == nil {
		runner := c.Observer.Runner(c.probe, c.releases[1].plugins, c.saved.Recording, c.shapes)
		before, err = runner.Prove(ctx, func(call *provider.Call) bool {
			return wanted[kindOf(call)] && c.isTouched(call)
		})
	}
	if err != nil {
		c.note("the base could not be tried: %v", err)
	}
	return before
}

func (c *comparison) addCrashes(now, before trial.Proof) {
	onBase := map[mutate.Mutation]trial.Result{}
	for _, result := range before.Results {
		onBase[result.Mutation] = result
	}
	for _, result := range now.Results {
		old, wasTried := onBase[result.Mutation]
		hasVerdict := wasTried && old.Impact != finding.Unknown
		isAccepted := slices.Contains(c.saved.Crashes, result.Mutation) && (c.SavesAgain || !hasVerdict)
		if !result.Crashes() || wasTried && old.Crashes() || isAccepted {
			continue
		}
		f := c.findingOf(result, evidence{recorded: c.shapes, shapes: []*schema.Set{c.shapes}})
		// Without the base's verdict, a crash is surely new only in a new test, or if the recording would have listed it.
		isOwn := slices.ContainsFunc(result.Addresses, func(address string) bool { return c.ofOwnTests[address] })
		if !hasVerdict && !isOwn && !slices.Contains(c.saved.Tried, result.Event) {
			f.Severity = finding.Warning
			f.Advice = "The base could not be tried on this answer, so it may crash too"
		}
		c.report.Findings = append(c.report.Findings, f)
	}
}

// addUntried fails on a call of a saved recording that only the change keeps from replaying.
func (c *comparison) addUntried(now, before trial.Proof) {
	for _, untried := range now.Untried {
		isOld := slices.ContainsFunc(before.Untried, func(old trial.Untried) bool { return old.Call == untried.Call })
		message := fmt.Sprintf("%s could not be tried: the provider %s", untried.Call.Address, untried.Why)
		switch {
		case untried.Unrecorded != "":
			c.unrecorded[untried.Unrecorded] = append(c.unrecorded[untried.Unrecorded], untried.Call.Address)
		case untried.HasAged && isOld:
			c.note("%s", message+agedAdvice)
		case isOld || c.From == "":
			c.note("%s", message)
		default:
			c.report.Fail(c.probe.Name, errors.New(message+"; mend that, or save the recording again"))
		}
	}
}
