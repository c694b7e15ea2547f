package diff

import (
	"github.com/drift/drift/internal/route"
	"github.com/drift/drift/internal/schema"
)

// Accept returns the baseline in which observed is no change, and which still
// knows all that observed says nothing about. It uses up both sets. A declared
// set is complete in itself.
func Accept(known, observed *schema.Set) *schema.Set {
	if known.Kind != observed.Kind || observed.Kind.Declared() {
		return observed
	}
	byID := map[schema.ID]*schema.Contract{}
	for _, old := range known.Contracts {
		byID[anonymous(old.ID)] = old
	}
	for _, current := range observed.Sorted() {
		if old := byID[anonymous(current.ID)]; old != nil && known.Contracts[old.ID] == old {
			delete(known.Contracts, old.ID)
			schema.AlignMaps(old.Root, current.Root)
			root := schema.Accept(old.Root, current.Root)
			old.Root, current.Root = nil, nil
			current.Merge(old)
			current.Root = root
		}
		known.Contracts[current.ID] = current
	}
	// The counts describe only part of what is now known.
	for _, c := range known.Contracts {
		c.Root.Walk(func(_ schema.Path, n *schema.Node) { n.Seen = nil })
	}
	return known
}

// anonymous drops the names of an identity's URL parameters.
func anonymous(id schema.ID) schema.ID {
	if id.IsEndpoint() {
		id.Route = route.Key(id.Route)
	}
	return id
}
