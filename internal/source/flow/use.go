package flow

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/source/wire"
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

// Use is one use of a place. One that panics is at a line of the provider.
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
	return u.Exposed.Has(finding.Absent) && (e.Has(gone|finding.Retyped) && u.Floor < depth || e.Has(finding.EmptyObject) && u.Floor <= depth)
}

// Place returns the part that is used.
func (u Use) Place() *Place { return u.place }

// Callers returns the functions through which the use is reached, itself included.
func (u Use) Callers() (functions []*ssa.Function) {
	seen := map[*frame]bool{u.frame: true}
	for queue := []*frame{u.frame}; len(queue) > 0; queue = queue[1:] {
		functions = append(functions, queue[0].fn)
		for _, caller := range queue[0].callers {
			if !seen[caller] {
				seen[caller] = true
				queue = append(queue, caller)
			}
		}
	}
	return functions
}

// use records what the current instruction does with a tracked atom, which the given changes would hurt.
func (f *frame) use(a atom, hurtBy finding.Event, u Use) {
	u.place = a.place
	if (a.kind == zeroIf || a.kind == sameLength) && (u.Kind == Whole || u.Kind == Set) {
		u.Kind = Read // it holds nothing of the part
	}
	if u.Kind != Read && u.Kind != Whole {
		u.Floor = a.floor()
		u.Exposed = a.exposure() & hurtBy
	}
	if u.Kind == Escape || u.Kind == Parse || u.Kind == InError {
		u.Pos = f.position()
	}
	if u.Kind.Panics() && a.uncertain {
		u = Use{Kind: Escape, Pos: f.position(), Floor: u.Floor, Exposed: u.Exposed, place: u.place}
	}
	if !u.Kind.Panics() || u.Exposed != 0 {
		f.record(u)
	}
}

func (f *frame) record(u Use) {
	if u.Kind.Panics() {
		// A wrapper has no line of its own; an instance of a generic function does.
		if !f.program.IsOwn(f.fn) || f.fn.Syntax() == nil {
			if !slices.Contains(f.inner, u) {
				f.inner = append(f.inner, u)
			}
			return
		}
		u.Pos = f.position()
		u.Func = f.fn
		u.frame = f
	}
	if !f.recorded[u] {
		f.recorded[u] = true
		u.place.Uses = append(u.place.Uses, u)
	}
}

// useEach records a use of each part that v is.
func (f *frame) useEach(v value, kind UseKind) {
	for _, a := range v {
		if a.tracked() {
			f.use(a, anyChange, Use{Kind: kind})
		}
	}
}

// useAll also takes those in the heap behind v.
func (f *frame) useAll(v value, kind UseKind) { f.useEach(f.reachable(v), kind) }

func (f *frame) escape(v value) { f.useAll(v, Escape) }

// output records that v leaves the code that is followed. That is the end of
// a plain value's story, but anything else might yet be dereferenced.
func (f *frame) output(v value) {
	for _, a := range f.reachable(v) {
		if a.isPlain() {
			f.use(a, anyChange, Use{Kind: Whole})
		} else if a.tracked() {
			f.use(a, anyChange, Use{Kind: Escape})
		}
	}
}

// needNonNil records a use that panics on nil.
func (f *frame) needNonNil(v value, kind UseKind) {
	for _, a := range v {
		if !a.addressed && (a.kind == part || a.kind == zeroIf) && wire.Nilable(a.typ) {
			f.use(a, a.zeroOn(), Use{Kind: kind})
		}
	}
}

// needNonZero records a use that panics on the zero value, or on one without length.
func (f *frame) needNonZero(v value, u Use) {
	for _, a := range v {
		if a.tracked() {
			f.use(a, a.zeroOn()|emptied, u)
		}
	}
}

// position is where a panic at the current instruction is reported. A
// dereference that the source leaves implicit goes by what uses its result.
func (f *frame) position() token.Pos {
	const mostHops = 4
	for instruction, hops := f.at, 0; instruction != nil && hops < mostHops; hops++ {
		if instruction.Pos().IsValid() {
			return instruction.Pos()
		}
		result, ok := instruction.(ssa.Value)
		if !ok || result.Referrers() == nil || len(*result.Referrers()) == 0 {
			break
		}
		instruction = (*result.Referrers())[0]
	}
	return f.fn.Pos()
}
