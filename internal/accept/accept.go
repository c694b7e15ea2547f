package accept

import (
	"maps"
	"slices"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
)

// All returns the baseline in which observed is no change, and which still
// knows all that observed says nothing about. It uses up both sets. A declared
// set is complete in itself.
func All(known, observed *schema.Set) *schema.Set {
	if known.Kind != observed.Kind || observed.Kind.Declared() {
		return observed
	}
	diff.MatchLoneTests(known, observed)
	accepted := schema.NewSet(known.Kind)
	accepted.About = known.About
	accepted.Tests = known.Tests
	accepted.Commit = observed.Commit
	accepted.Waived = nil
	accepted.Unreadable = observed.Unreadable
	maps.Copy(accepted.Tests, observed.Tests)
	oldCalls, oldDocuments := diff.Sides(known)
	newCalls, newDocuments := diff.Sides(observed)
	for _, old := range oldDocuments {
		accepted.Add(old)
	}
	for _, p := range diff.PairCalls(oldCalls, newCalls) {
		now := diff.OutcomesOf(p.New)
		all := diff.AllOf(p.New)
		for _, old := range p.Old.Contracts() {
			if acceptStatuses(old, now, all) {
				accepted.Add(old)
			}
		}
		newDocuments = append(newDocuments, p.New.Contracts()...)
	}
	for _, current := range newDocuments {
		if old := accepted.Contracts[current.ID]; old != nil {
			infer.Accept(old, current)
		}
		accepted.Contracts[current.ID] = current
	}
	return accepted
}

// acceptStatuses takes from an old contract the questions that no longer get its status.
// It reports whether anything is left of the contract.
func acceptStatuses(old *schema.Contract, now diff.Outcomes, all []schema.Status) bool {
	replaced := func(is []schema.Status) bool {
		status := old.ID.Status
		return is != nil && !slices.Contains(is, status) && (status.Succeeded() && !diff.Succeeds(is) || diff.IsNotFound(status))
	}
	if len(old.Questions) == 0 {
		return !replaced(all)
	}
	old.Questions = slices.DeleteFunc(slices.Clone(old.Questions), func(q schema.Question) bool { return replaced(now[q]) })
	return len(old.Questions) > 0
}
