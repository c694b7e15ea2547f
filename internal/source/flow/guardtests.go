package flow

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/source/ssaform"
	"github.com/drift/drift/internal/source/urltext"
)

// passing returns what holds once v has passed a test.
func passing(v value, kinds guardKind) (s situation) {
	var among placeFilter
	if isAmbiguous(v) {
		among = placesOf(v)
	}
	for _, a := range v {
		if !a.tracked() || a.addressed {
			continue
		}
		known := fact{guard: guard{place: a.place, kinds: kinds}, instance: a.instance, among: among}
		if kinds&(nonNil|nonEmpty) != 0 {
			known.kinds |= nonNil | present
		}
		switch a.kind {
		case part:
			s.facts = append(s.facts, known.withAncestors(a)...)
			continue
		case zeroIf:
			known.kinds = everyGuard
			known.only = zeroIf
		case sameLength: // it is empty whenever the part is, so the test holds for the part too
		default:
			known.only = a.kind
		}
		s.facts = append(s.facts, known)
	}
	return s
}

// withAncestors adds what a guard implies for the parts above: if vm.Zone.Slug is there, so is vm.Zone.
func (f fact) withAncestors(a atom) []fact {
	facts := []fact{f}
	if f.kinds&present == 0 {
		return facts
	}
	for above := a.place.Parent; above != nil && !a.guards.has(above, nonNil); above = above.Parent {
		if f.kinds&nonNil != 0 || len(above.Path) < len(a.place.Path) {
			isThere := guard{place: above, kinds: nonNil | present | typed}
			facts = append(facts, fact{guard: isThere, instance: f.instance, among: f.among})
		}
	}
	return facts
}

// isAmbiguous reports whether v may be a part or something else, as p is after `p := vm.Zone; if p == nil { p =
// vm.Spare }`. A test of p then says nothing of vm.Zone. The same field of several responses is not ambiguous.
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

// failing returns what holds once v has failed a test. Its causes are the changes that make v zero, and those in
// besides, which fail this test too.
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
	zero := a.as(zeroIf)
	zero.when = changes
	zero.failed = a.failed
	zero.uncertain = a.uncertain
	return value{zero}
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

// keyTest handles the flag of `v, ok := m[key]`.
func keyTest(found value, isPresent bool) (s situation) {
	if isPresent {
		return passing(found, present)
	}
	for _, a := range found {
		s.causes = append(s.causes, a.zeroAfter(finding.Absent)...)
	}
	return s
}

// stringTest also narrows a variable that holds one of several keys, as in a switch inside a loop over them.
func stringTest(v value, literal string, equal bool) (s situation) {
	switch {
	case equal == (literal != ""): // v == "word", or v != ""
		s = passing(v, nonEmpty)
	case equal:
		s = failing(v, emptied)
	}
	for _, a := range v {
		if isWord := equal && literal != ""; isWord && a.kind == part && a.place.Parent != nil {
			s.facts = append(s.facts, fact{guard: guard{place: a.place.Parent, kinds: selected}, instance: a.instance})
		}
		isOneOfSeveralKeys := len(v) > 1 && a.kind == text && a.text != "" && !urltext.HasHole(a.text)
		if isOneOfSeveralKeys && (a.text == literal) != equal {
			s.facts = append(s.facts, fact{kind: otherKey, key: a.text})
		}
	}
	return s
}

// lengthTest handles `len(v) op bound`.
func lengthTest(v value, op token.Token, bound ssa.Value) situation {
	n, isConst := ssaform.IntOf(bound)
	switch {
	case !isConst && op == token.GTR: // the condition of a loop, i < len(v)
		s := passing(v, nonEmpty|typed)
		for _, a := range v.of(part, sameLength) {
			loop := fact{kind: looping, guard: guard{place: a.place}, instance: a.instance, before: a.guards}
			s.facts = append(s.facts, loop)
		}
		return s
	case !isConst:
		return situation{}
	case !excludesZero(op, n):
		return failing(v, emptied)
	}
	// Splitting always gives one piece.
	return passing(v.only(func(a atom) bool { return a.kind != pieces || excludesZero(op, n-1) }), nonEmpty|typed)
}

// excludesZero reports whether `x op n` is false for 0.
func excludesZero(op token.Token, n int64) bool {
	return op != token.ILLEGAL && !constant.Compare(constant.MakeInt64(0), op, constant.MakeInt64(n))
}
