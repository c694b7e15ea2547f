package accept

import (
	"slices"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

// A waiver accepts a change and leaves the snapshot's shape as it was. That is needed in two cases.
// Where a live read fails, a trial needs the old shape to take the change out again, so that the read can be
// finished and its other changes tried. And the answer to a GraphQL query has no shape in the snapshot,
// which holds only the schema.

func waiverOf(d diff.Difference) schema.Waiver {
	w := schema.Waiver{Rule: string(d.Rule.ID), Contract: d.Contract, Path: d.Path}
	if d.New != nil {
		w.Type = d.New.Types
		w.Enum = d.New.Enum
	}
	return w
}

// waiverFor returns the index of the waiver that covers a difference, or -1. A further type or word is not covered.
func waiverFor(waivers []schema.Waiver, d diff.Difference) int {
	needed := waiverOf(d)
	return slices.IndexFunc(waivers, func(w schema.Waiver) bool {
		isSamePlace := w.Rule == needed.Rule && w.Contract == needed.Contract && slices.Equal(w.Path, needed.Path)
		isNewWord := func(word string) bool { return w.Enum != nil && !slices.Contains(w.Enum, word) }
		return isSamePlace && needed.Type&^w.Type == 0 && !slices.ContainsFunc(needed.Enum, isNewWord)
	})
}

// SplitWaived divides differences by whether a snapshot has a waiver for them.
func SplitWaived(snapshot *schema.Set, differences []diff.Difference) (open, waived []diff.Difference) {
	for _, d := range differences {
		if len(snapshot.Waived) > 0 && waiverFor(snapshot.Waived, d) >= 0 {
			waived = append(waived, d)
		} else {
			open = append(open, d)
		}
	}
	return open, waived
}

// NeedsWaiver reports whether a finding is to be accepted without a change of shape.
func NeedsWaiver(f *finding.Finding, failed FailedReads) bool {
	isQuery := f.Kind == schema.GraphQL && f.Contracts[0].IsEndpoint()
	isNoChange := f.Announced.Deprecated || f.Miskeyed
	return isQuery || isNoChange || slices.ContainsFunc(f.Changes, func(change finding.Change) bool {
		return len(failed.placesBehind(change)) > 0
	})
}

// Waive gives a snapshot a waiver for each of the differences behind some findings, with the reads that now fail.
func Waive(snapshot *schema.Set, findings []*finding.Finding, differences []diff.Difference, failed FailedReads) {
	snapshot.Waived = slices.Clone(snapshot.Waived)
	WaiveAnnounced(snapshot, findings)
	WaiveMiskeyed(snapshot, findings)
	for _, d := range differences {
		isOwn := func(c finding.Change) bool { return c.Serial == d.Serial && c.Contract == d.Contract }
		hasIt := func(f *finding.Finding) bool { return slices.ContainsFunc(f.Changes, isOwn) }
		if !slices.ContainsFunc(findings, hasIt) {
			continue
		}
		i := waiverFor(snapshot.Waived, d)
		if i < 0 {
			i = len(snapshot.Waived)
			snapshot.Waived = append(snapshot.Waived, waiverOf(d))
		}
		extend(&snapshot.Waived[i], failed.placesBehind(d.Change))
	}
}

// waiversOf returns those that a snapshot has for a finding's changes.
func waiversOf(snapshot *schema.Set, f *finding.Finding) []schema.Waiver {
	return slices.DeleteFunc(slices.Clone(snapshot.Waived), func(w schema.Waiver) bool {
		return !slices.ContainsFunc(f.Changes, func(change finding.Change) bool {
			return w.Contract == change.Contract && slices.Equal(w.Path, change.Path) && !w.Announced.Deprecated
		})
	})
}
