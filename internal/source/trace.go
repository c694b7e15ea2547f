package source

import (
	"go/types"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/bind"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/wire"
)

// trace follows one change down through one bound response.
type trace struct {
	*analysis
	effects
	binding bind.Binding
	event   finding.Event
	change  finding.Change
	// widened is set once the other responses with the same struct have been added.
	widened bool
}

const customDecodingDoubt = "the SDK decodes it in a way of its own"

func (r *trace) start(xml bool) {
	root := r.binding.Root
	switch {
	case r.event == finding.BrokenBody:
		r.fail(bind.ViewOf(root, xml), fails("retry when the body does not decode"))
	case r.event.Has(finding.EmptyBody) && !r.binding.TakesEmptyBody:
		r.fail(bind.ViewOf(root, xml), fails("do not decode an empty body"))
	case r.change.Path.HasPrefix(r.binding.Anchor):
		if r.binding.Assumed && len(root.Children) == 0 {
			r.addDoubt("the SDK hands the response on in a way that could not be followed")
		}
		r.decodedAt(root, xml, r.change.Path[len(r.binding.Anchor):])
	}
}

// decodedAt starts a decoding, with the rest of the change's path.
func (r *trace) decodedAt(place *flow.Place, xml bool, path schema.Path) {
	top := bind.ViewOf(place, xml)
	if key := top.Traits().Scattered; key != "" && path.HasPrefix(schema.Path{schema.Field(key)}) {
		r.addDoubt("the decoder spreads it over other fields")
	}
	r.descend(top, path, decoder{strict: place.Strict, lenient: place.Variant})
}

// widen adds to the view of a resource's struct the places where other calls give it. Those were perhaps not probed.
func (r *trace) widen(v bind.View) bind.View {
	if !r.widened && r.binding.Strength >= bind.Likely && r.binder.Resources.Has(v.Mapper, v.Type) {
		r.widened = true
		v.Places = slices.Concat(v.Places, r.binder.Resources.Places(v.Type))
	}
	return v
}

// descend follows the rest of the change's path, and reports whether the decoder keeps the changed value.
func (r *trace) descend(v bind.View, path schema.Path, d decoder) (kept bool) {
	if changesInside := len(path) > 0 || r.event == finding.EmptyObject; changesInside {
		v = r.widen(v)
	}
	for _, place := range v.DecodedAgain() {
		r.decodedAt(place, v.XML, path)
	}
	if len(path) == 0 {
		r.arrive(v, d)
		return true
	}
	if path[0] == schema.Embedded {
		r.passOver(v)
		for _, place := range v.DecodedInside() {
			r.decodedAt(place, false, path[1:])
		}
		return true
	}
	below, declared := v.Down(path[0])
	d = d.inside(v.Step, declared)
	r.doubtIf(d.uncertain, customDecodingDoubt)
	if declared && r.descend(below, path[1:], d) {
		r.passOver(v)
		return true
	}
	isUnknownKey := !declared && r.event == finding.Appeared && len(path) == 1
	if isUnknownKey && d.strict && len(v.Fields(v.Type)) > 0 {
		r.fail(v, failure{advice: "declare the new key, or stop rejecting unknown ones", atType: true})
	}
	return false
}

// passOver takes the uses of a value that holds the changed one, where they use all that is in it.
func (r *trace) passOver(v bind.View) {
	for _, above := range v.Inside() {
		for _, u := range above.Uses {
			if u.TakesAll() {
				r.read = true
				r.doubtAbout(u)
			}
		}
	}
}

// arrive judges the changed value itself: first by its decoding, then by every use at and below it.
func (r *trace) arrive(v bind.View, d decoder) {
	r.isNullable = r.isNullable || !v.Packaging && isNullable(v.Type)
	e := r.event
	if v.Packaging && e.Has(finding.Null|finding.Absent) {
		e = finding.EmptyObject | finding.EmptyArray // the Go value stays, with nothing in it
	}
	switch outcome := decode(e, r.change, v.Step); {
	case outcome.isCertain() && !d.lenient && !r.binding.Assumed:
		r.fail(v, outcome)
	case outcome.isCertain() || outcome.uncertain:
		r.addDoubt(customDecodingDoubt)
	}
	for _, place := range v.Places {
		r.judgeUses(place, e)
	}
}

// judgeUses takes every use at and below a place where the event happens.
func (r *trace) judgeUses(place *flow.Place, e finding.Event) {
	mayBeOtherKey := place.IsGuessed() && !slices.Contains(r.change.Path, schema.AnyValue)
	for _, u := range place.AllUses() {
		r.read = true
		switch {
		case !r.hurts(u, e, len(place.Path)):
		case !u.Kind.Panics():
			r.doubtAbout(u)
		case mayBeOtherKey:
			r.addDoubt("it would panic at " + r.where(u.Pos) + ", which reads keys that are only known at run time")
		default:
			r.panics = append(r.panics, u)
		}
	}
}

// hurts reports whether an event, at some depth on the way down to a use, gives the use something that it may not take.
func (r *trace) hurts(u flow.Use, e finding.Event, depth int) bool {
	now := r.change.New
	if now == nil {
		return u.Reaches(e, depth)
	}
	if e == finding.Appeared {
		// What was absent before was guarded, or it would have panicked then.
		seen, _ := stateOf(u, now, u.Place().Path[depth:], depth)
		return !u.Kind.Panics() || seen != harmless && (seen != absent || u.Floor >= depth)
	}
	isAssertedItself := u.Kind == flow.Assert && depth >= len(u.Place().Path)
	if isAssertedItself && !isOtherType(now, u.Asserted) {
		e &^= finding.Retyped // the new type is the one that the code asserts
	}
	return u.Reaches(e, depth)
}

// doubtAbout notes a use that is not known to panic, and not known to be safe.
func (r *trace) doubtAbout(u flow.Use) {
	if r.doubt != "" {
		return
	}
	switch {
	case u.Kind == flow.Escape:
		r.addDoubt("the value goes out of sight at " + r.where(u.Pos))
	case u.Kind == flow.InError && r.change.Contract.Failed():
		r.addDoubt("it goes into an error at " + r.where(u.Pos))
	case u.Kind == flow.Parse:
		r.addDoubt("the code parses it, or computes with it, at " + r.where(u.Pos))
	case u.Kind == flow.Set && r.event.Has(finding.Retyped) && types.IsInterface(u.Place().Type):
		r.addDoubt("it is put in state as it comes, where another type can fail")
	}
}

// fail points at the field, or failing that the call, that cannot decode.
func (r *trace) fail(v bind.View, f failure) {
	site := r.site(r.binding.Pos, bind.TypeName(r.binding.Root.Type))
	named, isNamed := wire.Deref(v.Type).(*types.Named)
	if f.atType && isNamed && r.program.Role(named.Obj().Pkg()) != program.Plumbing {
		site = r.site(named.Obj().Pos(), bind.TypeName(named))
	} else if v.Field.Var != nil {
		site = r.site(v.Field.Pos(), v.Field.Name())
		if owner, ok := v.Owner.(*types.Named); ok {
			site.Function = bind.TypeName(owner) + "." + v.Field.Name()
		}
	}
	site.Guard = f.advice
	r.failures = append(r.failures, site)
}
