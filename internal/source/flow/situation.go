package flow

import (
	"cmp"
	"slices"

	"golang.org/x/tools/go/ssa"
)

type factKind uint8

const (
	// checked is a guard that was passed, for every value of that part.
	checked factKind = iota
	// replaced is a guard that holds only for what is loaded from here on, as after a default was stored.
	replaced
	// succeeded is a call or assertion that gave no error or false.
	succeeded
	// looping is a list that a loop is going through.
	looping
	// otherKey is a string that a variable with several is not.
	otherKey
	// keyed is the key that a loop over a map has come to.
	keyed
)

// fact is one thing that is known at some point of a function. Facts are comparable.
type fact struct {
	kind factKind
	guard
	instance ssa.Instruction
	// only limits a guard to one kind of atom. A test of what was made from a part says nothing of the part.
	only atomKind
	// among is set where the tested value was one of several parts. The guard then holds only for a
	// value that may be each of them too, and so is taken for the same variable.
	among placeFilter

	tuple ssa.Value
	// before is what was known of a looping list when the loop began.
	before *guardSet
	key    string
}

// placeFilter is a Bloom filter of places.
type placeFilter uint64

func placesOf(v value) (set placeFilter) {
	for _, a := range v {
		if a.kind == part {
			set |= 1 << (a.place.id % 64)
		}
	}
	return set
}

// situation is what holds at some point of a function.
type situation struct {
	facts []fact
	// causes are zeroIf atoms for the parts whose being nil or empty can have led here.
	causes value
	dead   bool
}

// and returns what holds once other is known too. Its causes are the nearer ones, and so replace those of s.
func (s situation) and(other situation) situation {
	s.facts = slices.Clip(s.facts)
	for _, fact := range other.facts {
		if !slices.Contains(s.facts, fact) {
			s.facts = append(s.facts, fact)
		}
	}
	if len(other.causes) > 0 {
		s.causes = other.causes
	}
	s.dead = s.dead || other.dead
	return s
}

// or returns what holds where two ways meet.
func (s situation) or(other situation) situation {
	if s.dead {
		return other
	}
	if other.dead {
		return s
	}
	var both situation
	for i, own := range s.facts {
		if i < len(other.facts) && other.facts[i] == own {
			both.facts = append(both.facts, own)
		} else if shared, ok := own.weakestIn(other.facts); ok {
			both.facts = append(both.facts, shared)
		}
	}
	for _, cause := range slices.Concat(s.causes, other.causes) {
		// Where a test's two branches meet again, it is the cause of nothing.
		haveMet := s.passedTestOf(cause, both.facts) || other.passedTestOf(cause, both.facts)
		if !haveMet && !slices.Contains(both.causes, cause) {
			both.causes = append(both.causes, cause)
		}
	}
	return both
}

// passedTestOf reports whether s is the branch on which the part behind a cause passed its test.
// The common facts held before that test.
func (s situation) passedTestOf(cause atom, common []fact) bool {
	return len(s.causes) == 0 && slices.ContainsFunc(s.facts, func(f fact) bool {
		isPassed := f.kinds.ruledOut() == 0 && f.kinds != selected
		return isPassed && f.place == cause.place && f.instance == cause.instance && !slices.Contains(common, f)
	})
}

func (s situation) excludesKey(key string) bool {
	return key != "" && slices.Contains(s.facts, fact{kind: otherKey, key: key})
}

func (s situation) isLooping(list *Place) bool {
	return slices.ContainsFunc(s.facts, func(f fact) bool { return f.kind == looping && f.place == list })
}

// weakestIn returns what holds whether f does or all of others do.
func (f fact) weakestIn(others []fact) (shared fact, ok bool) {
	if slices.Contains(others, f) {
		return f, true
	}
	shared = f
	shared.kinds = 0
	for _, other := range others {
		guardsSamePart := f.isGuard() && other.isGuard() && other.place == f.place && other.instance == f.instance
		if !guardsSamePart || other.kinds&f.kinds == 0 {
			continue
		}
		shared.kinds |= other.kinds & f.kinds
		shared.among |= other.among
		shared.only = cmp.Or(shared.only, other.only)
		if other.kind == replaced {
			shared.kind = replaced
		}
	}
	return shared, shared.kinds != 0
}

func (f fact) isGuard() bool { return f.kind == checked || f.kind == replaced }

// readFrom says where a value is being read from. A default that was stored only shows in memory.
type readFrom uint8

const (
	inRegister readFrom = iota
	fromMemory
)

// covers reports whether a guard holds for an atom of a value with the given places.
func (f fact) covers(a atom, places placeFilter, from readFrom) bool {
	if !f.isGuard() || f.instance != a.instance || f.place.Origin != a.place.Origin {
		return false
	}
	if f.kind == replaced && from == inRegister && !a.addressed {
		// A copy that was loaded before the default was stored is as it was, unless it only holds the replaced part.
		if holdsReplaced := f.place != a.place && f.place.Within(a.place); !holdsReplaced {
			return false
		}
	}
	isOtherValue := f.only != unknown && f.only != a.kind || places&f.among != f.among
	if a.kind != zeroIf && isOtherValue {
		return false
	}
	return f.place.Within(a.place) || a.place.Within(f.place)
}
