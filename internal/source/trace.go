package source

import (
	"fmt"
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
	// body is the shape that the code was written for.
	body *schema.Node
	// isTentative is set if nothing that the code relied on has changed: the value is new, or only newly seen.
	isTentative bool
	// widened is set once the other responses with the same struct have been added.
	widened bool
	// unions are those whose variants it is in.
	unions []openUnion
}

const customDecodingDoubt = "the SDK decodes it in a way of its own"

func (r *trace) start(xml bool) {
	root := r.binding.Root
	switch {
	case r.event.Has(finding.OtherMedia) && r.binding.SkipsOtherMedia:
		r.judgeUses(root, finding.OtherMedia)
	case r.event.Has(finding.BrokenBody):
		r.fail(bind.ViewOf(root, xml), decoderOf(root), fails("retry when the body does not decode"))
	case r.event.Has(finding.EmptyBody) && !r.binding.TakesEmptyBody:
		r.fail(bind.ViewOf(root, xml), decoderOf(root), fails("do not decode an empty body"))
	case r.change.Path.HasPrefix(r.binding.Anchor):
		if r.binding.Assumed && len(root.Children) == 0 {
			r.addDoubt("the SDK hands the response on in a way that could not be followed")
		}
		path := r.change.Path[len(r.binding.Anchor):]
		r.decodedAt(root, xml, path)
		if !r.read && r.mayBeUnwrapped(bind.ViewOf(root, xml), path) {
			r.addDoubt("the code expects its key elsewhere, so the client may unwrap an envelope around it")
		}
	}
}

// mayBeUnwrapped reports whether the code has no use for the first key of a path, and misses a later one at the top.
func (r *trace) mayBeUnwrapped(top bind.View, path schema.Path) bool {
	startsWithKey := len(path) > 0 && path[0].Kind == schema.FieldStep
	if r.binding.Strength < bind.Likely || !r.binding.MissesKeys() || !startsWithKey || top.Expects(path[0].Key) {
		return false
	}
	body := r.body.At(r.binding.Anchor)
	return slices.ContainsFunc(path[1:], func(step schema.Step) bool {
		return step.Kind == schema.FieldStep && top.Expects(step.Key) && body != nil && childFor(body, step) == nil
	})
}

// fork returns a trace from the same point, with no effects yet.
func (r *trace) fork() *trace {
	other := *r
	other.effects = effects{}
	return &other
}

// above returns the part of the change's path that comes before its rest.
func (r *trace) above(rest schema.Path) schema.Path {
	return r.change.Path[:len(r.change.Path)-len(rest)]
}

// decodedAt starts a decoding, with the rest of the change's path.
func (r *trace) decodedAt(place *flow.Place, xml bool, path schema.Path) {
	top := bind.ViewOf(place, xml)
	if key := top.Traits().Scattered; key != "" && path.HasPrefix(schema.Path{schema.Field(key)}) {
		r.addDoubt("the decoder spreads it over other fields")
	}
	r.descend(top, path, decoderOf(place))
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
	if path[0] == schema.AnyValue && len(v.Fields(v.Unwrap(v.Type))) > 0 {
		return r.descendUnnamed(v, path, d)
	}
	return r.descendStep(v, path, d)
}

// descendStep takes the first step of a path into a struct, a map or a list.
func (r *trace) descendStep(v bind.View, path schema.Path, d decoder) (kept bool) {
	d.inData = d.inData || r.holdsData(v, path)
	below, declared := v.Down(path[0])
	d = d.inside(v.Step, declared)
	r.doubtIf(d.uncertain, customDecodingDoubt)
	custom := v.Custom(v.Unwrap(v.Type))
	isUnion := custom != nil && len(custom.Variants) > 0 && !r.isInside(v, path)
	if isUnion && path[0].Kind == schema.FieldStep {
		return r.descendVariants(v, custom.Variants, path, d)
	}
	if declared && r.descend(below, path[1:], d) {
		r.passOver(v)
		return true
	}
	isUnknownKey := !declared && r.event == finding.Appeared && len(path) == 1
	if isUnknownKey && d.strict && !d.lenient && len(v.Fields(v.Type)) > 0 {
		r.fail(v, d, failure{advice: "declare the new key, or stop rejecting unknown ones", atType: true})
	}
	return false
}

// passOver takes the uses of a value that holds the changed one, where they use all that is in it.
func (r *trace) passOver(v bind.View) {
	for _, above := range v.Inside() {
		for _, u := range above.Uses {
			if u.TakesAll() {
				r.noteRead(u)
				r.doubtAbout(u)
			}
		}
	}
}

// arrive judges the changed value itself: first by its decoding, then by every use at and below it.
func (r *trace) arrive(v bind.View, d decoder) {
	r.isNullable = r.isNullable || !v.Packaging && isNullable(v.Type)
	r.isData = r.isData || d.inData
	r.isShape = r.isShape || !d.inData
	e := r.event
	if v.Packaging && e.Has(finding.Null|finding.Absent) {
		e = finding.EmptyObject | finding.EmptyArray // the Go value stays, with nothing in it
	}
	switch outcome := decode(e, r.change, v.Step); {
	case outcome.isCertain() && !d.lenient && !r.binding.Assumed:
		r.fail(v, d, outcome)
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
	isSkipped := e == finding.Absent && place.LoopedOver // a loop does not come to a key that is gone
	for _, u := range place.AllUses() {
		r.noteRead(u)
		switch {
		case isSkipped || !r.hurts(u, e, len(place.Path)):
		case !u.Kind.Panics():
			r.doubtAbout(u)
		case mayBeOtherKey:
			r.addDoubt("it would panic at " + r.where(u.Pos) + ", which reads keys that are only known at run time")
		case r.isTentative && place.Origin != r.binding.Origin:
			r.addDoubt("it would panic at " + r.where(u.Pos) + ", if the call there gives the same")
		case e == finding.Appeared && u.Selected && u.Kind != flow.Assert:
			r.addDoubt("it would panic at " + r.where(u.Pos) + ", which is only reached for some value of another field")
		default:
			r.panics = append(r.panics, u)
		}
	}
}

// hurts reports whether an event, at some depth on the way down to a use, gives the use something that it may not take.
func (r *trace) hurts(u flow.Use, e finding.Event, depth int) bool {
	if r.change.New == nil {
		return u.Reaches(e, depth)
	}
	if e == finding.Appeared {
		return !u.Kind.Panics() || r.hurtsByAppearing(u, depth)
	}
	if u.Kind.Panics() && depth >= len(u.Place().Path) && !getsOtherType(u, gainedKinds(r.change)) {
		e &^= finding.Retyped
	}
	return u.Reaches(e, depth)
}

// hurtsByAppearing reports whether a use panics on a value that used to be absent or null.
func (r *trace) hurtsByAppearing(u flow.Use, depth int) bool {
	was := finding.Absent
	if r.change.Old != nil {
		was = finding.Null
	}
	// A use that the old answers would have crashed is not reached by these either.
	if u.Reaches(was, depth) {
		return false
	}
	seen, _ := stateOf(u, r.change.New, u.Place().Path[depth:], depth)
	return seen != harmless && (seen != absent || u.Floor >= depth)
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
func (r *trace) fail(v bind.View, d decoder, f failure) {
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
	if d.unheeded {
		r.addDoubt(fmt.Sprintf("it does not decode at %s:%d, and the code goes on after that error", site.File, site.Line))
		return
	}
	site.Guard = f.advice
	r.failures = append(r.failures, site)
}
