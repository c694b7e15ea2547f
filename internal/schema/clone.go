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

// RemoveChild takes away the node one step below n.
func (n *Node) RemoveChild(step Step) {
	if step.Kind == FieldStep {
		delete(n.Fields, step.Key)
	} else {
		n.SetChild(step, nil)
	}
}
