package schema

import (
	"maps"
	"slices"
)

// Clone returns a set that can be compared or changed apart from s. Declared trees stay
// shared, since written out they can be vast; Node.Copy is the way to change one.
func (s *Set) Clone() *Set {
	clone := *s
	clone.Definitions = maps.Clone(s.Definitions)
	clone.Tests = maps.Clone(s.Tests)
	clone.Contracts = make(map[ID]*Contract, len(s.Contracts))
	for id, c := range s.Contracts {
		own := *c
		own.Replies = slices.Clone(c.Replies)
		own.Behaviours = slices.Clip(c.Behaviours)
		if !s.Kind.Declared() {
			own.Root = c.Root.Clone()
		}
		clone.Contracts[id] = &own
	}
	return &clone
}

// Copy returns a node like n that shares its children, but can be given others.
func (n *Node) Copy() *Node {
	own := *n
	own.Fields = maps.Clone(n.Fields)
	return &own
}

// Clone returns a deep copy.
func (n *Node) Clone() *Node {
	if n == nil {
		return nil
	}
	clone := &Node{Facts: n.Facts, Enum: n.Enum, Seen: n.Seen.Clone(), support: n.support}
	for step, child := range n.UnsortedChildren {
		clone.SetChild(step, child.Clone())
	}
	return clone
}

// Clone returns a deep copy of a finished contract.
func (c *Contract) Clone() *Contract {
	return &Contract{
		ID:         c.ID,
		Traits:     c.Traits,
		Root:       c.Root.Clone(),
		Questions:  c.Questions,
		Resources:  c.Resources,
		Replies:    slices.Clone(c.Replies),
		Behaviours: slices.Clip(c.Behaviours),
	}
}
