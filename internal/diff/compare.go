package diff

import (
	"cmp"

	"github.com/drift/drift/internal/diff/pairing"
	"github.com/drift/drift/internal/schema"
)

// Comparison is every difference between two sets, and what could not be compared.
type Comparison struct {
	Differences []Difference
	// Latent are the differences that are harmless unless the provider's source says otherwise.
	Latent []Difference
	// Compared counts the contracts that both sides had something to say about.
	Compared int
	// Missed lists the old answers of success that the new side did not show in a form that could be compared.
	Missed []schema.ID
	// Unsaved lists the known answers whose bodies the new side's recording left out.
	Unsaved []schema.ID
	// Unread lists the contracts of a model that a snapshot holds without their content.
	Unread []schema.ID
	// Notes say what was left out because one side cannot show it.
	Notes []string
}

// Comparable reports whether Compare can take sets of these kinds.
func Comparable(before, after schema.Kind) bool {
	return before == after || before.IsModel() && after == schema.Responses
}

// Compare lists the differences from before to after. It changes both sets so
// that they read each place alike, as when only one took an object for a map.
func Compare(before, after *schema.Set) Comparison {
	c := comparer{sets: sets{before: before, after: after, envelopes: envelopes{}}}
	switch {
	case before.Kind != after.Kind:
		c.conformance()
	case before.Kind.Declared():
		c.declaredSets()
	case before.Kind == schema.State:
		for _, p := range pairing.Stored(before.Contracts, after.Contracts) {
			c.contract(answers{Pair: p})
		}
	default:
		c.responses()
	}
	c.Differences = withoutExplainedHabits(classify(c.sets, matchRules(c.found)))
	for i := range c.Differences {
		c.Differences[i].Serial = i + 1
	}
	c.Latent = matchRules(c.latent)
	c.noteUncompared()
	return c.Comparison
}

// sets are the two sides of a comparison.
type sets struct {
	before, after *schema.Set
	envelopes     envelopes
}

// comparer collects what the walks find.
type comparer struct {
	Comparison
	sets
	// found and latent have no rules yet.
	found, latent []Difference
	// current is the pair being walked.
	current pairing.Pair
}

// report completes a difference with what the current pair of contracts says, and keeps it.
func (c *comparer) report(d Difference) {
	d.sets = c.sets
	d.Kind = c.after.Kind
	d.Side = cmp.Or(d.Side, Sampled)
	d.Contract = c.current.ID()
	d.OldContract = c.current.Old
	d.NewContract = c.current.New
	if d.Fact != Body && d.OldContract != nil {
		d.Precedents = []*schema.Contract{d.OldContract}
	}
	if d.Kind.IsModel() {
		d.Model = c.before
		// A GraphQL server refuses a whole query for one field that it does not have.
		d.Sent = d.Side == Input || d.Kind == schema.GraphQL && d.IsRemoval()
	}
	if d.Fact == Span {
		c.latent = append(c.latent, d)
	} else {
		c.found = append(c.found, d)
	}
}
