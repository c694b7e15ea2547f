package accept

import (
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// This file has the edits that samples and schemas share.

// isInTree reports whether a difference is in a value, rather than in a whole answer.
func isInTree(d diff.Difference) bool {
	return d.Fact != diff.Paging && (len(d.Path) > 0 || d.Old != nil && d.New != nil)
}

// takeFact gives a node one fact of another, with what goes along with that.
func takeFact(n, from *schema.Node, fact diff.Fact) {
	fact.Copy(&n.Facts, &from.Facts)
	switch fact {
	case diff.Optional:
		n.MustSend = from.MustSend
	case diff.Format:
		support := n.Support()
		support.OneValue = from.Support().OneValue
		n.SetSupport(support)
	}
}

// takeTrait gives a contract one fact of another.
func takeTrait(c, from *schema.Contract, fact diff.Fact) {
	fact.CopyTrait(&c.Traits, &from.Traits)
	if fact == diff.BasePath {
		c.Bases = from.Bases
	}
}

// gainedTypes are those that a difference in types is about. It can be three at once, each with its own event.
func gainedTypes(d diff.Difference) schema.Types {
	switch d.Rule.Event {
	case finding.Null:
		return schema.Null
	case finding.Fraction:
		return schema.Number
	}
	return d.New.Types & d.NewKinds().WithIntegers()
}

// unionOfEnums is nil if either is, since an open set stays open.
func unionOfEnums(a, b []string) []string {
	if a == nil || b == nil {
		return nil
	}
	return collect.SortedUnion(a, b)
}
