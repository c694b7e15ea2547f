package infer

import (
	"slices"

	"github.com/drift/drift/internal/schema"
)

// slot is what tells a node's observations apart.
type slot struct {
	context *schema.Context
	shape   packedShape
}

// slots finds the observation that a value belongs to. Slot i stands for the tally's observation offset+i.
// Those before offset came from a merge, and are no longer added to.
type slots struct {
	offset int
	all    []slot
	// current is the slot that was used last, and latest its index.
	current slot
	latest  int
	// index is only built once all is too long to search.
	index map[slot]int
}

// find returns the index of a slot, or -1.
func (s *slots) find(key slot) int {
	const (
		// Samples tend to repeat their order, so the slot is mostly this near to the latest.
		nearby = 3
		// Up to this length a search is quicker than a map.
		mostSearched = 16
	)
	for i := min(len(s.all)-1, s.latest+nearby); i >= max(0, s.latest-nearby); i-- {
		if s.all[i] == key {
			return i
		}
	}
	if len(s.all) <= mostSearched {
		return slices.Index(s.all, key)
	}
	if s.index == nil {
		s.index = map[slot]int{}
	}
	for i := len(s.index); i < len(s.all); i++ {
		s.index[s.all[i]] = i
	}
	if i, found := s.index[key]; found {
		return i
	}
	return -1
}

// selectSlot makes a slot the current one, and starts an observation for it if it is new.
func (c *cursor) selectSlot(key slot, interaction int32) {
	s := &c.slots
	s.current = key
	s.latest = s.find(key)
	if s.latest >= 0 {
		return
	}
	s.latest = len(s.all)
	s.all = append(s.all, key)
	s.offset = len(c.seen.Observations) - s.latest
	observation := schema.Observation{At: key.context, Shape: key.shape.unpack(), First: interaction}
	if number := key.shape.word(); number > 0 {
		observation.Word = c.seen.Words[number-1].Text
	}
	c.node.Observe(observation)
}
