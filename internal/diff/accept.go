package diff

import (
	"github.com/drift/drift/internal/schema"
)

// Accept returns the baseline in which observed is no change, and which still
// knows all that observed says nothing about. It uses up both sets. A declared
// set is complete in itself.
func Accept(known, observed *schema.Set) *schema.Set {
	if known.Kind != observed.Kind || observed.Kind.Declared() {
		return observed
	}
	byIdentity := map[string]*schema.Contract{}
	for _, old := range known.Contracts {
		byIdentity[identity(old.Name)] = old
	}
	for _, current := range observed.Sorted() {
		if old := byIdentity[identity(current.Name)]; old != nil && known.Contracts[old.Name] == old {
			delete(known.Contracts, old.Name)
			schema.AlignMaps(old.Root, current.Root)
			root := schema.Accept(old.Root, current.Root)
			old.Root, current.Root = nil, nil
			current.Merge(old)
			current.Root = root
		}
		known.Contracts[current.Name] = current
	}
	// The counts describe only part of what is now known.
	for _, c := range known.Contracts {
		c.Root.Walk(func(_ schema.Path, n *schema.Node) { n.Seen = nil })
	}
	return known
}

// identity is a contract's name without the names of its URL parameters.
func identity(name string) string {
	endpoint, ok := schema.ParseEndpoint(name)
	if !ok {
		return name
	}
	key := callKey(endpoint)
	key.Status = endpoint.Status
	return key.String()
}
