package schema

import "slices"

// Tally is the evidence behind an inferred node. It is never stored.
type Tally struct {
	Observations Observations
	// distinct is how many observations there were when like ones were last added up.
	distinct int

	words []word
	// open is set once the strings cannot be an enum.
	open bool
	// specimen is one string with a format, and varied is set once there was another.
	specimen Digest
	varied   bool
	// keys is the map decision, where the configuration or sheer size made it.
	keys keying
	// folded is the object as it was before it was judged to be a map.
	folded *foldedRecord

	cursor
}

// Observations returns the evidence behind n, which may be nil or come from a snapshot.
func (n *Node) Observations() Observations {
	if n == nil || n.Seen == nil {
		return nil
	}
	return n.Seen.Observations
}

// Count counts the values that satisfy keep.
func (t *Tally) Count(keep func(Observation) bool) int {
	total := 0
	for _, s := range t.Observations {
		if keep(s) {
			total += s.Count
		}
	}
	return total
}

// Of counts the values that had one of the given types.
func (t *Tally) Of(types Types) int {
	return t.Count(func(s Observation) bool { return s.Type.Has(types) })
}

// Empty counts the empty values of a type.
func (t *Tally) Empty(of Types) int {
	return t.Count(func(s Observation) bool { return s.Type == of && s.Empty })
}

// Total counts all values.
func (t *Tally) Total() int { return t.Observations.Values() }

// Present counts the parent objects that had this key.
func (t *Tally) Present() int { return t.Count(func(s Observation) bool { return !s.repeat }) }

// OtherThan counts the strings with content that are not in format, and names
// the commonest format among them.
func (t *Tally) OtherThan(format Format) (count int, commonest Format) {
	var counts [formatCount]int
	for _, s := range t.Observations {
		if s.Format() != "" && !format.Covers(s.Format()) {
			counts[s.format] += s.Count
			count += s.Count
		}
	}
	if count == 0 {
		return 0, ""
	}
	return count, formats[slices.Index(counts[:], slices.Max(counts[:]))]
}

func (t *Tally) clone() *Tally {
	if t == nil {
		return nil
	}
	clone := *t
	clone.Observations = slices.Clip(t.Observations)
	clone.words = slices.Clone(t.words)
	clone.cursor = cursor{path: t.path}
	return &clone
}

func (t *Tally) add(other *Tally) {
	// Many samples of one request would otherwise cost memory for each.
	const mostUnmerged = 4096
	t.Observations = append(t.Observations, other.Observations...)
	if len(t.Observations) > 2*t.distinct+mostUnmerged {
		t.Observations = t.Observations.merged()
		t.distinct = len(t.Observations)
	}
	t.slots = slots{}
	t.folded = nil
	t.keys = max(t.keys, other.keys)
	t.open = t.open || other.open
	t.varied = t.varied || other.varied
	if other.specimen != 0 {
		t.sawSpecimen(other.specimen)
	}
	for _, w := range other.words {
		t.addWord(w)
	}
}

func (t *Tally) sawSpecimen(specimen Digest) {
	t.varied = t.varied || t.specimen != 0 && t.specimen != specimen
	t.specimen = specimen
}

// saw adds a observation to the node's evidence, and what it shows to the node's facts.
func (n *Node) saw(s Observation) {
	n.Seen.Observations = append(n.Seen.Observations, s)
	n.Types |= s.Type
	n.Format = n.Format.union(s.Format())
	n.Width = max(n.Width, s.Width)
	n.Masked = n.Masked || s.Masked
	n.EmptyString = n.EmptyString || s.Type == String && s.Empty
	n.EmptyArray = n.EmptyArray || s.Type == Array && s.Empty
}

// NodeOf returns a childless node that has seen only the given observations.
func NodeOf(observations Observations) *Node {
	n := &Node{Seen: &Tally{open: true}}
	for _, s := range observations {
		n.saw(s)
	}
	n.Types = n.Types.Normal()
	return n
}
