package diff

import (
	"cmp"

	"github.com/drift/drift/internal/schema"
)

// Comparison is every change between two sets.
type Comparison struct {
	Changes []Change
	// Compared counts the contracts that both sides had something to say about.
	Compared int
	// Notes say what was left out because one side cannot show it.
	Notes []string
}

// Comparable reports whether Compare can take sets of these kinds.
func Comparable(before, after schema.Kind) bool {
	return before == after || before == schema.OpenAPI && after == schema.Responses
}

// Compare lists the changes from before to after. Both must be settled; it
// may turn objects of either into maps.
func Compare(before, after *schema.Set) Comparison {
	c := comparer{before: before, after: after}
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
		for _, pair := range pairContracts(before, after) {
			c.contract(pair)
		}
	}
	return c.Comparison
}

type comparer struct {
	Comparison
	before, after *schema.Set
	// current is the pair being walked.
	current pair
}

func (c *comparer) report(change Change) {
	change.Contract, change.Kind, change.AgainstSpec = c.current.id(), c.after.Kind, c.before.Kind != c.after.Kind
	change.OldContract, change.NewContract = c.current.old, c.current.new
	change.Side = cmp.Or(change.Side, sampled)
	c.Changes = append(c.Changes, change)
}

func (c *comparer) contract(p pair) {
	c.current = p
	if p.new == nil {
		c.report(Change{Aspect: unobserved, Old: p.old.Root})
		return
	}
	c.bodies(p)
	if p.old == nil || p.old.Root == nil {
		if p.new.Root != nil {
			c.report(Change{Aspect: added, New: p.new.Root})
		}
	} else if p.new.Root != nil {
		c.Compared++
		if c.before.Kind == c.after.Kind {
			schema.AlignMaps(p.old.Root, p.new.Root)
		}
		c.observed(nil, p.old.Root, p.new.Root, 0)
	}
	if p.old != nil {
		for _, aspect := range aspects(p.old.Traits, p.new.Traits) {
			c.report(Change{Aspect: aspect})
		}
	}
}

// bodies reports the responses that were not JSON: as broken where a reader
// has only ever been given JSON, and otherwise as not inspected.
func (c *comparer) bodies(p pair) {
	var broken schema.Bodies
	if p.expectsJSON {
		broken = p.new.Opaque &^ p.knownBodies &^ schema.UnrecordedBody
	}
	for body := schema.EmptyBody; body <= broken; body <<= 1 {
		if broken&body != 0 {
			c.Compared++
			c.report(Change{Aspect: brokenBody, Bodies: body, Count: p.new.Seen[body], Chances: p.responses})
		}
	}
	if rest := p.new.Opaque &^ broken; rest != 0 {
		c.report(Change{Aspect: opaqueBody, Bodies: rest})
	}
}
