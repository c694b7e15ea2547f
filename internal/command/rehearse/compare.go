package rehearse

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/judge"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/project"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/phrase"
	"github.com/drift/drift/internal/support/process"
)

// comparison finds what only the plan with the new release has.
type comparison struct {
	before, after *project.Planned
	// subject is the provider, which stands for what is about no one type.
	subject schema.ID
	// env is that of the CLI, whose errors may quote a variable.
	env process.Environment

	findings []*finding.Finding
	// errs say what could not be rehearsed.
	errs []error
	// unplanned are the resources that fail with either release.
	unplanned []string
}

// callsOf prefers a resource to a deposed object of the same address.
func callsOf(planned *project.Planned) map[string]*provider.Made {
	calls := map[string]*provider.Made{}
	for _, transcript := range planned.Transcripts {
		for _, made := range transcript.Calls {
			if calls[made.Call.Address] == nil || !made.Call.IsLeaving {
				calls[made.Call.Address] = made
			}
		}
	}
	return calls
}

// engine has the words of the CLI that has planned.
func (c *comparison) engine() finding.Engine {
	return finding.EngineOf(slices.Collect(maps.Keys(callsOf(c.before))))
}

// hasNewError reports whether the new release answers with an error, where the present one does not.
func (c *comparison) hasNewError() bool {
	before := callsOf(c.before)
	for address, made := range callsOf(c.after) {
		earlier := before[address]
		hasAnswered := made.Outcome.Err != nil && !made.Outcome.Stopped()
		if hasAnswered && earlier != nil && earlier.Outcome.Err == nil {
			return true
		}
	}
	return false
}

func (c *comparison) report() *report.Report {
	before := callsOf(c.before)
	planned := 0
	for _, transcript := range c.after.Transcripts {
		planned += len(transcript.Calls)
		c.compareTranscript(before, transcript)
	}
	c.compareErrors()
	c.compareCounts()

	r := &report.Report{Findings: c.findings, Probes: []report.Probe{{Name: probeName, Contracts: planned}}}
	r.Fail(probeName, c.errs...)
	if len(c.unplanned) > 0 {
		r.Fail(probeName, fmt.Errorf("%s could not be rehearsed, since the present release fails there too; "+
			"run a %s yourself to see why", phrase.Few(c.unplanned, mostNamed), c.engine().Say("plan")))
	}
	switch {
	case c.after.Failed:
		r.Fail(probeName, errors.New(c.engine().Say("the plan with the new release did not get to its end, "+
			"so it may change more; mend its errors, and rehearse again")))
	case planned == 0 && len(c.errs) == 0:
		r.Fail(probeName, errors.New("the plan read no resource, so nothing was rehearsed; check its workspace and backend"))
	case isIncomplete(c.before) && len(c.findings) > 0:
		r.Notices = append(r.Notices, "the present release cannot plan all of this configuration, so an edit that is "+
			"not yet applied may be among the findings")
	}
	return r
}

// isIncomplete reports whether a plan leaves it open what would happen to some resource.
func isIncomplete(planned *project.Planned) bool {
	hasFailed := func(made *provider.Made) bool { return made.Outcome.Err != nil }
	return planned.Failed || slices.ContainsFunc(slices.Collect(maps.Values(callsOf(planned))), hasFailed)
}

// compareTranscript takes what the new plan asked of a provider under one configuration.
func (c *comparison) compareTranscript(before map[string]*provider.Made, after *provider.Transcript) {
	given := after.Values()
	explain := func(err error) string { return provider.Explain(err, after.Plugin.Vocabulary(), given) }
	if !after.Configured.Succeeded() {
		c.compareConfiguring(after, explain)
		return
	}
	for _, made := range after.Calls {
		c.compareCall(before[made.Call.Address], made, explain)
	}
	// A panic need not belong to a stored resource: it may be in the plan of a new one, or come only now and then.
	for _, crash := range after.Crashes {
		isOwn := func(made *provider.Made) bool { return isSamePanic(crash, made.Outcome.Crash()) }
		if !slices.ContainsFunc(after.Calls, isOwn) && !c.panickedBefore(crash) {
			c.addFailure(provider.OutcomeOf(crash), c.subject, nil, explain(crash))
		}
	}
}

// isSamePanic goes by the function, since a line moves from one release to the next.
func isSamePanic(a, b *provider.Crash) bool {
	return b != nil && slices.EqualFunc(a.Sites, b.Sites, func(x, y finding.Site) bool { return x.Function == y.Function })
}

