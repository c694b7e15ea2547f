package accept

import (
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// A snapshot remembers which changes a plan had when it was recorded, and which of them were accepted. Each is a mark
// of the resource's address and of what the plan does to it, and holds no value.

func planMark(f *finding.Finding, address string) string {
	return string(finding.MarkOf(slices.Concat([]string{address, string(f.Impact)}, f.Attributes)...))
}

// IsOfPlan reports whether a finding is a change in the plan, and none of shape.
func IsOfPlan(f *finding.Finding) bool {
	return f.Rule == rules.PlanReplaces || f.Rule == rules.PlanUpdates || f.Rule == rules.PlanNotEmpty
}

// HasAcceptedPlan reports whether a snapshot has accepted a finding for each of its resources.
func HasAcceptedPlan(known schema.KnownPlan, f *finding.Finding) bool {
	return !slices.ContainsFunc(f.Addresses, func(address string) bool {
		return !slices.Contains(known.Accepted, planMark(f, address))
	})
}

// KnownAddresses returns those of a finding for which a snapshot's plan had the same change.
func KnownAddresses(known schema.KnownPlan, f *finding.Finding) []string {
	return slices.DeleteFunc(slices.Clone(f.Addresses), func(address string) bool {
		return !slices.Contains(known.Changes, planMark(f, address))
	})
}

func planMarks(findings []*finding.Finding) []string {
	var marks []string
	for _, f := range findings {
		for _, address := range f.Addresses {
			marks = append(marks, planMark(f, address))
		}
	}
	return collect.SortedUnion(marks)
}

// RecordPlan returns what a snapshot knows of a plan with these findings. What is no longer in it is forgotten.
func RecordPlan(known schema.KnownPlan, findings []*finding.Finding) schema.KnownPlan {
	marks := planMarks(findings)
	isGone := func(mark string) bool { return !slices.Contains(marks, mark) }
	return schema.KnownPlan{Changes: marks, Accepted: slices.DeleteFunc(slices.Clone(known.Accepted), isGone)}
}

// Plans has a snapshot accept some findings of a plan.
func Plans(snapshot *schema.Set, findings []*finding.Finding) {
	marks := planMarks(findings)
	snapshot.Plan.Changes = collect.SortedUnion(snapshot.Plan.Changes, marks)
	snapshot.Plan.Accepted = collect.SortedUnion(snapshot.Plan.Accepted, marks)
}
