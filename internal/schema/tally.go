package schema

import (
	"math/bits"
	"slices"
)

// Tally counts the values behind an inferred node. It gives findings their
// rate, and is never stored.
type Tally struct {
	// Present counts the parent objects that had this key.
	Present      int
	EmptyStrings int
	EmptyArrays  int
	EmptyObjects int

	types   [7]int
	widths  [3]int
	formats [formatCount]int
	words   []wordCount
	// open is set once the strings cannot be an enum.
	open bool
	// keys is the map decision, where the configuration or sheer size made it.
	keys keying

	cursor
}

type wordCount struct {
	word  string
	count int
}

func typeIndex(t Types) int { return bits.TrailingZeros8(uint8(t)) }

// Of counts the values that had one of the given types.
func (t *Tally) Of(types Types) int {
	total := 0
	for i, count := range t.types {
		if types&(1<<i) != 0 {
			total += count
		}
	}
	return total
}

// Total counts all values.
func (t *Tally) Total() int { return t.Of(^Types(0)) }

// WiderThan counts the integers that do not fit width.
func (t *Tally) WiderThan(width Width) int {
	total := 0
	for _, count := range t.widths[width+1:] {
		total += count
	}
	return total
}

// OtherThan counts the strings with content that are not in format, and names
// the commonest format among them.
func (t *Tally) OtherThan(format Format) (count int, commonest Format) {
	most := 0
	for id, n := range t.formats {
		if formats[id] == format {
			continue
		}
		count += n
		if n > most {
			most, commonest = n, formats[id]
		}
	}
	return count, commonest
}

func (t *Tally) clone() *Tally {
	if t == nil {
		return nil
	}
	clone := *t
	clone.words = slices.Clone(t.words)
	clone.cursor = cursor{path: t.path}
	return &clone
}

func (t *Tally) add(other *Tally) {
	t.Present += other.Present
	t.EmptyStrings += other.EmptyStrings
	t.EmptyArrays += other.EmptyArrays
	t.EmptyObjects += other.EmptyObjects
	addCounts(t.types[:], other.types[:])
	addCounts(t.widths[:], other.widths[:])
	addCounts(t.formats[:], other.formats[:])
	t.keys = max(t.keys, other.keys)
	if other.open {
		t.openEnum()
	}
	for _, w := range other.words {
		t.addWord(w.word, w.count)
	}
}

func addCounts(sum, counts []int) {
	for i, count := range counts {
		sum[i] += count
	}
}