func (c *comparison) panickedBefore(crash *provider.Crash) bool {
	return slices.ContainsFunc(c.before.Transcripts, func(t *provider.Transcript) bool {
		return slices.ContainsFunc(t.Crashes, func(earlier *provider.Crash) bool { return isSamePanic(crash, earlier) })
	})
}

// compareConfiguring takes a provider that the new plan could not configure. That is the release's doing only if the
// present plan has configured it. Nothing names a configuration, so its resources have to tell.
func (c *comparison) compareConfiguring(after *provider.Transcript, explain func(error) string) {
	var addresses []string
	for _, made := range after.Calls {
		addresses = append(addresses, made.Call.Address)
	}
	isAmongThem := func(made *provider.Made) bool { return slices.Contains(addresses, made.Call.Address) }
	failedToo := func(t *provider.Transcript) bool {
		isTheSame := len(t.Calls)+len(addresses) == 0 || slices.ContainsFunc(t.Calls, isAmongThem)
		return isTheSame && !t.Configured.Succeeded()
	}
	name := after.Plugin.Description().Name()
	said := explain(after.Configured.Err)
	if slices.ContainsFunc(c.before.Transcripts, failedToo) {
		c.errs = append(c.errs, fmt.Errorf("the provider %s could not be configured in either plan, so its resources "+
			"were not rehearsed; check its credentials: %s", name, said))
		return
	}
	c.addFailure(after.Configured, schema.ProviderSort.Of(name), addresses, "it cannot be configured: "+said)
}

// compareCall takes nil for a resource that the first plan did not get to.
func (c *comparison) compareCall(before, after *provider.Made, explain func(error) string) {
	before = cmp.Or(before, &provider.Made{})
	call := after.Call
	isNewPanic := after.Outcome.HasCrashed() && !before.Outcome.HasCrashed()
	switch {
	case after.Outcome.Err != nil && before.Outcome.Err != nil && !isNewPanic:
		c.unplanned = append(c.unplanned, call.Address)
	case after.Outcome.Err != nil:
		c.addFailure(after.Outcome, call.TypeID(), []string{call.Address}, explain(after.Outcome.Err))
	case after.Outcome.Status == provider.Gone && before.Outcome.Status != provider.Gone:
		verdict := finding.Verdict{Impact: finding.Vanishes, Proven: true, Addresses: []string{call.Address}}
		c.add(rules.UpgradeReplaces, call.TypeID(), "the new release no longer finds it", verdict)
	case refusalIn(after) != nil && refusalIn(before) == nil:
		refused := provider.OutcomeOf(refusalIn(after))
		c.addFailure(refused, call.TypeID(), []string{call.Address}, explain(refused.Err))
	default:
		c.comparePlans(before, after)
	}
}

// refusalIn returns the error that a provider gave for a resource which was planned all the same, or nil.
func refusalIn(made *provider.Made) error {
	for _, d := range made.Outcome.Diagnostics {
		if !d.IsWarning {
			return d
		}
	}
	return nil
}

func (c *comparison) addFailure(outcome provider.Outcome, of schema.ID, addresses []string, said string) {
	verdict := finding.Verdict{Impact: outcome.Impact(), Proven: true, Addresses: addresses, Said: said}
	if outcome.HasCrashed() {
		verdict.Sites = outcome.Crash().Sites
	}
	c.add(ruleOfFailure(outcome), of, said, verdict)
}

func ruleOfFailure(outcome provider.Outcome) finding.RuleID {
	switch {
	case outcome.HasCrashed():
		return rules.UpgradePanicked
	case outcome.Stopped():
		return rules.UpgradeDisconnected
	}
	return rules.UpgradeFailed
}

// comparePlans goes by the CLI for what happens to a resource, and by the provider for the attributes.
func (c *comparison) comparePlans(before, after *provider.Made) {
	address := after.Call.Address
	was := c.before.Changes[address].Action
	is := c.after.Changes[address].Action
	none := &provider.Plan{}
	added := cmp.Or(after.Outcome.Plan, none).Without(*cmp.Or(before.Outcome.Plan, none))
	verdict := finding.Verdict{Proven: true, Addresses: []string{address}}
	switch {
	case was == project.Replace || c.after.Changes[address].IsRequested() || after.Call.IsLeaving:
	case is == project.Replace:
		verdict.Impact = finding.Replace
		verdict.Attributes = added.Forcing
		c.add(rules.UpgradeReplaces, after.Call.TypeID(), "the new release replaces it"+over(added.Forcing), verdict)
	case is == project.Update && (was != project.Update || !added.IsEmpty()):
		verdict.Impact = finding.Diff
		verdict.Attributes = added.Updated
		c.add(rules.UpgradeUpdates, after.Call.TypeID(), "the new release updates it"+over(added.Updated), verdict)
	}
}

