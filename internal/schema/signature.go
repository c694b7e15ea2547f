package schema

// Signature is the paths of the keys near the top of a tree, by which two
// answers are judged to be of one kind of thing.
type Signature map[string]bool

// SignatureOf returns the signature of the tree at root, which may be nil.
func SignatureOf(root *Node) Signature {
	const deepest = 3 // an envelope, the thing in it, and that thing's parts
	signature := Signature{}
	var add func(n *Node, path Path)
	add = func(n *Node, path Path) {
		if n == nil || len(path) == deepest {
			return
		}
		for step, child := range n.UnsortedChildren {
			if step.Kind == FieldStep {
				signature[path.With(step).String()] = true
			}
			add(child, path.With(step))
		}
	}
	add(root, nil)
	return signature
}

// Shared counts the paths that both have.
func (s Signature) Shared(other Signature) int {
	shared := 0
	for path := range s {
		if other[path] {
			shared++
		}
	}
	return shared
}

// Alike reports whether each shares at least two thirds of its paths with the other.
func (s Signature) Alike(other Signature) bool {
	return len(s) > 0 && s.Shared(other)*3 >= max(len(s), len(other))*2
}

// Unlike reports whether neither shares even half of its paths with the other.
func (s Signature) Unlike(other Signature) bool {
	return s.Shared(other)*2 < min(len(s), len(other))
}
