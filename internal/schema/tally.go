package schema

import (
	"math"
	"slices"
)

// MaxEnumSize is the most words that an inferred enum has. A node with more different strings holds free text.
const MaxEnumSize = 24

// Tally is the evidence behind an inferred node. It is never stored.
type Tally struct {
	Observations Observations
	// Words are the node's distinct strings, in the order in which they came, for as long as they could be an enum.
	Words []Word
	// Open is set once the strings cannot be an enum.
	Open bool
	// Varied is set once two different strings have had a format.
	Varied bool
	// Keys says whether the object is a map, once that has been decided.
	Keys Keying
	// Unfolded is set if the object was judged to be a map on evidence that a comparison may overrule.
	Unfolded *Unfolded
	// Cursor belongs to the inferrer that is adding to the tally.
	Cursor Cursor

	// formatted is the latest string that had a format.
	formatted Digest
	// distinct is how many observations there were when like ones were last added up.
	distinct int
}

// Word is one of the few strings that a node has had.
type Word struct {
	Text string
	// IsTypeName marks a word with spaces, dots or slashes. It is stored only if it turns out to name a variant.
	IsTypeName bool
}

// Keying says whether an object's keys are names that the API chose, or data.
type Keying uint8

// The keyings. Where two tallies disagree, the later one in this list wins.
const (
	Undecided Keying = iota
	KeyedByData
	KeyedByName
)

// Unfolded is an object as it was before its fields were folded into a map.
type Unfolded struct {
	Raw *Node
	// AsRecord finishes a copy of it as an object with named fields.
	AsRecord func() *Node
}

// Cursor is an inferrer's own bookkeeping on a node.
type Cursor interface {
	// ForgetPositions is called when a merge has moved the tally's observations.
	ForgetPositions()
}

// Count counts the values that satisfy keep.
func (t *Tally) Count(keep func(Observation) bool) int {
	total := 0
	for _, o := range t.Observations {
		if keep(o) {
			total += o.Count
		}
	}
	return total
}

// Of counts the values that had one of the given types.
func (t *Tally) Of(types Types) int {
	return t.Count(func(o Observation) bool { return o.Type.Has(types) })
}

// Empty counts the empty values of a type.
func (t *Tally) Empty(of Types) int {
	return t.Count(func(o Observation) bool { return o.Type == of && o.Empty })
}

// Total counts all values.
func (t *Tally) Total() int { return t.Observations.Values() }

// Present counts the parent objects that had this key.
func (t *Tally) Present() int { return t.Count(Observation.IsFirst) }

// OtherThan counts the strings with content that are not in format, and names
// the commonest format among them.
func (t *Tally) OtherThan(format Format) (count int, commonest Format) {
	var counts [math.MaxUint8 + 1]int
	for _, o := range t.Observations {
		if o.Format() != "" && !format.Covers(o.Format()) {
			counts[o.Code] += o.Count
			count += o.Count
		}
	}
	if count == 0 {
		return 0, ""
	}
	return count, FormatCode(slices.Index(counts[:], slices.Max(counts[:]))).Format()
}

// AddWord adds a word unless it is known. One word too many opens the tally.
func (t *Tally) AddWord(word Word) {
	isKnown := slices.ContainsFunc(t.Words, func(known Word) bool { return known.Text == word.Text })
	if t.Open || isKnown {
		return
	}
	if len(t.Words) >= MaxEnumSize {
		t.Open = true
		return
	}
	t.Words = append(t.Words, word)
}

// HasTypeNames reports whether any word is spelled like the name of a type, and not like a constant.
func (t *Tally) HasTypeNames() bool {
	return slices.ContainsFunc(t.Words, func(word Word) bool { return word.IsTypeName })
}

// AddFormatted notes a string that has a format.
func (t *Tally) AddFormatted(text Digest) {
	if t.formatted != 0 && t.formatted != text {
		t.Varied = true
	}
	t.formatted = text
}

// Clone returns a copy that no inferrer is adding to. t may be nil.
func (t *Tally) Clone() *Tally {
	if t == nil {
		return nil
	}
	clone := *t
	clone.Observations = slices.Clip(t.Observations)
	clone.Words = slices.Clone(t.Words)
	clone.Cursor = nil
	return &clone
}

func (t *Tally) merge(other *Tally) {
	// Without adding up like observations now and then, many samples of one request would each cost memory.
	const mostUnmerged = 4096
	t.Observations = append(t.Observations, other.Observations...)
	if len(t.Observations) > 2*t.distinct+mostUnmerged {
		t.Observations = t.Observations.merged()
		t.distinct = len(t.Observations)
	}
	if t.Cursor != nil {
		t.Cursor.ForgetPositions()
	}
	t.Unfolded = nil
	t.Keys = max(t.Keys, other.Keys)
	t.Open = t.Open || other.Open
	t.Varied = t.Varied || other.Varied
	if other.formatted != 0 {
		t.AddFormatted(other.formatted)
	}
	for _, word := range other.Words {
		t.AddWord(word)
	}
}
