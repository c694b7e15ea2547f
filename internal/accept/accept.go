package accept

import (
	"maps"
	"slices"

	"github.com/drift/drift/internal/diff/pairing"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
)

// All returns the baseline against which observed is no change, and which still knows all that observed
// says nothing about. It uses up both sets. A declared set is complete in itself, so it replaces the old one.
func All(known, observed *schema.Set) *schema.Set {
	if known.Kind != observed.Kind || observed.Kind.Declared() {
		return observed
	}
	pairing.LoneTests(known, observed)
	accepted := schema.NewSet(known.Kind)
	accepted.About = known.About
	accepted.Commit = observed.Commit
	accepted.Unreadable = observed.Unreadable
	accepted.Operations = map[string][]string{}
	maps.Copy(accepted.Operations, known.Operations)
	maps.Copy(accepted.Operations, observed.Operations)
	accepted.Tests = known.Tests
	maps.Copy(accepted.Tests, observed.Tests)

	oldCalls, oldFiles := pairing.Split(known)
	newCalls, fresh := pairing.Split(observed)
	for _, old := range oldFiles {
		accepted.Add(old)
	}
	for _, call := range pairing.Calls(oldCalls, newCalls) {
		for _, old := range stillAnswering(call) {
			accepted.Add(old)
		}
		fresh = append(fresh, call.New.Contracts()...)
	}
	for _, current := range fresh {
		if old := accepted.Contracts[current.ID]; old != nil {
			infer.Accept(old, current)
		}
		if known.Kind == schema.State {
			delete(accepted.Contracts, pairing.MergedID(current.ID))
		}
		accepted.Contracts[current.ID] = current
	}
	accepted.Waived = lastingWaivers(known, accepted) // the shapes now show the other changes
	accepted.Waived = append(accepted.Waived, lastingMiskeyed(known, observed)...)
	return accepted
}

// stillAnswering takes from a call's old contracts the questions that no
// longer get their status, and returns the contracts that have any left.
func stillAnswering(call pairing.CallPair) (kept []*schema.Contract) {
	now := call.New.Outcomes()
	for _, old := range call.Old.Contracts() {
		status := old.ID.Status
		isKept := !isReplaced(status, call.New.Statuses()) // if its questions are unknown
		if len(old.Questions) > 0 {
			old.Questions = slices.DeleteFunc(slices.Clone(old.Questions), func(q schema.Question) bool {
				return isReplaced(status, now[q])
			})
			isKept = len(old.Questions) > 0
		}
		if isKept {
			kept = append(kept, old)
		}
	}
	return kept
}

// isReplaced reports whether the statuses that a question now gets contradict an
// old one. An error that merely did not happen this time is not contradicted.
func isReplaced(old schema.Status, now []schema.Status) bool {
	if len(now) == 0 || slices.Contains(now, old) {
		return false
	}
	return old.IsNotFound() || old.Succeeded() && !slices.ContainsFunc(now, schema.Status.Succeeded)
}
