package diff

import (
	"cmp"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
)

// Comparison is every change between two sets, judged.
type Comparison struct {
	Differences []Difference
	// Latent are the changes that are none unless the provider's source says so.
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

// Compare lists the changes from before to after. Both must be settled; it
// may turn objects of either into maps.
func Compare(before, after *schema.Set) Comparison {
	c := comparer{sets: sets{before, after}}
	switch {
	case before.Kind != after.Kind:
		c.conformance()
	case before.Kind.Declared():
		c.declaredSets()
	case before.Kind == schema.State:
		for _, pair := range pairByID(before.Contracts, after.Contracts) {
			c.contract(pair)
		}
	default:
		c.responses()
	}
	var changes, latent []Difference
	for _, change := range c.changes {
		if change.Aspect == newSpan {
			latent = append(latent, change)
		} else {
			changes = append(changes, change)
		}
	}
	verdicts := weigh(before, judge(changes))
	for i := range verdicts {
		verdicts[i].Serial = i + 1
	}
	c.Differences = verdicts
	c.Latent = judge(latent)
	return c.Comparison
}

func (c *comparer) responses() {
	MatchLoneTests(c.before, c.after)
	oldCalls, oldDocuments := Sides(c.before)
	newCalls, newDocuments := Sides(c.after)
	var pairs []pair
	for _, p := range PairCalls(oldCalls, newCalls) {
		c.statuses(p)
		pairs = append(pairs, pairStatuses(p)...)
	}
	pairs = append(pairs, pairDocuments(oldDocuments, newDocuments)...)
	if len(oldDocuments)+len(newDocuments) > 0 {
		pairs = pairLoners(pairs)
	}
	for _, p := range pairs {
		if p.old != nil && !p.old.ID.IsEndpoint() {
			p.successes = []*schema.Contract{p.old}
		}
		c.contract(p)
	}
}

// sets are the two sides of a comparison.
type sets struct{ before, after *schema.Set }

type comparer struct {
	Comparison
	sets
	changes []Difference
	// current is the pair being walked.
	current pair
}

func (c *comparer) report(change Difference) {
	change.Contract = c.current.id()
	change.Kind = c.after.Kind
	change.AgainstSpec = c.before.Kind != c.after.Kind
	change.OldContract = c.current.old
	change.NewContract = c.current.new
	change.Side = cmp.Or(change.Side, sampled)
	change.sets = c.sets
	if change.Kind.IsModel() {
		change.Model = c.before
		change.Sent = change.Side == input || change.Kind == schema.GraphQL && change.Aspect == removed
	}
	change.Baseline = c.current.successes
	if change.Aspect != brokenBody && c.current.old != nil {
		change.Baseline = []*schema.Contract{c.current.old}
	}
	c.changes = append(c.changes, change)
}

// noteMissed lists a known answer that the new side does not show in a form that can be compared.
func (c *comparer) noteMissed(p pair) {
	if p.old == nil || p.old.Root == nil || isBlank(p.old) {
		return
	}
	unsaved := p.new != nil && p.new.Root == nil && p.new.Opaque&schema.UnrecordedBody != 0
	absent := p.new == nil
	if unsaved || absent && c.after.LacksAnswers && !p.old.ID.Failed() {
		c.Unsaved = append(c.Unsaved, p.old.ID)
	}
	if (unsaved || absent) && !p.old.ID.Failed() && c.before.Kind == schema.Responses {
		c.Missed = append(c.Missed, p.old.ID)
	}
}

func (c *comparer) contract(p pair) {
	c.current = p
	c.noteMissed(p)
	if p.new == nil {
		c.report(Difference{Aspect: unobserved, Change: finding.Change{Old: p.old.Root}})
		return
	}
	if p.new.NoItems && p.new.Root == nil && p.new.Opaque == 0 && p.old != nil {
		c.Compared++
		c.report(Difference{Aspect: unobserved, Change: finding.Change{Old: p.old.Root}})
		return
	}
	c.bodies(p)
	if p.old == nil || p.old.Root == nil {
		if p.new.Root != nil {
			c.report(Difference{Aspect: added, Change: finding.Change{New: p.new.Root}})
		}
	} else if p.new.Root != nil && p.old.XML == p.new.XML {
		c.Compared++
		if c.before.Kind == c.after.Kind {
			infer.Align(p.old, p.new)
		}
		if !p.id().IsEndpoint() || !isBlank(p.old) || !isBlank(p.new) {
			c.observed(nil, p.old.Root, p.new.Root, nil, unions{})
		}
		c.paging(p)
	}
	if p.old != nil {
		for _, aspect := range aspects(p.old.Traits, p.new.Traits) {
			c.report(Difference{Aspect: aspect})
		}
	}
}

// bodies reports the responses that could not be decoded, or came in another codec: as broken
// where a reader has only ever been given something that it could decode, and otherwise as not inspected.
func (c *comparer) bodies(p pair) {
	var known schema.Bodies
	var expectsJSON, expectsXML bool
	for _, old := range p.successes {
		said := old.Root != nil && (!isBlank(old) || c.before.Kind.Declared())
		known = known | old.Opaque
		expectsJSON = expectsJSON || said && !old.XML
		expectsXML = expectsXML || said && old.XML
	}
	seen := p.new.Opaque
	switch {
	case p.new.XML && expectsJSON && !expectsXML:
		seen |= schema.XMLBody
	case p.new.Root != nil && !p.new.XML && expectsXML && !expectsJSON:
		seen |= schema.TextBody
	}
	var broken schema.Bodies
	if expectsJSON || expectsXML {
		broken = seen &^ known &^ schema.UnrecordedBody
	}
	for body := schema.EmptyBody; body <= broken; body <<= 1 {
		if broken&body != 0 {
			c.Compared++
			c.report(Difference{Aspect: brokenBody, Bodies: body, Chances: p.responses, WasXML: !expectsJSON})
		}
	}
	if rest := seen &^ broken; rest != 0 {
		c.report(Difference{Aspect: opaqueBody, Bodies: rest})
	}
}
