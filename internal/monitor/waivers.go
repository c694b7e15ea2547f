package monitor

import (
	"fmt"
	"slices"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/estate"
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
		w.Type, w.Enum = change.New.Types, change.New.Enum
	}
	return w
}

func isWaived(waivers []schema.Waiver, rule finding.RuleID, change finding.Change) bool {
	is := waiverOf(rule, change)
	return slices.ContainsFunc(waivers, func(w schema.Waiver) bool {
		return w.Rule == is.Rule && w.Contract == is.Contract && slices.Equal(w.Path, is.Path) && is.Type&^w.Type == 0 &&
			(w.Enum == nil || !slices.ContainsFunc(is.Enum, func(word string) bool { return !slices.Contains(w.Enum, word) }))
	})
}

// withoutWaived moves to r's ignored findings the verdicts that a snapshot has waived.
func withoutWaived(r *report.Report, probe string, known *schema.Set, verdicts []diff.Verdict) []diff.Verdict {
	var waived []diff.Verdict
	verdicts = slices.DeleteFunc(verdicts, func(v diff.Verdict) bool {
		is := len(known.Waived) > 0 && isWaived(known.Waived, v.Rule.ID, v.Place())
		if is {
			waived = append(waived, v)
		}
		return is
	})
	for _, f := range diff.Group(probe, waived) {
		r.Ignored = append(r.Ignored, report.Ignored{Finding: f, Reason: waivedReason})
	}
	return verdicts
}

// needsWaiver reports whether a finding is to be accepted without a change of shape.
func (p *pending) needsWaiver(f *finding.Finding) bool {
	failed := failedIn(p.seen)
	return f.Kind == schema.GraphQL && f.Contracts[0].IsEndpoint() || slices.ContainsFunc(f.Changes, func(change finding.Change) bool {
		return change.NewContract != nil && slices.ContainsFunc(failed, func(read *estate.Read) bool { return slices.Contains(change.NewContract.Resources, read.Label()) })
	})
}

// waive adds the verdicts behind the findings to a baseline.
func (p *pending) waive(baseline *schema.Set, findings []*finding.Finding) {
	for _, v := range p.verdicts {
		behind := slices.ContainsFunc(findings, func(f *finding.Finding) bool {
			return slices.ContainsFunc(f.Changes, func(c finding.Change) bool { return c.Serial == v.Place().Serial && c.Contract == v.Contract })
		})
		if behind && !isWaived(baseline.Waived, v.Rule.ID, v.Place()) {
			baseline.Waived = append(slices.Clip(baseline.Waived), waiverOf(v.Rule.ID, v.Place()))
		}
	}
}

// stillFailing says which accepted changes the provider has not been mended for.
func stillFailing(r *report.Report) (notices []string) {
	for _, f := range r.Ignored {
		if f.Reason == waivedReason && f.Impact.Fails() {
			notice := fmt.Sprintf("probe %q: the provider still fails on an accepted change, %s", f.Probe, f.Headline)
			if len(f.Sites) > 0 {
				notice += "; it " + report.SiteLine(f.Finding, f.Sites[0])
			}
			notices = append(notices, notice)
		}
	}
	return notices
}
