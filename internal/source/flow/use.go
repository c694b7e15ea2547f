package flow

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

// UseKind is what the code does with a value.
type UseKind uint8

// The kinds of use.
const (
	// Read is any safe use.
	Read UseKind = iota
	// Whole is a safe use of a value with all that is in it.
	Whole
	// Set is Whole by a setter, which takes nil but not every type.
	Set
	// InError is a value inside an error, which is not followed.
	InError
	// Escape is a value that went where the analysis cannot follow.
	Escape
	// Parse is a value given to a parser, or taken as an index or a size.
	Parse

	Deref
	MapWrite
	Assert
	Index
	// SplitIndex indexes the bytes of a string, or the pieces that it was cut into.
	SplitIndex
	Divide
	// Abort is a call of panic, or of a function that panics on the value.
	Abort
)

// Panics reports whether a use of this kind is known to panic on some change.
func (k UseKind) Panics() bool {
	return slices.Contains([]UseKind{Deref, MapWrite, Assert, Index, SplitIndex, Divide, Abort}, k)
}

// The events that leave a value nil or zero, those that leave it without length, and all.
const (
	gone      = finding.Null | finding.Absent
	emptied   = finding.EmptyArray | finding.EmptyString
	anyChange = ^finding.Event(0)
)

// Use is one use of a place. One that has a Func is at a line of the provider. Of the safe uses that are
// otherwise the same, only the first is kept.
type Use struct {
	Kind UseKind
	Pos  token.Pos
	Func *ssa.Function
	// Exposed holds the changes of the place that get past the guards, and that this use is hurt by.
	Exposed finding.Event
	// Floor is the length of the longest path on the way here that is known not
	// to be nil, or -1. Only a null or absence below that can reach the use.
	Floor int
	// Length is how many elements an Index needs.
	Length int64
	// Asserted is the type of an Assert.
	Asserted types.Type
	// RuledOut holds the JSON types that do not get to a use that panics, since a test for each has failed.
	RuledOut schema.Types
	// Selected means that a use which panics is only reached where some field above it is a certain word.
	Selected bool
	// Argument is set where the use is inside a library that the line calls.
	Argument Argument

	place *Place
	frame *frame
}

// Argument says through which argument of a call a part went in.
type Argument struct {
	// Number counts from 1, starting with a receiver. It is 0 if that is not known.
	Number int
	// Count is how many the call has.
	Count int
	// Place is the part that the argument is.
	Place  *Place
	InCall bool
}

// TakesAll reports whether the use is of the place with all that is in it, not only of whether it is there.
func (u Use) TakesAll() bool {
	return u.Kind == Whole || u.Kind != Read && !u.Kind.Panics() && u.Exposed.Has(finding.Revalued)
}

// Reaches reports whether a change, at the given depth on the way down to the use's place, gets to it.
func (u Use) Reaches(e finding.Event, depth int) bool {
	if depth >= len(u.place.Path) {
		return u.Exposed.Has(e)
	}
	// Below what is gone, all is absent, unless something on the way was checked.
	isRemoved := e.Has(gone|finding.Retyped) && u.Floor < depth
	isEmptied := e.Has(finding.EmptyObject) && u.Floor <= depth
	return u.Exposed.Has(finding.Absent) && (isRemoved || isEmptied)
}

// Callers returns the functions through which a use that panics is reached, its own included.
func (u Use) Callers() []*ssa.Function { return u.frame.functions() }

// Place returns the part that is used.
func (u Use) Place() *Place { return u.place }
