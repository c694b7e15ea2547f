package rehearse

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/terraform/root"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/phrase"
)

// comparison finds what only the plan with the new release has.
type comparison struct {
	before, after *root.Planned
	upgraded      *observe.Provider

	findings []*finding.Finding
	// unplanned are the resources that fail with either release.
	unplanned []string
}

func callsOf(planned *root.Planned) map[string]*provider.Made {
	calls := map[string]*provider.Made{}
	for _, transcript := range planned.Transcripts {
		for _, made := range transcript.Calls {
			calls[made.Call.Address] = made
		}
	}
	return calls
}

// hasNewError reports whether the new release answers with an error, where the present one does not.
func (c *comparison) hasNewError() bool {
	before := callsOf(c.before)
	for address, made := range callsOf(c.after) {
		earlier := before[address]
		if made.Outcome.Status == provider.Failed && earlier != nil && earlier.Outcome.Err == nil {
			return true
		}
	}
	return false
}

func (c *comparison) report() *report.Report {
	r := &report.Report{}
	before := callsOf(c.before)
	planned := 0
	for _, transcript := range c.after.Transcripts {
		given := transcript.Values()
		for _, made := range transcript.Calls {
			c.compareCall(before[made.Call.Address], made, transcript.Plugin, given)
			planned++
		}
	}
	r.Fail(probeName, c.compareErrors()...)
	r.Findings = c.findings
	r.Probes = []report.Probe{{Name: probeName, Contracts: planned}}
	if len(c.unplanned) > 0 {
		r.Fail(probeName, fmt.Errorf("%s could not be rehearsed, since the present release fails there too; "+
			"run a plan yourself to see why", phrase.Few(c.unplanned, mostNamed)))
	}
	switch {
	case c.after.Failed:
		r.Fail(probeName, errors.New("the plan with the new release did not get to its end, so it may change more; "+
			"mend its errors, and rehearse again"))
	case c.before.Failed:
		r.Notices = append(r.Notices, "the present release cannot plan this configuration, so any edit that is not yet "+
			"applied is among the findings")
	case planned == 0:
		r.Fail(probeName, errors.New("the plan read no resource, so nothing was rehearsed; check its workspace and backend"))
	}
	return r
}

// compareCall takes nil for a resource that the first plan did not get to.
func (c *comparison) compareCall(before, after *provider.Made, plugin provider.Plugin, given []string) {
	before = cmp.Or(before, &provider.Made{})
	call := after.Call
	verdict := finding.Verdict{Impact: after.Outcome.Impact(), Proven: true, Addresses: []string{call.Address}}
	switch {
	case after.Outcome.Err != nil && before.Outcome.Status == after.Outcome.Status:
		c.unplanned = append(c.unplanned, call.Address)
	case after.Outcome.Err != nil:
		verdict.Said = provider.Explain(after.Outcome.Err, plugin.Vocabulary(), given)
		if after.Outcome.Status == provider.Panicked {
			verdict.Sites = after.Outcome.Crash().Sites
		}
		c.add(ruleOfFailure(after.Outcome), call.TypeID(), "the plan fails: "+verdict.Said, verdict)
	case after.Outcome.Status == provider.Gone && before.Outcome.Status != provider.Gone:
		c.add(rules.UpgradeReplaces, call.TypeID(), "the new release no longer finds it", verdict)
	default:
		c.comparePlans(before, after)
	}
}

func ruleOfFailure(outcome provider.Outcome) finding.RuleID {
	switch {
	case outcome.Status == provider.Panicked:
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
	case was == root.Replace || after.Call.IsLeaving:
	case is == root.Replace:
		verdict.Impact = finding.Replace
		verdict.Attributes = added.Forcing
		c.add(rules.UpgradeReplaces, after.Call.TypeID(), "the new release replaces it"+over(added.Forcing), verdict)
	case is == root.Update && (was != root.Update || !added.IsEmpty()):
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

// compareErrors makes findings of the CLI's own new errors, and returns those that both plans have.
func (c *comparison) compareErrors() (common []error) {
	var given []string
	for _, transcript := range slices.Concat(c.before.Transcripts, c.after.Transcripts) {
		given = append(given, transcript.Values()...)
	}
	calls := callsOf(c.after)
	for _, d := range c.after.Errors {
		if made := calls[d.Address]; made != nil && made.Outcome.Err != nil {
			continue // the call's own outcome says more
		}
		said := d.Said(given)
		if slices.ContainsFunc(c.before.Errors, d.IsLike) {
			common = append(common, errors.New("the plan fails with either release"+d.Where()+": "+said))
			continue
		}
		verdict := finding.Verdict{Impact: finding.ReadError, Proven: true, Said: said}
		if d.Address != "" {
			verdict.Addresses = []string{d.Address}
		}
		whole := schema.ProviderSort.Of(c.upgraded.Description().Name())
		f := c.add(rules.UpgradeFailed, whole, "the plan fails: "+said, verdict)
		if d.File != "" {
			at := finding.Location{File: filepath.ToSlash(d.File), Line: d.Line, Address: cmp.Or(d.Address, "its block")}
			f.Locations = collect.Distinct(append(f.Locations, at))
		}
	}
	return common
}

// add makes one finding of all that have the same headline, whatever their type.
func (c *comparison) add(rule finding.RuleID, of schema.ID, headline string, verdict finding.Verdict) *finding.Finding {
	f := rules.LookUp(rule).NewFinding(probeName, headline)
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
