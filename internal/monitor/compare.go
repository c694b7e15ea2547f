package monitor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/phrase"
)

var errOnlyOpaque = errors.New("no response was JSON or XML, so nothing could be inspected; drift reads only such bodies")

// compare adds the findings between two sets to r, and fills in its one probe.
// r may already hold the errors that left a set incomplete.
func (m *Monitor) compare(r *report.Report, before, after *schema.Set, ignores *ignores) {
	outcome := &r.Probes[0]
	name := outcome.Name
	if !diff.Comparable(before.Kind, after.Kind) {
		r.Fail(name, fmt.Errorf("the old side is %s and the new side is %s, which cannot be compared; check the paths, or `record --reset` if the probe has changed", before.Kind.Phrase(), after.Kind.Phrase()))
		return
	}
	incomplete := len(r.Errors) > 0
	if incomplete && after.Kind.Declared() {
		return // whatever could not be read would look removed
	}
	comparison := compareSets(before, after)
	if m.Config.Source != "" && after.Kind == schema.Responses {
		comparison.Differences = append(comparison.Differences, comparison.Latent...)
	}
	verdicts := slices.DeleteFunc(comparison.Differences, func(v diff.Difference) bool {
		// An error already says what went unobserved.
		return incomplete && v.Rule.ID == rules.Unobserved || !m.Focus.includes(v.Contract)
	})
	ignores.sort(r, name, withoutWaived(r, name, before, verdicts))
	r.Notices = append(r.Notices, comparison.Notes...)
	m.Focus.note(before, after)
	outcome.Contracts = comparison.Compared
	outcome.Kind = after.Kind
	outcome.Uncompared = comparison.Missed
	if len(comparison.Missed) > 0 && !incomplete {
		r.Notices = append(r.Notices, coverageOf(*outcome))
	}
	r.Fail(name, m.unchecked(name, comparison, ignores)...)
	outcome.Upgrade = upgradeOf(before.About, after.About)
	for _, found := range r.Findings {
		found.Upgrade, found.Addresses = outcome.Upgrade, m.Focus.addresses(found)
		m.Focus.locate(found, cmp.Or(before.Provider, after.Provider))
	}

	switch {
	case len(r.Errors) > 0 || comparison.Compared > 0 || after.Kind.Declared():
	case len(before.Contracts) == 0 || len(after.Contracts) == 0:
		r.Fail(name, errors.New("one side holds no response, so nothing could be compared; check its files"))
	case !before.HasTree() || !after.HasTree():
		r.Fail(name, errOnlyOpaque)
	default:
		r.Fail(name, errors.New("the two sides have no endpoint, resource or file in common, so nothing could be compared; --all lists both, and `routes` can match up URLs"))
	}
}

// unchecked returns the errors for the known contracts that one side names, but does not hold.
func (m *Monitor) unchecked(probe string, comparison diff.Comparison, ignores *ignores) (errs []error) {
	const mostNamed = 5
	fail := func(ids []schema.ID, why string) {
		var names []string
		for _, id := range ids {
			if m.Focus.includes(id) && ignores.match(probe, rules.NotInspected, finding.Change{Contract: id}) < 0 {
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
