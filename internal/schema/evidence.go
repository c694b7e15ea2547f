package schema

import "slices"

// Observations returns the evidence behind n. There is none if n is nil or comes from a snapshot.
func (n *Node) Observations() Observations {
	if n == nil || n.Seen == nil {
		return nil
	}
	return n.Seen.Observations
}

// Observe adds an observation to the node's tally, and what it shows to the node's facts.
func (n *Node) Observe(o Observation) {
	n.Seen.Observations = append(n.Seen.Observations, o)
	n.Types |= o.Type
	n.Format = n.Format.union(o.Format())
	n.Width = max(n.Width, o.Width)
	n.Masked = n.Masked || o.Masked
	n.EmptyString = n.EmptyString || o.Type == String && o.Empty
	n.EmptyArray = n.EmptyArray || o.Type == Array && o.Empty
}

// NodeOf returns a childless node that has only the given observations.
func NodeOf(observations Observations) *Node {
	n := &Node{Seen: &Tally{Open: true}}
	for _, o := range observations {
		n.Observe(o)
	}
	n.Types = n.Types.Normal()
	return n
}

// Keying says whether inference has decided that the object is a map. For a stored node it is Undecided.
func (n *Node) Keying() Keying {
	if n.Seen == nil {
		return Undecided
	}
	return n.Seen.Keys
}

// Words returns the node's strings, sorted, if they could all be members of an enum.
// A few samples may not prove an enum, yet still add to a known one.
func (n *Node) Words() []string {
	if n.Enum == nil && n.Seen != nil && n.Seen.HasTypeNames() {
		return nil
	}
	return n.AllWords()
}

// AllWords is Words, but also takes strings that are spelled like the names of types.
func (n *Node) AllWords() []string {
	if n.Enum != nil || n.Seen == nil || n.Seen.Open {
		return n.Enum
	}
	var words []string
	for _, word := range n.Seen.Words {
		words = append(words, word.Text)
	}
	slices.Sort(words)
	return words
}