func over(attributes []string) string {
	if len(attributes) == 0 {
		return ""
	}
	return " over " + strings.Join(attributes, ", ")
}

// compareErrors makes findings of the CLI's own new errors.
func (c *comparison) compareErrors() {
	given := c.env.UserValues()
	for _, transcript := range slices.Concat(c.before.Transcripts, c.after.Transcripts) {
		given = append(given, transcript.Values()...)
	}
	calls := callsOf(c.after)
	for _, d := range slices.SortedFunc(slices.Values(c.after.Errors), inFileOrder) {
		if made := calls[d.Address]; made != nil && made.Outcome.Err != nil {
			continue // the call's own outcome says more
		}
		said := d.Said(given)
		if slices.ContainsFunc(c.before.Errors, d.IsLike) {
			c.errs = append(c.errs, errors.New("the plan fails with either release"+d.Where()+": "+said))
			continue
		}
		verdict := finding.Verdict{Impact: finding.ReadError, Proven: true, Said: said}
		address := cmp.Or(d.Address, d.Block)
		if address != "" {
			verdict.Addresses = []string{address}
		}
		f := c.add(rules.UpgradeFailed, c.subject, said, verdict)
		if d.File != "" {
			block := cmp.Or(provider.ResourceOf(address), "this block")
			at := finding.Location{
				File: judge.InRepository(d.File), Line: d.Line, Address: block, Note: "The error is in " + block + ".",
			}
			f.Locations = collect.Distinct(append(f.Locations, at))
		}
	}
}

// inFileOrder is the same in every run, which the CLI's order is not.
func inFileOrder(a, b project.Diagnostic) int {
	return cmp.Or(strings.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), strings.Compare(a.Address, b.Address))
}

// compareCounts finds the resources that only the new plan destroys or adds. That happens where a count or for_each
// takes a value that the new release reads otherwise.
func (c *comparison) compareCounts() {
	if isIncomplete(c.before) {
		return // they cannot be told from the user's own edits
	}
	calls := callsOf(c.after)
	newly := map[project.Action][]string{}
	for _, address := range slices.Sorted(maps.Keys(c.after.Changes)) {
		action := c.after.Changes[address].Action
		hasVanished := calls[address] != nil && calls[address].Outcome.Status == provider.Gone
		if action != c.before.Changes[address].Action && !hasVanished {
			newly[action] = append(newly[action], address)
		}
	}
	c.addCount(rules.UpgradeReplaces, "destroys", newly[project.Delete])
	c.addCount(rules.UpgradeUpdates, "adds", newly[project.Create])
}

func (c *comparison) addCount(rule finding.RuleID, does string, addresses []string) {
	if len(addresses) == 0 {
		return
	}
	headline := "after the upgrade, the next plan " + does + " " + phrase.Few(addresses, mostNamed)
	f := c.add(rule, c.subject, headline, finding.Verdict{Addresses: addresses})
	f.After = does
	f.Advice = "Look at what their count or for_each takes from this provider"
}

// add makes one finding of all that have the same headline and line, whatever their type.
func (c *comparison) add(rule finding.RuleID, of schema.ID, headline string, verdict finding.Verdict) *finding.Finding {
	identity := []string{headline}
	for _, site := range verdict.Sites {
		identity = append(identity, fmt.Sprint(site.File, ":", site.Line))
	}
	f := rules.LookUp(rule).NewFinding(probeName, identity...)
	if i := slices.IndexFunc(c.findings, func(other *finding.Finding) bool { return other.ID == f.ID }); i >= 0 {
		f = c.findings[i]
	} else {
		c.findings = append(c.findings, f)
	}
	f.Kind = schema.State
	f.Contracts = schema.SortedIDs(append(f.Contracts, of))
	f.Before = "planned"
	f.After = string(verdict.Impact)
	f.Verdict = f.Worst(verdict)
	f.Describe(headline, finding.Rate{})
	return f
}
