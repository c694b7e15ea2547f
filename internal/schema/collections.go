package schema

// Reference returns a node that only refers to a definition.
func Reference(name string) *Node {
	n := &Node{}
	n.Ref = name
	return n
}

// Innermost goes down through lists, sets and maps to what they hold, and also returns the way there.
func (n *Node) Innermost() (*Node, Path) {
	var path Path
	for n.Nesting != "single" && (n.Elem != nil || n.Values != nil) {
		step := AnyValue
		if n.Elem != nil {
			step = AnyElem
		}
		path = append(path, step)
		n = n.Child(step)
	}
	return n, path
}
