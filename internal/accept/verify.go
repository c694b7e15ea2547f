package accept

import (
	"cmp"
	"slices"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

// identity tells a difference from one comparison to the next.
type identity struct {
	rule     finding.RuleID
	fact     diff.Fact
	contract schema.ID
	path     string
	variant  schema.Label
	bodies   schema.Bodies
}

func identityOf(d diff.Difference) identity {
	path := d.Path
	if d.Kind.Declared() {
		// An attribute stays the same one when the nesting around it is accepted.
		isWildcard := func(step schema.Step) bool { return step.Kind != schema.FieldStep }
		path = slices.DeleteFunc(slices.Clone(path), isWildcard)
	}
	return identity{
		rule:     d.Rule.ID,
		fact:     d.Fact,
		contract: d.Contract,
		path:     path.String(),
		variant:  d.Variant,
		bodies:   d.Bodies,
	}
}

func byIdentity(differences []diff.Difference) map[identity][]diff.Difference {
	index := map[identity][]diff.Difference{}
	for _, d := range differences {
		key := identityOf(d)
		index[key] = append(index[key], d)
	}
	return index
}

// expectation is what a comparison with an amended baseline should find.
type expectation struct {
	// chosen are to be gone, and remaining to be still there.
	chosen    []diff.Difference
	remaining map[identity][]diff.Difference
}

func newExpectation(all, chosen []diff.Difference) expectation {
	isChosen := map[int]bool{}
	for _, d := range chosen {
		isChosen[d.Serial] = true
	}
	rest := slices.DeleteFunc(slices.Clone(all), func(d diff.Difference) bool { return isChosen[d.Serial] })
	return expectation{chosen: chosen, remaining: byIdentity(rest)}
}

// consequences picks the differences that belong to the chosen ones, and so must be taken too.
func (e expectation) consequences(now []diff.Difference) []diff.Difference {
	return slices.DeleteFunc(slices.Clone(now), func(d diff.Difference) bool { return !e.isConsequence(d) })
}

func (e expectation) isConsequence(d diff.Difference) bool {
	if was := e.remaining[identityOf(d)]; was != nil {
		// It was harmless only while its variant or stage was new, and would now raise an alarm.
		return was[0].Classification.IsVariation() && !d.Classification.IsVariation()
	}
	if d.Contract.Sort == schema.TypeSort {
		return true // the type has lost its last use, and only for that reason is compared by itself
	}
	// A comparison reports only the first few paths to a change in a named type. This may be a further one.
	isSameChange := func(chosen diff.Difference) bool { return chosen.Home == d.Home && chosen.Rule == d.Rule }
	return d.Home.Type != "" && slices.ContainsFunc(e.chosen, isSameChange)
}

// release no longer expects these differences to remain, and returns those that were expected to.
func (e expectation) release(differences []diff.Difference) (released []finding.Change) {
	for _, d := range differences {
		key := identityOf(d)
		released = append(released, changesOf(e.remaining[key])...)
		delete(e.remaining, key)
	}
	return released
}

// verify holds the differences after an amendment against those that should be left.
func (e expectation) verify(now []diff.Difference) error {
	found := byIdentity(now)
	for _, d := range e.chosen {
		if key := identityOf(d); len(found[key]) > len(e.remaining[key]) {
			return errStays
		}
	}
	if hidden := e.hiddenFrom(found); len(hidden) > 0 {
		return EntangledError{Others: hidden}
	}
	for _, d := range now {
		if d.Severity() > finding.Info && e.remaining[identityOf(d)] == nil {
			return errUncovers
		}
	}
	return nil
}

// hiddenFrom lists what should have remained, and is gone or milder.
func (e expectation) hiddenFrom(found map[identity][]diff.Difference) (hidden []finding.Change) {
	for key, were := range e.remaining {
		are := found[key]
		isWeakened := len(are) < len(were) || are[0].Severity() < were[0].Severity()
		if isWeakened && mustRemain(were[0]) {
			hidden = append(hidden, changesOf(were)...)
		}
	}
	slices.SortFunc(hidden, func(a, b finding.Change) int { return cmp.Compare(a.Serial, b.Serial) })
	return hidden
}

// mustRemain lets a harmless difference go, since most only describe the
// same value in other words. But no new key may slip into a snapshot unasked.
func mustRemain(d diff.Difference) bool {
	isNewKey := d.IsAddition() && len(d.Path) > 0 && !d.Kind.Declared()
	return d.Rule.Severity > finding.Info || isNewKey
}

func changesOf(differences []diff.Difference) (changes []finding.Change) {
	for _, d := range differences {
		changes = append(changes, d.Change)
	}
	return changes
}
