package accept

import (
	"errors"
	"maps"
	"slices"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// mostRounds bounds how often a draft is amended for what its last amendment brought to light.
const mostRounds = 8

// Review is a comparison of which single findings can be accepted.
type Review struct {
	diff.Comparison
	known, observed *schema.Set
}

// NewReview compares two finished sets of one kind, and leaves both as they are.
func NewReview(known, observed *schema.Set) *Review {
	return &Review{Comparison: diff.Compare(known.Clone(), observed.Clone()), known: known, observed: observed}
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
	errStays    = errors.New("a snapshot cannot hold that change by itself")
	errUncovers = errors.New("the rest would then be reported as other changes than it is now")
	errEmpty    = errors.New("the snapshot would then be empty")
)

// strategy is how a draft is amended.
type strategy uint8

const (
	// asRecorded writes what `drift record` would.
	asRecorded strategy = iota
	// isolated keeps clear of other findings: a key that went stays as optional, and a shared type is copied.
	isolated
)

// Reload returns a set as the next check would get it from its snapshot.
type Reload func(*schema.Set) (*schema.Set, error)

// Accept returns the baseline against which these findings of the review are gone, and every other is still there.
func (r *Review) Accept(findings []*finding.Finding, reload Reload) (Amendment, error) {
	chosen := r.differencesOf(findings)
	amendment, err := r.attempt(chosen, asRecorded, reload)
	if err == nil {
		return amendment, nil
	}
	if amendment, isolatedErr := r.attempt(chosen, isolated, reload); isolatedErr == nil {
		return amendment, nil
	}
	return Amendment{}, err
}

// differencesOf returns the differences behind some findings. Those behind lost coverage are the missed contracts.
func (r *Review) differencesOf(findings []*finding.Finding) (chosen []diff.Difference) {
	serials := map[int]bool{}
	hasLostCoverage := false
	for _, f := range findings {
		hasLostCoverage = hasLostCoverage || f.Rule == rules.CoverageLost
		for _, change := range f.Changes {
			serials[change.Serial] = true
		}
	}
	for _, d := range r.Differences {
		switch {
		case serials[d.Serial]:
			chosen = append(chosen, d)
		case hasLostCoverage && r.isMissedContract(d):
			d.Fact = diff.Coverage
			d.Rule = rules.LookUp(rules.Unobserved)
			chosen = append(chosen, d)
		}
	}
	return chosen
}

func (r *Review) isMissedContract(d diff.Difference) bool {
	isUnseen := len(d.Path) == 0 && (d.Fact == diff.Coverage || d.Fact == diff.OpaqueBody)
	return isUnseen && d.OldContract != nil && slices.Contains(r.Missed, d.OldContract.ID)
}

// attempt amends a draft until no consequence of the chosen differences is left, and then verifies it.
func (r *Review) attempt(chosen []diff.Difference, how strategy, reload Reload) (Amendment, error) {
	result := Amendment{Baseline: r.known}
	expected := newExpectation(r.Differences, chosen)
	pending := chosen
	for range mostRounds {
		draft := r.amended(result.Baseline, pending, how)
		if len(draft.Contracts) == 0 {
			return Amendment{}, errEmpty
		}
		stored, err := reload(draft)
		if err != nil {
			return Amendment{}, err
		}
		result.Baseline = stored
		now := NewReview(stored, r.observed).Differences
		pending = expected.consequences(now)
		if len(pending) == 0 {
			return result, expected.verify(now)
		}
		result.Along = append(result.Along, expected.release(pending)...)
	}
	return Amendment{}, errStays
}

// amended returns a copy of a baseline with these differences, and no other.
func (r *Review) amended(baseline *schema.Set, differences []diff.Difference, how strategy) *schema.Set {
	draft := baseline.Clone()
	if draft.Kind.Declared() {
		amendDeclared(draft, r.observed, differences, how)
		if draft.Digests != nil {
			// Otherwise the accepted change would be noted as one that no finding shows.
			draft.Digests = maps.Clone(draft.Digests)
			draft.Digests[schema.Compared] = r.observed.Digests[schema.Compared]
		}
	} else {
		amendSampled(draft, r.observed, differences, how)
	}
	return draft
}
