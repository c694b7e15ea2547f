package schema

// mostUnfolded bounds the tree of one contract, since recursive types have no end.
const mostUnfolded = 5000

// Allows returns a declared node as samples would show it, if an API sent all that its model allows.
// Its children are still the model's. It has no type where the model says nothing.
func (s *Set) Allows(use *Node) *Node {
	if use == nil {
		return nil
	}
	n := *s.Resolve(use)
	switch {
	case n.Types.IsAny() && n.Named != "":
		n.Types &= Null // only a GraphQL scalar says this much
	case n.Types.IsAny():
		n.Types = 0
	case s.Kind == Smithy && n.Optional && !n.Computed:
		n.Types |= Null // its protocols take null for absent
	}
	n.Optional = n.Optional && !n.Computed
	n.EmptyArray = n.Types.Kinds() == Array && n.MinItems == 0
	return &n
}

// Unfold returns what a model allows of root as a tree without references. It goes
// breadth first, and the nodes at which it stops have no type.
func (s *Set) Unfold(root *Node) *Node {
	queue := []*Node{s.Allows(root)}
	for i := 0; i < len(queue); i++ {
		n := queue[i]
		declared := *n
		n.Fields = nil
		n.Values = nil
		n.Elem = nil
		// Past the bound no more objects are opened, and past twice that no lists or maps either.
		isTooLarge := len(queue) > mostUnfolded && len(declared.Fields) > 0 || len(queue) > 2*mostUnfolded
		if isTooLarge {
			n.Types = 0
			continue
		}
		for step, child := range declared.Children {
			child = s.Allows(child)
			n.SetChild(step, child)
			queue = append(queue, child)
		}
	}
	return queue[0]
}
