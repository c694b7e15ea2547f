package accept

import (
	"cmp"
	"errors"
	"slices"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// Review is a comparison of which single changes can be accepted.
type Review struct {
	diff.Comparison
	known, observed *schema.Set
}

// NewReview compares two settled sets of one kind, and leaves both as they are.
func NewReview(known, observed *schema.Set) *Review {
	return &Review{diff.Compare(known.Clone(), observed.Clone()), known, observed}
}

// Amendment is a baseline that has taken in some findings.
type Amendment struct {
	Baseline *schema.Set
	// Along are the other changes that it had to take, being part of an accepted variant or stage.
	Along []finding.Change
}

// EntangledError says that accepting would also hide other changes.
type EntangledError struct{ Others []finding.Change }

func (EntangledError) Error() string { return "that would also hide other findings" }

var (
	errStays     = errors.New("a snapshot cannot hold that change by itself")
	errUncovers  = errors.New("the rest would then be reported as other changes than it is now")
	errNothingIn = errors.New("the snapshot would then be empty")
)

// manner is how an amendment is made.
type manner uint8

const (
	// plainly writes what record would.
	plainly manner = iota
	// apart keeps clear of other findings: a key that went stays as optional, and a shared type is copied.
	apart
)

// Accept returns the baseline against which these findings of the review are gone, and every other
// is still there. It proves that by comparing again, with what reread makes of the baseline once stored.
func (r *Review) Accept(findings []*finding.Finding, reread func(*schema.Set) (*schema.Set, error)) (Amendment, error) {
	chosen := r.verdictsOf(findings)
	amendment, err := r.attempt(chosen, plainly, reread)
	if err == nil {
		return amendment, nil
	}
	if amendment, failure := r.attempt(chosen, apart, reread); failure == nil {
		return amendment, nil
	}
	return Amendment{}, err
}

func (r *Review) verdictsOf(findings []*finding.Finding) []diff.Difference {
	serials := map[int]bool{}
	lostCoverage := false
	for _, f := range findings {
		lostCoverage = lostCoverage || f.Rule == rules.CoverageLost
		for _, change := range f.Changes {
			serials[change.Serial] = true
		}
	}
	var chosen []diff.Difference
	for _, v := range r.Differences {
		missed := lostCoverage && len(v.Path) == 0 && v.OldContract != nil && slices.Contains(r.Missed, v.OldContract.ID)
		switch {
		case serials[v.Serial] || missed && v.Aspect == diff.AspectUnobserved:
			chosen = append(chosen, v)
		case missed && v.Aspect == diff.AspectOpaqueBody:
			v.Aspect = diff.AspectUnobserved
			v.Rule = rules.LookUp(rules.Unobserved)
			chosen = append(chosen, v)
		}
	}
	return chosen
}

func (r *Review) attempt(chosen []diff.Difference, how manner, reread func(*schema.Set) (*schema.Set, error)) (Amendment, error) {
	const mostRounds = 8
	result := Amendment{Baseline: r.known}
	wanted := r.without(chosen)
	for next, round := chosen, 0; round < mostRounds; round++ {
		draft := result.Baseline.Clone()
		if draft.Kind.Declared() {
			amendDeclared(draft, r.observed, next, how)
		} else {
			amendObserved(draft, r.observed, next, how)
		}
		if len(draft.Contracts) == 0 {
			return result, errNothingIn
		}
		var err error
		result.Baseline, err = reread(draft)
		if err != nil {
			return result, err
		}
		now := NewReview(result.Baseline, r.observed).Differences
		next = wanted.consequences(now, chosen)
		if len(next) == 0 {
			return result, wanted.check(now, chosen)
		}
		for _, v := range next {
			for _, was := range wanted[factOf(v)] {
				result.Along = append(result.Along, was.Change)
			}
			delete(wanted, factOf(v))
		}
	}
	return result, errStays
}

// fact identifies a verdict from one baseline to the next.
type fact struct {
	rule     finding.RuleID
	aspect   diff.Aspect
	contract schema.ID
	path     string
	variant  schema.Label
	bodies   schema.Bodies
}

func factOf(v diff.Difference) fact {
	path := v.Path
	if v.Kind.Declared() {
		// An attribute stays the same one when the nesting around it is accepted.
		path = slices.DeleteFunc(slices.Clone(path), func(step schema.Step) bool { return step.Kind != schema.FieldStep })
	}
	return fact{v.Rule.ID, v.Aspect, v.Contract, path.String(), v.Variant, v.Bodies}
}

type facts map[fact][]diff.Difference

func factsOf(verdicts []diff.Difference) facts {
	all := facts{}
	for _, v := range verdicts {
		all[factOf(v)] = append(all[factOf(v)], v)
	}
	return all
}

func (r *Review) without(chosen []diff.Difference) facts {
	serials := map[int]bool{}
	for _, v := range chosen {
		serials[v.Serial] = true
	}
	return factsOf(slices.DeleteFunc(slices.Clone(r.Differences), func(v diff.Difference) bool { return serials[v.Serial] }))
}

// consequences picks the verdicts that belong to the chosen ones: further ways to the same change of a named
// type, and what was excused only because its variant or stage was new, which would now raise an alarm.
func (wanted facts) consequences(now, chosen []diff.Difference) []diff.Difference {
	return slices.DeleteFunc(slices.Clone(now), func(v diff.Difference) bool {
		if was := wanted[factOf(v)]; was != nil {
			return !was[0].Classification.IsVariation() || v.Classification.IsVariation()
		}
		if v.Contract.Sort == schema.TypeSort {
			return false // the type has lost its last use, and only for that reason is compared by itself
		}
		return v.Home.Owner == "" || !slices.ContainsFunc(chosen, func(c diff.Difference) bool { return c.Home == v.Home && c.Rule == v.Rule })
	})
}

// check holds the verdicts after an amendment against those that should be left. A harmless
// one may come or go, since most only describe the same value, but no new key may slip in.
func (wanted facts) check(now, chosen []diff.Difference) error {
	found := factsOf(now)
	if slices.ContainsFunc(chosen, func(v diff.Difference) bool { return len(found[factOf(v)]) > len(wanted[factOf(v)]) }) {
		return errStays
	}
	var hidden []finding.Change
	for key, verdicts := range wanted {
		was := verdicts[0]
		is := found[key]
		counts := was.Rule.Severity > finding.Info || was.Aspect == diff.AspectAdded && len(was.Path) > 0 && !was.Kind.Declared()
		if counts && (len(is) < len(verdicts) || is[0].Severity() < was.Severity()) {
			for _, v := range verdicts {
				hidden = append(hidden, v.Change)
			}
		}
	}
	if len(hidden) > 0 {
		slices.SortFunc(hidden, func(a, b finding.Change) int { return cmp.Compare(a.Serial, b.Serial) })
		return EntangledError{hidden}
	}
	if slices.ContainsFunc(now, func(v diff.Difference) bool { return v.Severity() > finding.Info && wanted[factOf(v)] == nil }) {
		return errUncovers
	}
	return nil
}

// takeTrait gives a contract the one trait of another that an aspect names.
func takeTrait(c, from *schema.Contract, aspect diff.Aspect) {
	switch aspect {
	case diff.AspectDeprecated:
		c.Deprecated = from.Deprecated
	case diff.AspectSize:
		c.SizeOver = from.SizeOver
	case diff.AspectVersion:
		c.Version = from.Version
	case diff.AspectStorage:
		c.Storage = from.Storage
	case diff.AspectScope:
		c.Scope = from.Scope
	case diff.AspectIdentifier:
		c.Identifier = from.Identifier
	case diff.AspectMoved:
		c.Bases = from.Bases
	}
}

func unionOf(a, b []string) []string {
	if a == nil || b == nil {
		return nil // an open set stays open
	}
	return collect.SortedUnion(a, b)
}
