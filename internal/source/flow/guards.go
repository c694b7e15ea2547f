package flow

import (
	"encoding/binary"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

// guardKind is a set of things that have been checked of a part.
type guardKind uint16

const (
	// nonNil is neither null nor absent, and present is there though perhaps null.
	nonNil guardKind = 1 << iota
	present
	// typed is a dynamic value whose type has been tested.
	typed
	nonEmpty

	// selected is an object of which some field has been found to be one word, as in `if rule.Kind == "chain"`.
	selected
	everyGuard = nonNil | present | typed | nonEmpty
)

// The upper byte of a guardKind holds the JSON types for which a dynamic value has failed a test.
const ruledOutShift = 8

func rulingOut(tested schema.Types) guardKind { return guardKind(tested) << ruledOutShift }

func (k guardKind) ruledOut() schema.Types { return schema.Types(k >> ruledOutShift) }

// keepsOut holds the changes that do not get past each guard.
var keepsOut = []struct {
	guardKind
	finding.Event
}{
	{nonNil, gone | finding.OtherMedia},
	{present, finding.Absent},
	{typed, finding.Retyped},
	{nonEmpty, gone | emptied},
}

type guard struct {
	place *Place
	kinds guardKind
}

// guardSet is an interned set of guards, sorted by place, so that atoms stay comparable.
type guardSet struct{ guards []guard }

func (k *guardSet) of(place *Place) guardKind {
	if k != nil {
		for _, g := range k.guards {
			if g.place == place {
				return g.kinds
			}
		}
	}
	return 0
}

func (k *guardSet) has(place *Place, kinds guardKind) bool { return k.of(place)&kinds == kinds }

// learning is one guard that is added to a set.
type learning struct {
	from *guardSet
	add  guard
}

// guardSets makes each guardSet once.
type guardSets struct {
	interned map[string]*guardSet
	learned  map[learning]*guardSet
}

// learn returns k with one more guard. If k is full it stays as it is, which can only add a hazard.
func (s *guardSets) learn(k *guardSet, g guard) *guardSet {
	if k.has(g.place, g.kinds) || k != nil && len(k.guards) >= maxGuards {
		return k
	}
	step := learning{from: k, add: g}
	if s.learned[step] == nil {
		var guards []guard
		if k != nil {
			guards = slices.DeleteFunc(slices.Clone(k.guards), func(old guard) bool { return old.place == g.place })
		}
		s.learned[step] = s.intern(append(guards, guard{place: g.place, kinds: g.kinds | k.of(g.place)}))
	}
	return s.learned[step]
}

func (s *guardSets) intern(guards []guard) *guardSet {
	slices.SortFunc(guards, func(a, b guard) int { return a.place.id - b.place.id })
	var key []byte
	for _, g := range guards {
		key = binary.AppendUvarint(key, uint64(g.place.id))
		key = binary.AppendUvarint(key, uint64(g.kinds))
	}
	if s.interned[string(key)] == nil {
		s.interned[string(key)] = &guardSet{guards: guards}
	}
	return s.interned[string(key)]
}

// knowing returns a with guards on its own place.
func (s *guardSets) knowing(a atom, kinds guardKind) atom {
	a.guards = s.learn(a.guards, guard{place: a.place, kinds: kinds})
	return a
}

// filled returns a container as it is once an element has come out of it.
func (s *guardSets) filled(a atom) atom { return s.knowing(a, nonNil|nonEmpty|typed) }

// exposure returns the changes of its own place that a can still have.
func (a atom) exposure() finding.Event {
	exposed := anyChange
	checked := a.guards.of(a.place)
	switch a.kind {
	case zeroIf:
		exposed = a.when
	case sameLength:
		exposed = gone | emptied | finding.Retyped
	default:
	}
	for _, g := range keepsOut {
		if checked&g.guardKind != 0 {
			exposed &^= g.Event
		}
	}
	return exposed
}

// floor returns the length of the longest path down to a that is known not to be nil.
func (a atom) floor() int {
	for place := a.place; place != nil; place = place.Parent {
		checked := a.guards.of(place)
		switch {
		// Inside a nullable wrapper the same path can be nil again.
		case checked&(nonNil|nonEmpty) != 0 && (place == a.place || len(place.Path) < len(a.place.Path)):
			return len(place.Path)
		case checked&present != 0:
			return len(place.Path) - 1
		}
	}
	return -1
}

// isSelected reports whether a lies in an object that was chosen by a word in it.
func (a atom) isSelected() bool {
	for place := a.place; place != nil; place = place.Parent {
		if a.guards.has(place, selected) {
			return true
		}
	}
	return false
}
