package monitor

import (
	"fmt"
	"slices"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
)

// A waiver stands in for a change of shape in two cases. Where a live read fails, the old shape is needed
// to take the change out again, so that the read can be finished and its other changes tried. And
// the answer to a GraphQL query has no shape in the snapshot, which holds only the schema.

const waivedReason = "accepted in its snapshot"

func waiverOf(rule finding.RuleID, change finding.Change) schema.Waiver {
	w := schema.Waiver{Rule: string(rule), Contract: change.Contract, Path: change.Path}
	if change.New != nil {
		w.Type = change.New.Types
		w.Enum = change.New.Enum
	}
	return w
}

// waives reports whether a waiver covers a change.
func waives(w schema.Waiver, rule finding.RuleID, change finding.Change) bool {
	is := waiverOf(rule, change)
	isSamePlace := w.Rule == is.Rule && w.Contract == is.Contract && slices.Equal(w.Path, is.Path)
	isNewWord := func(word string) bool { return w.Enum != nil && !slices.Contains(w.Enum, word) }
	return isSamePlace && is.Type&^w.Type == 0 && !slices.ContainsFunc(is.Enum, isNewWord)
}

// waiverFor returns the index of the waiver that covers a verdict, or -1.
func waiverFor(waivers []schema.Waiver, v diff.Difference) int {
	return slices.IndexFunc(waivers, func(w schema.Waiver) bool { return waives(w, v.Rule.ID, v.Change) })
}

// withoutWaived moves to r's ignored findings the verdicts that a snapshot has waived.
func withoutWaived(r *report.Report, probe string, known *schema.Set, verdicts []diff.Difference) []diff.Difference {
	var waived []diff.Difference
	verdicts = slices.DeleteFunc(verdicts, func(v diff.Difference) bool {
		is := waiverFor(known.Waived, v) >= 0
		if is {
			waived = append(waived, v)
		}
		return is
	})
	for _, f := range diff.Group(probe, waived) {
		r.Ignored = append(r.Ignored, report.Ignored{Finding: f, Reason: waivedReason, Accepted: true})
	}
	return verdicts
}

// needsWaiver reports whether a finding is to be accepted without a change of shape.
func (p *pending) needsWaiver(f *finding.Finding) bool {
	isQuery := f.Kind == schema.GraphQL && f.Contracts[0].IsEndpoint()
	return isQuery || slices.ContainsFunc(f.Changes, func(change finding.Change) bool {
		return len(placesBehind(p.failed, change)) > 0
	})
}

// outgrown reports whether a read fails that the waivers of an accepted finding have no mark of.
func (p *pending) outgrown(f *finding.Finding) bool {
	reach := reachOf(waiversOf(p.known.set, f)...)
	return slices.ContainsFunc(f.Changes, func(change finding.Change) bool {
		return !reach.Covers(placesBehind(p.failed, change)...)
	})
}

// waive adds the verdicts behind the findings to a baseline, with the reads that now fail.
func (p *pending) waive(baseline *schema.Set, findings []*finding.Finding) {
	baseline.Waived = slices.Clone(baseline.Waived)
	for _, v := range p.verdicts {
		isOwn := func(c finding.Change) bool { return c.Serial == v.Change.Serial && c.Contract == v.Contract }
		hasIt := func(f *finding.Finding) bool { return slices.ContainsFunc(f.Changes, isOwn) }
		if !slices.ContainsFunc(findings, hasIt) {
			continue
		}
		i := waiverFor(baseline.Waived, v)
		if i < 0 {
			i = len(baseline.Waived)
			baseline.Waived = append(baseline.Waived, waiverOf(v.Rule.ID, v.Change))
		}
		extend(&baseline.Waived[i], placesBehind(p.failed, v.Change))
	}
}

// stillFailing says which accepted changes the provider has not been mended for.
func stillFailing(r *report.Report) (notices []string) {
	for _, f := range r.Ignored {
		if f.Accepted && f.Impact.Fails() {
			notice := fmt.Sprintf("probe %q: the provider still fails on an accepted change, %s", f.Probe, f.Headline)
			if len(f.Sites) > 0 {
				notice += "; it " + report.SiteLine(f.Finding, f.Sites[0])
			}
			notices = append(notices, notice)
		}
	}
	return notices
}
