package flow

import (
	"cmp"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/finding"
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
	among placeSet

	tuple ssa.Value
	// before is what was known of a looping list when the loop began.
	before *knowledge
	key    string
}

// placeSet is a Bloom filter of places.
type placeSet uint64

func placesOf(v value) (set placeSet) {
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
		refutes := func(f fact) bool {
			return f.place == cause.place && f.instance == cause.instance && !slices.Contains(both.facts, f)
		}
		joined := slices.ContainsFunc(s.facts, refutes) && len(s.causes) == 0 || slices.ContainsFunc(other.facts, refutes) && len(other.causes) == 0
		if !joined && !slices.Contains(both.causes, cause) {
			both.causes = append(both.causes, cause)
		}
	}
	return both
}

// weakestIn returns what holds whether f does or all of others do.
func (f fact) weakestIn(others []fact) (shared fact, ok bool) {
	if slices.Contains(others, f) {
		return f, true
	}
	shared, shared.kinds = f, 0
	for _, other := range others {
		if f.isGuard() && other.isGuard() && other.place == f.place && other.instance == f.instance && other.kinds&f.kinds != 0 {
			shared.kinds, shared.among, shared.only = shared.kinds|other.kinds&f.kinds, shared.among|other.among, cmp.Or(shared.only, other.only)
			if other.kind == replaced {
				shared.kind = replaced
			}
		}
	}
	return shared, shared.kinds != 0
}

func (f fact) isGuard() bool { return f.kind == checked || f.kind == replaced }

// covers reports whether a guard holds for an atom of a value with the given places.
func (f fact) covers(a atom, places placeSet, loading bool) bool {
	switch {
	case !f.isGuard() || f.instance != a.instance || f.place.Origin != a.place.Origin:
		return false
	case f.kind == replaced && !loading && !a.addressed && (f.place == a.place || !f.place.Within(a.place)):
		return false
	case a.kind != zeroIf && (f.only != unknown && f.only != a.kind || places&f.among != f.among):
		return false
	}
	return f.place.Within(a.place) || a.place.Within(f.place)
}

// narrow writes the facts into the atoms that they concern. loading says that v is being read from memory now.
func (f *frame) narrow(v value, s situation, loading bool) value {
	if len(s.facts) == 0 || !v.anyTracked() && !v.has(text) {
		return v
	}
	f.spend(len(v) * len(s.facts) / atomsPerStep)
	narrowed := make(value, 0, len(v))
	places := placesOf(v)
	for _, a := range v {
		excluded := false
		// A slice that a loop is still filling says nothing about the loop's list.
		filling := a.kind == sameLength && slices.ContainsFunc(s.facts, func(known fact) bool { return known.kind == looping && known.place == a.place })
		for i := range s.facts {
			known := &s.facts[i]
			excluded = excluded || known.kind == otherKey && known.key == a.text && len(v) > 1
			if known.kind == keyed && a.kind == part && a.place == known.place {
				a = f.underKey(a, known.key)
			}
			if a.tracked() && !filling && known.covers(a, places, loading) {
				a.known = f.learn(a.known, known.guard)
			}
		}
		if !excluded && !slices.Contains(narrowed, a) {
			narrowed = append(narrowed, a)
		}
	}
	return narrowed
}

// passing returns what holds once v has passed a test.
func passing(v value, kinds guardKind) (s situation) {
	var among placeSet
	if isAmbiguous(v) {
		among = placesOf(v)
	}
	for _, a := range v {
		if !a.tracked() || a.addressed {
			continue
		}
		known := fact{guard: guard{a.place, kinds}, instance: a.instance, among: among}
		if kinds&(nonNil|nonEmpty) != 0 {
			known.kinds |= nonNil | present
		}
		switch a.kind {
		case part:
			s.facts = append(s.facts, known.withAncestors(a)...)
			continue
		case zeroIf:
			known.kinds = nonNil | present | typed | nonEmpty
			known.only = zeroIf
		case sameLength:
		default:
			known.only = a.kind
		}
		s.facts = append(s.facts, known)
	}
	return s
}

// withAncestors adds that all above a part that is there is there too.
func (f fact) withAncestors(a atom) []fact {
	facts := []fact{f}
	for above := a.place.Parent; above != nil && f.kinds&present != 0 && !a.known.has(above, nonNil); above = above.Parent {
		if f.kinds&nonNil != 0 || len(above.Path) < len(a.place.Path) {
			facts = append(facts, fact{guard: guard{above, nonNil | present | typed}, instance: f.instance, among: f.among})
		}
	}
	return facts
}

// isAmbiguous reports whether v may be one part or something else altogether.
// The same field of several responses is not, since one variable holds those.
func isAmbiguous(v value) bool {
	var first *Place
	for _, a := range v {
		switch {
		case a.kind == part && first == nil:
			first = a.place
		case a.kind == part && (a.place.Field != first.Field || a.place.Path.Key() != first.Path.Key()):
			return true
		case a.kind == pointer, a.kind == unknown, a.kind == text && a.text != "":
			return true
		}
	}
	return false
}

// failing returns the causes of a test that v fails when it is zero, and after some more changes.
func failing(v value, besides finding.Event) (s situation) {
	for _, a := range v {
		if a.kind == part || a.kind == zeroIf || a.kind == sameLength {
			s.causes = append(s.causes, a.zeroAfter(a.zeroOn()|besides)...)
		}
	}
	return s
}

// zeroAfter returns a zeroIf for those of the changes that a can still have, or nothing.
func (a atom) zeroAfter(changes finding.Event) value {
	changes &= a.exposure()
	if changes == 0 || a.addressed {
		return nil
	}
	return value{{kind: zeroIf, when: changes, failed: a.failed, uncertain: a.uncertain, place: a.place, instance: a.instance, known: a.known, text: a.text}}
}

// ofType gives causes the type of the zero value that they lead to.
func (v value) ofType(t types.Type) value {
	v = slices.Clone(v)
	for i := range v {
		v[i].typ = t
	}
	return v
}

func nilTest(v value, isNil bool) situation {
	if isNil {
		return failing(v, 0)
	}
	return passing(v, nonNil)
}
