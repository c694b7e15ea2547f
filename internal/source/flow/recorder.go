package flow

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/source/ssaform"
	"github.com/drift/drift/internal/source/wire"
)

// recorder notes what the current instruction does with each part of a response.
type recorder struct{ *scope }

// use records what the current instruction does with a tracked atom, which the given changes would hurt.
func (r *recorder) use(a atom, hurtBy finding.Event, u Use) {
	u.place = a.place
	if (a.kind == zeroIf || a.kind == sameLength) && (u.Kind == Whole || u.Kind == Set) {
		u.Kind = Read // it holds nothing of the part
	}
	if u.Kind != Read && u.Kind != Whole {
		u.Floor = a.floor()
		u.Exposed = a.exposure() & hurtBy
	}
	if u.Kind == Escape || u.Kind == Parse || u.Kind == InError {
		u.Pos = r.position()
	}
	if u.Kind.Panics() {
		u.RuledOut = a.guards.of(a.place).ruledOut()
		u.Selected = a.isSelected()
	}
	if u.Kind.Panics() && a.uncertain {
		u = Use{Kind: Escape, Pos: r.position(), Floor: u.Floor, Exposed: u.Exposed, place: u.place}
	}
	if !u.Kind.Panics() || u.Exposed != 0 {
		r.record(u)
	}
}

func (r *recorder) record(u Use) {
	if u.Kind.Panics() {
		// A wrapper has no line of its own; an instance of a generic function does.
		if !r.frame.isOwn || r.fn.Syntax() == nil {
			if !slices.Contains(r.frame.inner, u) {
				r.frame.inner = append(r.frame.inner, u)
			}
			return
		}
		u.Pos = r.position()
		u.Func = r.fn
		u.frame = r.frame
	}
	if r.recorded[u] {
		return
	}
	r.recorded[u] = true
	if !u.Pos.IsValid() {
		u.Pos, u.Func = r.providersLine()
	}
	u.place.Uses = append(u.place.Uses, u)
}

// providersLine returns the line of the provider that is running, or that has called the library which is.
func (r *recorder) providersLine() (token.Pos, *ssa.Function) {
	for _, f := range slices.Backward(r.frames.stack) {
		if f.isOwn && f.fn.Syntax() != nil {
			return f.interpreter.uses.position(), f.fn
		}
	}
	if r.frame.isOwn && r.fn.Syntax() != nil {
		return r.fn.Pos(), r.fn // an entry point returns it
	}
	return token.NoPos, nil
}

// useEach records a use of each part that v is.
func (r *recorder) useEach(v value, kind UseKind) {
	for _, a := range v {
		if a.tracked() {
			r.useAs(a, kind)
		}
	}
}

// useAs records a use that any change of the part may hurt.
func (r *recorder) useAs(a atom, kind UseKind) { r.use(a, anyChange, Use{Kind: kind}) }

// useAll also takes those in the heap behind v.
func (r *recorder) useAll(v value, kind UseKind) { r.useEach(r.heap.reachable(v), kind) }

func (r *recorder) escape(v value) { r.useAll(v, Escape) }

// output records that v leaves the code that is followed. That is the end of
// a plain value's story, but anything else might yet be dereferenced.
func (r *recorder) output(v value) {
	for _, a := range r.heap.reachable(v) {
		if a.isPlain() {
			r.useAs(a, Whole)
		} else if a.tracked() {
			r.useAs(a, Escape)
		}
	}
}

// needNonNil records a use that panics on nil.
func (r *recorder) needNonNil(v value, kind UseKind) {
	for _, a := range v {
		if !a.addressed && (a.kind == part || a.kind == zeroIf) && wire.Nilable(a.typ) {
			r.use(a, a.zeroOn(), Use{Kind: kind})
		}
	}
}

// needNonZero records a use that panics on the zero value, or on one without length.
func (r *recorder) needNonZero(v value, u Use) {
	for _, a := range v {
		if a.tracked() {
			r.use(a, a.zeroOn()|emptied, u)
		}
	}
}

// needLength records an index that panics on a short slice or string.
func (r *recorder) needLength(v value, length int64) {
	need := max(length, -length)
	for _, a := range v {
		switch {
		case need == 0 || !a.tracked() || a.kind == pieces && need == 1: // splitting always gives one piece
		case a.kind == derived || a.kind == encoded:
			r.useEach(value{a}, Parse)
		case a.kind == pieces || a.typ != nil && ssaform.IsString(a.typ):
			r.needNonZero(value{a}, Use{Kind: SplitIndex, Length: need})
		case a.typ == nil || wire.Nilable(a.typ):
			r.needNonZero(value{a}, Use{Kind: Index, Length: need})
		}
	}
}

// abort ends the current way, and records a panic for each change that can have led to it.
func (r *recorder) abort() {
	for _, cause := range r.here.causes {
		r.useAs(cause, Abort)
	}
	r.here.dead = true
}

// noteTexts remembers the texts in v that describe a request, since this function hands them on.
func (r *recorder) noteTexts(v value) {
	for _, a := range v {
		if describesRequest(a) && len(r.frame.texts) < maxTexts && !slices.Contains(r.frame.texts, a.text) {
			r.frame.texts = append(r.frame.texts, a.text)
		}
	}
}

// position is where a panic at the current instruction is reported. A
// dereference that the source leaves implicit goes by what uses its result.
func (r *recorder) position() token.Pos {
	const mostHops = 4 // as in a.B.C, where B is embedded: an address and a load for each
	instruction := r.at
	for hops := 0; instruction != nil && hops < mostHops; hops++ {
		if instruction.Pos().IsValid() {
			return instruction.Pos()
		}
		if branch, ok := instruction.(*ssa.If); ok {
			instruction, _ = branch.Cond.(ssa.Instruction)
			continue
		}
		result, ok := instruction.(ssa.Value)
		if !ok || result.Referrers() == nil || len(*result.Referrers()) == 0 {
			break
		}
		instruction = (*result.Referrers())[0]
	}
	return r.fn.Pos()
}
