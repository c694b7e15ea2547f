package diff

import (
	"maps"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
)

// Accept returns the baseline in which observed is no change, and which still
// knows all that observed says nothing about. It uses up both sets. A declared
// set is complete in itself.
func Accept(known, observed *schema.Set) *schema.Set {
	if known.Kind != observed.Kind || observed.Kind.Declared() {
		return observed
	}
	matchLoneTests(known, observed)
	accepted := schema.NewSet(known.Kind)
	accepted.About = known.About
	accepted.Tests = known.Tests
	accepted.Commit = observed.Commit
	accepted.Waived = nil
	accepted.Unreadable = observed.Unreadable
	maps.Copy(accepted.Tests, observed.Tests)
	oldCalls, oldDocuments := sides(known)
	newCalls, newDocuments := sides(observed)
	for _, old := range oldDocuments {
		accepted.Add(old)
	}
	for _, p := range pairCalls(oldCalls, newCalls) {
		now := outcomesOf(p.new)
		all := allOf(p.new)
		for _, old := range p.old.contracts() {
			if acceptStatuses(old, now, all) {
				accepted.Add(old)
			}
		}
		newDocuments = append(newDocuments, p.new.contracts()...)
	}
	for _, current := range newDocuments {
		if old := accepted.Contracts[current.ID]; old != nil {
			infer.Accept(old, current)
		}
		accepted.Contracts[current.ID] = current
	}
	return accepted
}

// matchLoneTests takes two single recordings for the same test, whatever they are called.
func matchLoneTests(before, after *schema.Set) {
	if len(before.Tests) == 1 && len(after.Tests) == 1 && !maps.Equal(before.Tests, after.Tests) {
		before.RenameTest(after)
	}
}
