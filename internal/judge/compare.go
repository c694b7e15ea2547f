package judge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/phrase"
)

// DiffProbe is the probe's name in the findings of `drift diff`.
const DiffProbe = "diff"

// ErrOnlyOpaque is the error of a set in which no contract has a shape.
var ErrOnlyOpaque = errors.New("no response was JSON or XML, so nothing could be inspected; " +
	"drift reads only such bodies")

// Sides are the two sets of one probe.
type Sides struct {
	Probe         string
	Before, After *schema.Set
	// Incomplete is set if an error has left something out of either.
	Incomplete bool
	// MayBeEmpty is set if the probe checks something else than shapes too, as a plan of providers with no API does.
	MayBeEmpty bool
}

// Compare returns the findings between two sets, in a report of that one probe.
func (j *Judge) Compare(sides Sides) *report.Report {
	r := &report.Report{Probes: []report.Probe{{Name: sides.Probe}}}
	before := sides.Before
	after := sides.After
	if !diff.Comparable(before.Kind, after.Kind) {
		r.Fail(sides.Probe, fmt.Errorf("the old side is %s and the new side is %s, which cannot be compared; "+
			"check the paths, or `record --reset` if the probe has changed", before.Kind.Phrase(), after.Kind.Phrase()))
		return r
	}
	if sides.Incomplete && after.Kind.Declared() {
		return r // whatever could not be read would look removed
	}
	comparison := Comparison(before, after)
	j.Focus.noteMatches(before, after)
	r.Add(j.Findings(sides.Probe, before, j.differencesToReport(comparison, sides)))
	r.Notices = append(r.Notices, comparison.Notes...)

	outcome := &r.Probes[0]
	outcome.Contracts = comparison.Compared
	outcome.Kind = after.Kind
	outcome.Uncompared = comparison.Missed
	outcome.Upgrade = upgradeOf(before.About, after.About)
	if len(comparison.Missed) > 0 && !sides.Incomplete {
		r.Notices = append(r.Notices, coverageNotice(*outcome))
	}
	focus, notices := j.Focus.bridgedTo(before, after)
	r.Notices = append(r.Notices, notices...)
	for _, f := range r.Findings {
		f.Upgrade = outcome.Upgrade
		focus.relate(f, cmp.Or(before.Provider, after.Provider))
	}

	r.Add(j.Announced(sides.Probe, before, after))
	r.Add(j.Miskeyed(sides.Probe, before, after, r.Findings))
	r.Fail(sides.Probe, j.unchecked(sides.Probe, comparison)...)
	isExplained := sides.Incomplete || len(r.Errors) > 0 || sides.MayBeEmpty && len(before.Contracts) == 0
	if comparison.Compared == 0 && !isExplained && !after.Kind.Declared() {
		r.Fail(sides.Probe, whyNothingWasCompared(before, after))
	}
	return r
}

func (j *Judge) differencesToReport(comparison diff.Comparison, sides Sides) []diff.Difference {
	differences := comparison.Differences
	// Only the source can show that a latent difference matters.
	if j.config.Source != "" && sides.After.Kind == schema.Responses {
		differences = append(differences, comparison.Latent...)
	}
	return slices.DeleteFunc(differences, func(d diff.Difference) bool {
		// An error already says what went unobserved.
		return sides.Incomplete && d.Rule.ID == rules.Unobserved || !j.Focus.includes(d.Contract)
	})
}

// Findings groups differences by their cause. Those that the snapshot has
// accepted, or that an ignore silences, are among the report's ignored.
func (j *Judge) Findings(probe string, snapshot *schema.Set, differences []diff.Difference) *report.Report {
	r := &report.Report{}
	open, waived := accept.SplitWaived(snapshot, differences)
	for _, f := range diff.Group(probe, waived) {
		r.Ignored = append(r.Ignored, acceptedFinding(f))
	}
	r.Add(j.Ignores.group(probe, open))
	return r
}

func acceptedFinding(f *finding.Finding) report.Ignored {
	return report.Ignored{Finding: f, Reason: "accepted in its snapshot", Accepted: true}
}

// mostNamed is how many contracts or files a notice names before it counts the rest.
const mostNamed = 5

func coverageNotice(p report.Probe) string {
	var names []string
	for _, id := range p.Uncompared {
		names = append(names, id.String())
	}
	notice := fmt.Sprintf("compared %d of %d known contracts, and not %s",
		p.Contracts, p.Contracts+len(names), phrase.Few(names, mostNamed))
	if p.Name == DiffProbe {
		return notice
	}
	return fmt.Sprintf("probe %q: %s", p.Name, notice)
}

// unchecked returns the errors for the known contracts that one side names, but does not hold.
func (j *Judge) unchecked(probe string, comparison diff.Comparison) []error {
	var errs []error
	fail := func(ids []schema.ID, why string) {
		var names []string
		for _, id := range ids {
			if j.Focus.includes(id) && j.Ignores.match(probe, rules.NotInspected, finding.Change{Contract: id}) == nil {
				names = append(names, id.String())
			}
		}
		if len(names) > 0 {
			errs = append(errs, fmt.Errorf("%s could not be checked, since %s", phrase.Few(names, mostNamed), why))
		}
	}
	fail(comparison.Unsaved, "the body was not saved, or not whole; record again with the responses' content "+
		"(a log with TF_LOG=JSON), or ignore the rule "+string(rules.NotInspected)+" for that contract")
	fail(comparison.Unread, "the snapshot was recorded without the files that the description refers to; "+
		"`drift record` brings it up to date")
	return errs
}

func whyNothingWasCompared(before, after *schema.Set) error {
	switch {
	case len(before.Contracts) == 0 || len(after.Contracts) == 0:
		return errors.New("one side holds no response, so nothing could be compared; check its files")
	case !before.HasTree() || !after.HasTree():
		return ErrOnlyOpaque
	}
	return errors.New("the two sides have no endpoint, resource or file in common, so nothing could be compared; " +
		"--all lists both, and `routes` can match up URLs")
}

// upgradeOf names the two commits or releases, if both are known and they differ.
func upgradeOf(before, after schema.About) string {
	switch {
	case before.Commit != "" && after.Commit != "" && before.Commit != after.Commit:
		return fmt.Sprintf("commit %.12s to %.12s", before.Commit, after.Commit)
	case before.Release != "" && after.Release != "" && before.Release != after.Release:
		return before.Release + " to " + after.Release
	}
	return ""
}
