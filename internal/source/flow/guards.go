package flow

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/drift/drift/internal/finding"
)

// guardKind is a set of things that have been checked of a part.
type guardKind uint8

const (
	// nonNil is neither null nor absent, and present is there though perhaps null.
	nonNil guardKind = 1 << iota
	present
	// typed is a dynamic value whose type has been tested.
	typed
	nonEmpty
)

// keepsOut holds the changes that do not get past each guard.
var keepsOut = []struct {
	guardKind
	finding.Event
}{{nonNil, gone}, {present, finding.Absent}, {typed, finding.Retyped}, {nonEmpty, gone | emptied}}

type guard struct {
	place *Place
	kinds guardKind
}

// knowledge is an interned set of guards, sorted by place, so that atoms stay comparable.
type knowledge struct{ guards []guard }

func (k *knowledge) of(place *Place) guardKind {
	if k != nil {
		for _, g := range k.guards {
			if g.place == place {
				return g.kinds
			}
		}
	}
	return 0
}

func (k *knowledge) has(place *Place, kinds guardKind) bool { return k.of(place)&kinds == kinds }

type learning struct {
	from *knowledge
	add  guard
}

// learn forgets a guard that does not fit, which can only add a hazard.
func (s *solver) learn(k *knowledge, g guard) *knowledge {
	if k.has(g.place, g.kinds) || k != nil && len(k.guards) >= maxGuards {
		return k
	}
	step := learning{k, g}
	if s.learned[step] == nil {
		guards := []guard{{g.place, g.kinds | k.of(g.place)}}
		if k != nil {
			guards = append(guards, slices.DeleteFunc(slices.Clone(k.guards), func(old guard) bool { return old.place == g.place })...)
		}
		slices.SortFunc(guards, func(a, b guard) int { return a.place.id - b.place.id })
		var key []byte
		for _, each := range guards {
			key = append(binary.AppendUvarint(key, uint64(each.place.id)), byte(each.kinds))
		}
		s.knowledge[string(key)] = cmp.Or(s.knowledge[string(key)], &knowledge{guards})
		s.learned[step] = s.knowledge[string(key)]
	}
	return s.learned[step]
}

// knowing returns a with guards on its own place.
func (s *solver) knowing(a atom, kinds guardKind) atom {
	a.known = s.learn(a.known, guard{a.place, kinds})
	return a
}

// filled returns a container as it is once an element has come out of it.
func (s *solver) filled(a atom) atom { return s.knowing(a, nonNil|nonEmpty|typed) }

// exposure returns the changes of its own place that a can still have.
func (a atom) exposure() finding.Event {
	exposed := anyChange
	checked := a.known.of(a.place)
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
		checked := a.known.of(place)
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
