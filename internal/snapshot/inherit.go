package snapshot

import (
	"maps"
	"slices"

	"github.com/drift/drift/internal/schema"
)

// inherited is what a line need not repeat: the tests of the object around it,
// and that it looks the same in every variant.
type inherited struct {
	tests schema.Tests
	scope schema.UnionScope
}

func (i inherited) below(n *schema.Node, path schema.Path) inherited {
	if n.Types.Has(schema.Object) {
		i.tests = n.Support().Tests
	}
	i.scope = i.scope.Below(n, path.Depth())
	return i
}

// ownSupport leaves out of a node's support what it inherits.
func (i inherited) ownSupport(n *schema.Node) schema.Support {
	support := n.Support()
	switch {
	case !n.Types.Has(schema.Object) || slices.Equal(support.Tests, i.tests):
		support.Tests = nil
	case support.Tests == nil:
		support.Tests = schema.Tests{} // "none", where a missing key would mean "the same"
	}
	if maps.Equal(support.Variants, i.scope.Uniform(n)) {
		support.Variants = nil
	}
	return support
}

// restoreInherited gives a contract's nodes what their lines left out.
func restoreInherited(c *schema.Contract) {
	if c.Root != nil {
		restoreTests(c.Root, c.Tests())
		c.Root.SplitVariants()
	}
}

func restoreTests(n *schema.Node, tests schema.Tests) {
	if support := n.Support(); n.Types.Has(schema.Object) {
		if support.Tests != nil {
			tests = support.Tests.Union(nil)
		}
		support.Tests = tests
		n.SetSupport(support)
	}
	for _, child := range n.Children {
		restoreTests(child, tests)
	}
}
