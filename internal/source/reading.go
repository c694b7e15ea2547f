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

// reading follows one change down through one tied response.
type reading struct {
	*analysis
	effects
	tie    bind.Tie
	event  finding.Event
	change finding.Change
	// widened is set once the other responses with the same struct have been added.
	widened bool
}

func (r *reading) start(xml bool) {
	path := r.change.Path
	anchor := r.tie.Anchor
	switch {
	case r.event == finding.BrokenBody:
		r.fail(bind.ViewOf(r.tie.Root, xml), failure{advice: "retry when the body does not decode"})
	case r.event.Has(finding.EmptyBody) && !r.tie.TakesEmptyBody:
		r.fail(bind.ViewOf(r.tie.Root, xml), failure{advice: "do not decode an empty body"})
	case path.HasPrefix(anchor):
		r.doubtIf(r.tie.Assumed && len(r.tie.Root.Children) == 0, "the SDK hands the response on in a way that could not be followed")
		r.decodedAt(r.tie.Root, xml, path[len(anchor):])
	}
}

// decodedAt starts a decoding, with the rest of the change's path.
func (r *reading) decodedAt(place *flow.Place, xml bool, path schema.Path) {
	top := bind.ViewOf(place, xml)
	scattered := top.Traits().Scattered
	r.doubtIf(scattered != "" && path.HasPrefix(schema.Path{schema.Field(scattered)}), "the decoder spreads it over other fields")
	r.descend(top, path, decoder{strict: place.Strict, lenient: place.Variant})
}

// descend reports whether the decoder keeps the changed value.
func (r *reading) descend(v bind.View, path schema.Path, d decoder) (kept bool) {
	if !r.widened && (len(path) > 0 || r.event == finding.EmptyObject) && r.tie.Strength >= bind.Likely && r.binder.IsModel(v.Mapper, v.Type) {
		// The same struct comes from other calls too, which were perhaps not probed.
		r.widened, v.Places = true, slices.Concat(v.Places, r.binder.Models(v.Type))
	}
	for _, place := range v.Again(false) {
		r.decodedAt(place, v.XML, path)
	}
	if len(path) == 0 {
		r.arrive(v, d)
		return true
	}
	if path[0] == schema.Embedded {
		r.passOver(v)
		for _, place := range v.Again(true) {
			r.decodedAt(place, false, path[1:])
		}
		return true
	}
	below, declared := v.Down(path[0])
	d = d.inside(v.Step, declared)
	r.doubtIf(d.uncertain, "the SDK decodes it in a way of its own")
	if declared && r.descend(below, path[1:], d) {
		r.passOver(v)
		return true
	}
	if !declared && d.strict && r.event == finding.Appeared && len(path) == 1 && len(v.Fields(v.Type)) > 0 {
		r.fail(v, failure{advice: "declare the new key, or stop rejecting unknown ones", atType: true})
	}
	return false
}

// passOver takes the uses of something that holds the changed value, with all that is in it.
func (r *reading) passOver(v bind.View) {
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
func (r *reading) arrive(v bind.View, d decoder) {
	e := r.event
	if v.Packaging && e.Has(finding.Null|finding.Absent) {
		e = finding.EmptyObject | finding.EmptyArray
	}
	switch outcome := decode(e, r.change, v.Step); {
	case outcome.advice != "" && !d.lenient && !r.tie.Assumed:
		r.fail(v, outcome)
	case outcome.advice != "" || outcome.uncertain:
		r.doubtIf(true, "the SDK decodes it in a way of its own")
	}
	for _, place := range v.Places {
		guessed := isGuessed(place) && !slices.Contains(r.change.Path, schema.AnyValue)
		place.Walk(func(below *flow.Place) {
			for _, u := range below.Uses {
				r.read = true
				switch hurt := r.hurts(u, e, len(place.Path)); {
				case !hurt:
				case !u.Kind.Panics():
					r.doubtAbout(u)
				case guessed:
					r.doubtIf(true, "it would panic at "+r.where(u.Pos)+", which reads keys that are only known at run time")
				default:
					r.panics = append(r.panics, u)
				}
			}
		})
	}
}

func isGuessed(place *flow.Place) bool {
	return place != nil && (place.Guessed || isGuessed(place.Parent))
}

// hurts reports whether an event, at some depth on the way down to a use, gets to the use as something that it may not take.
func (r *reading) hurts(u flow.Use, e finding.Event, depth int) bool {
	switch {
	case e == finding.Appeared && r.change.New != nil:
		// What was absent before was guarded, or it would have panicked then.
		state, _ := stateOf(u, r.change.New, u.Place().Path[depth:], depth)
		return !u.Kind.Panics() || state != "" && (state != "absent" || u.Floor >= depth)
	case u.Kind == flow.Assert && depth >= len(u.Place().Path) && e.Has(finding.Retyped) && r.change.New != nil && !isOtherType(r.change.New, u.Asserted):
		e &^= finding.Retyped
	}
	return u.Reaches(e, depth)
}

// isOtherType reports whether a value has been seen as something that fails an assertion.
func isOtherType(n *schema.Node, asserted types.Type) bool {
	return n.Types.Kinds()&^wire.Dynamic(asserted).Kinds()&^schema.Null != 0
}

// doubtAbout notes a use that is not known to panic, and not known to be safe.
func (r *reading) doubtAbout(u flow.Use) {
	if r.doubt != "" {
		return
	}
	switch u.Kind {
	case flow.Escape:
		r.doubt = "the value goes out of sight at " + r.where(u.Pos)
	case flow.InError:
		r.doubtIf(r.change.Contract.Failed(), "it goes into an error at "+r.where(u.Pos))
	case flow.Parse:
		r.doubt = "the code parses it, or computes with it, at " + r.where(u.Pos)
	case flow.Set:
		r.doubtIf(r.event.Has(finding.Retyped) && types.IsInterface(u.Place().Type), "it is put in state as it comes, where another type can fail")
	default:
	}
}

// fail points at the field, or failing that the call, that cannot decode.
func (r *reading) fail(v bind.View, f failure) {
	site := r.site(r.tie.Pos, bind.TypeName(r.tie.Root.Type))
	if named, ok := wire.Deref(v.Type).(*types.Named); ok && f.atType && r.program.Role(named.Obj().Pkg()) != program.Plumbing {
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
