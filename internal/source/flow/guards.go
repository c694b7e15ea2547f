package flow

import (
	"cmp"
	"fmt"
	"slices"

	"golang.org/x/tools/go/ssa"
)

type guardKind uint8

const (
	notNil guardKind = iota
	// present is a key that is there, though perhaps null.
	present
	// typed is a dynamic value whose type has been tested.
	typed
	longEnough
	// looping is an array that a loop is going through.
	looping
)

// guard is something that has been checked of a part.
type guard struct {
	place  *Place
	kind   guardKind
	length int64
}

// knowledge is an interned set of guards, so that atoms stay comparable.
type knowledge struct{ guards []guard }

func (k *knowledge) list() []guard {
	if k == nil {
		return nil
	}
	return k.guards
}

func (k *knowledge) has(place *Place, kind guardKind, length int64) bool {
	return slices.ContainsFunc(k.list(), func(g guard) bool { return g.place == place && g.kind == kind && g.length >= length })
}

func (in *interpreter) learn(k *knowledge, g guard) *knowledge {
	const mostGuards = 48
	if k.has(g.place, g.kind, g.length) || len(k.list()) >= mostGuards {
		return k
	}
	step := learning{k, g}
	if in.learned[step] == nil {
		guards := append(slices.Clone(k.list()), g)
		slices.SortFunc(guards, func(a, b guard) int {
			return cmp.Or(a.place.id-b.place.id, int(a.kind)-int(b.kind), int(a.length-b.length))
		})
		var key []byte
		for _, each := range guards {
			key = fmt.Append(key, each.place.id, each.kind, each.length, ";")
		}
		in.knowledge[string(key)] = cmp.Or(in.knowledge[string(key)], &knowledge{guards})
		in.learned[step] = in.knowledge[string(key)]
	}
	return in.learned[step]
}

type learning struct {
	from *knowledge
	add  guard
}

// passed returns a as it is once it has been dereferenced without a panic.
func (in *interpreter) passed(a atom) atom {
	a.known = in.learn(a.known, guard{a.place, notNil, 0})
	return a
}

// floor returns the length of the longest path down to a that is known not to be nil.
func floor(a atom) int {
	for place := a.place; place != nil; place = place.Parent {
		// Inside a nullable wrapper the same path can be nil again.
		if a.known.has(place, notNil, 0) && (place == a.place || len(place.Path) < len(a.place.Path)) {
			return len(place.Path)
		}
	}
	return -1
}

// fact is a guard on one response, or the success of one call.
type fact struct {
	guard
	instance  ssa.Instruction
	succeeded ssa.Value
	// before is what was known of a looping array when the loop began.
	before *knowledge
}

// situation is what holds at some point of a function.
type situation struct {
	facts []fact
	// causes are the parts whose being nil or empty can have led here.
	causes value
	dead   bool
}

func (s situation) and(other situation) situation {
	for _, fact := range other.facts {
		if !slices.Contains(s.facts, fact) {
			s.facts = append(slices.Clip(s.facts), fact)
		}
	}
	if len(other.causes) > 0 {
		s.causes = other.causes
	}
	s.dead = s.dead || other.dead
	return s
}

func (s situation) or(other situation) situation {
	if s.dead {
		return other
	}
	if other.dead {
		return s
	}
	both := situation{facts: slices.DeleteFunc(slices.Clone(s.facts), func(f fact) bool { return !slices.Contains(other.facts, f) })}
	for _, cause := range slices.Concat(s.causes, other.causes) {
		// Where a test's two branches meet again, it is the cause of nothing.
		refutes := func(f fact) bool { return f.place == cause.place && f.instance == cause.instance }
		joined := slices.ContainsFunc(s.facts, refutes) && len(s.causes) == 0 || slices.ContainsFunc(other.facts, refutes) && len(other.causes) == 0
		if !joined && !slices.Contains(both.causes, cause) {
			both.causes = append(both.causes, cause)
		}
	}
	return both
}

// narrow writes the facts into the atoms that they concern.
func (f *frame) narrow(v value, s situation) value {
	if len(s.facts) == 0 || !slices.ContainsFunc(v, atom.tracked) {
		return v
	}
	narrowed := make(value, 0, len(v))
	for _, a := range v {
		for _, known := range s.facts {
			// A slice that a loop is still filling says nothing about the loop's array.
			filling := a.kind == sized && slices.ContainsFunc(s.facts, func(other fact) bool { return other.kind == looping && other.place == a.place })
			if a.tracked() && !filling && known.place != nil && known.kind != looping && known.instance == a.instance && (known.place.within(a.place) || a.place.within(known.place)) {
				a.known = f.learn(a.known, known.guard)
			}
		}
		if !slices.Contains(narrowed, a) {
			narrowed = append(narrowed, a)
		}
	}
	return narrowed
}

func factsOf(v value, kinds []guardKind, length int64) situation {
	var s situation
	for _, a := range v {
		if !a.tracked() || a.addressed {
			continue
		}
		for _, kind := range kinds {
			s.facts = append(s.facts, fact{guard: guard{a.place, kind, 0}, instance: a.instance})
			if kind == looping {
				s.facts[len(s.facts)-1].before = a.known
			}
		}
		if a.onEmpty || length > 0 {
			s.facts = append(s.facts, fact{guard: guard{a.place, longEnough, max(1, length)}, instance: a.instance})
		}
	}
	return s
}

func causesOf(v value, empty bool) situation {
	var s situation
	for _, a := range v {
		if (a.kind == data || a.kind == hollow) && !a.addressed && (empty || !a.known.has(a.place, notNil, 0)) {
			s.causes = append(s.causes, atom{kind: hollow, place: a.place, instance: a.instance, known: a.known, onEmpty: empty || a.onEmpty})
		}
	}
	return s
}

func nilTest(v value, isNil bool) situation {
	if isNil {
		return causesOf(v, false)
	}
	return factsOf(v, []guardKind{notNil}, 0)
}
