package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/urltext"
	"github.com/drift/drift/internal/source/wire"
)

type atomKind uint8

const (
	// unknown stands beside other atoms for a value of which nothing is known.
	unknown atomKind = iota

	// part is a part of a response.
	part
	// zeroIf is nil or zero after some changes of a part, as what a getter or converter returns.
	zeroIf
	// sameLength is a slice that is empty whenever a part is.
	sameLength
	// pieces is a part that has been split.
	pieces
	// derived is a string or number that was computed from a part.
	derived
	// encoded is a part that has been marshalled again.
	encoded

	// pointer points to a cell; a struct that is loaded from one is a record.
	pointer
	record
	closure
	// text is a known string, perhaps with holes.
	text

	// request marks what was made from a URL, a method or an operation's name.
	request
	// body marks bytes from the network, and configured what the user wrote.
	body
	configured
)

// atom is one thing that a value may be. Atoms are comparable.
type atom struct {
	kind atomKind
	// addressed makes a part or zeroIf the address of that, which is never nil.
	addressed bool
	// failed marks a zeroIf that comes with an error or a false, and uncertain one that may not be zero after all.
	failed, uncertain bool
	// when holds the changes that make a zeroIf zero.
	when finding.Event

	place *Place
	typ   types.Type
	// instance tells apart the responses of two calls to one function.
	instance ssa.Instruction
	// guards holds those that had been passed where the value came from.
	guards *guardSet

	cell *cell
	fn   *ssa.Function
	// text is also the key under which a part was looked up, if it was one of several.
	text string
}

// tracked reports whether a depends on a response.
func (a atom) tracked() bool { return a.place != nil }

// isMarker reports whether a says where a value came from, and so passes to all that is made of that.
func (a atom) isMarker() bool {
	return a.kind == request || a.kind == body || a.kind == configured || a.kind == unknown
}

// isRoute reports whether a is a text, or the marker of one, that may be a URL.
func (a atom) isRoute() bool { return urltext.IsRoute(a.text) }

// isDynamic reports whether a is held in an interface, with a type that only the response decides.
func (a atom) isDynamic() bool { return a.typ != nil && types.IsInterface(a.typ) }

// isPlain reports whether a is a tracked value that has nothing in it to dereference.
func (a atom) isPlain() bool {
	if a.kind == part || a.kind == zeroIf {
		return !wire.Nilable(a.typ) && !wire.Natural(a.typ).Has(schema.Object|schema.Array)
	}
	return a.tracked()
}

// zeroOn returns the changes of its place that make a nil or zero.
func (a atom) zeroOn() finding.Event {
	switch {
	case a.kind == zeroIf:
		return a.when
	case types.IsInterface(a.place.Type) && (a.kind != part || !types.IsInterface(a.typ)):
		return gone | finding.Retyped // it came through an assertion
	}
	return gone
}

// as returns an atom of another kind that depends on the same part.
func (a atom) as(kind atomKind) atom {
	if a.kind == zeroIf && kind == derived {
		a.typ = types.Typ[types.String]
		a.addressed = false
		return a
	}
	return atom{kind: kind, place: a.place, instance: a.instance, guards: a.guards, text: a.text}
}

type value []atom

func (v value) has(kind atomKind) bool {
	return slices.ContainsFunc(v, func(a atom) bool { return a.kind == kind })
}

func (v value) anyTracked() bool { return slices.ContainsFunc(v, atom.tracked) }

func (v value) only(keep func(atom) bool) value {
	if !slices.ContainsFunc(v, func(a atom) bool { return !keep(a) }) {
		return v
	}
	return slices.DeleteFunc(slices.Clone(v), func(a atom) bool { return !keep(a) })
}

func (v value) of(kinds ...atomKind) value {
	return v.only(func(a atom) bool { return slices.Contains(kinds, a.kind) })
}

func (v value) without(kinds ...atomKind) value {
	return v.only(func(a atom) bool { return !slices.Contains(kinds, a.kind) })
}

func (v value) markers() value { return v.of(request, body, configured) }

// succeeding leaves out what is only zero beside an error.
func (v value) succeeding() value { return v.only(func(a atom) bool { return !a.failed }) }

// as returns atoms of another kind for the tracked ones in v.
func (v value) as(kind atomKind) (all value) {
	for _, a := range v {
		if a.tracked() {
			all = append(all, a.as(kind))
		}
	}
	return all
}

// failing marks atoms as coming with an error or a false.
func (v value) failing() value {
	v = slices.Clone(v)
	for i := range v {
		v[i].failed = true
	}
	return v
}

// doubtful marks atoms as ones that may not be zero after all.
func (v value) doubtful() value {
	v = slices.Clone(v)
	for i := range v {
		v[i].uncertain = true
	}
	return v
}
