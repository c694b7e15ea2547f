package source

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/wire"
)

// event is what has happened to the value at a path, as a set.
type event uint8

const (
	null event = 1 << iota
	absent
	retyped
	emptyArray
	emptyString
	// emptyObject is the absence of every key below.
	emptyObject
	// revalued is a new value of the same type.
	revalued
	// appeared and brokenBody concern the decoder alone.
	appeared
	brokenBody event = 0
)

var events = map[diff.RuleID]event{
	diff.BecameNull: null, diff.NullElement: null, diff.BodyEmpty: absent,
	diff.FieldRemoved: absent, diff.FieldRenamed: absent, diff.BecameOptional: absent, diff.ObjectEmptied: emptyObject,
	diff.TypeChanged: retyped, diff.ArrayEmptied: emptyArray, diff.StringEmptied: emptyString, diff.TextEmptied: emptyString,
	diff.BecameFraction: revalued, diff.LeftInt32: revalued, diff.LeftInt64: revalued, diff.FormatChanged: revalued, diff.EnumValueAdded: revalued,
	diff.Added: appeared, diff.BodyCut: brokenBody, diff.BodyNotJSON: brokenBody,
}

// Judges reports whether the source has any bearing on a finding.
func Judges(f *diff.Finding) bool {
	_, known := events[f.Rule]
	return known && (f.Kind == schema.Responses || f.Kind == schema.OpenAPI) && (f.Rule != diff.Added || len(f.Path) > 0)
}

type placedUse struct {
	flow.Use
	place *flow.Place
}

// verdict gathers what one change does in all the code that it reaches.
type verdict struct {
	panics   []placedUse
	failures []diff.Site
	read     bool
	// doubt says why the change cannot be called safe.
	doubt string
}

func (v *verdict) doubtIf(condition bool, reason string) {
	if condition && v.doubt == "" {
		v.doubt = reason
	}
}

func (a *Analysis) doubtIfLost(v *verdict, u flow.Use) {
	if u.Kind == flow.Lost && v.doubt == "" {
		file, line, _ := a.program.Locate(u.Pos)
		v.doubt = fmt.Sprintf("the value goes out of sight at %s:%d", file, line)
	}
}

// Judge gives a finding its impact and sites.
func (a *Analysis) Judge(f *diff.Finding) {
	var v verdict
	for _, change := range f.Changes {
		ties := a.tie(change.Contract, shapeOf(change))
		v.doubtIf(len(ties) == 0, "no Go type was found for "+change.Contract.String()+"; name one under `types`")
		for _, t := range ties {
			a.judge(&v, f.Rule, change, t)
		}
	}
	switch {
	case len(v.failures) > 0:
		f.Settle(diff.DecodeError, v.failures)
	case len(v.panics) > 0:
		f.Settle(diff.Panic, a.sites(v.panics))
	case v.doubt != "" || a.flow.Incomplete:
		f.Settle(diff.Unknown, nil)
		f.Doubt = cmp.Or(v.doubt, "the analysis did not finish")
	case v.read:
		f.Settle(diff.ZeroValue, nil)
	default:
		f.Settle(diff.Unread, nil)
	}
}

// shapeOf returns the contract as it was when the code was written for it.
func shapeOf(change diff.Change) *schema.Node {
	for _, contract := range []*schema.Contract{change.OldContract, change.NewContract} {
		if contract != nil && contract.Root != nil {
			return contract.Root
		}
	}
	return &schema.Node{}
}

func (a *Analysis) judge(v *verdict, rule diff.RuleID, change diff.Change, t tie) {
	if !change.Path.HasPrefix(t.anchor) && events[rule] != brokenBody {
		v.doubtIf(true, "it is in an envelope that the client unwraps")
		return
	}
	path := change.Path[min(len(t.anchor), len(change.Path)):]
	steps := a.mapper.Walk(t.Root.Type, path)
	decoding := a.decode(rule, change, t, path, steps)
	if decoding.failure != "" {
		if site := a.declaration(t, decoding, steps); !slices.ContainsFunc(v.failures, func(known diff.Site) bool { return known.File == site.File && known.Line == site.Line }) {
			v.failures = append(v.failures, site)
		}
		return
	}
	v.doubtIf(decoding.uncertain, "an UnmarshalJSON decodes it in its own way")
	if events[rule] == appeared || len(steps) <= len(path) && !decoding.uncertain {
		return
	}
	v.doubtIf(t.Assumed && len(t.Root.Children) == 0, "the SDK hands the response on in a way that could not be followed")
	a.reach(v, []*flow.Place{t.Root}, path, events[rule], change)
	// The same struct comes from other calls too, which were perhaps not probed.
	if i := slices.IndexFunc(steps, func(s wire.Step) bool { return a.isModel(s.Type) }); i >= 0 && (i < len(path) || events[rule] == emptyObject) {
		a.reach(v, a.models[wire.Deref(steps[i].Type)], path[i:], events[rule], change)
	}
}

// reach looks at every use at and below path, starting from places.
func (a *Analysis) reach(v *verdict, places []*flow.Place, path schema.Path, e event, change diff.Change) {
	for _, step := range path {
		for _, above := range withInsides(places) {
			for _, u := range above.Uses {
				// What takes a whole struct takes its fields.
				a.doubtIfLost(v, u)
				v.read = v.read || u.Kind == flow.Whole
			}
		}
		places = childrenAt(places, step)
	}
	for _, place := range places {
		if place.Guessed && path[len(path)-1] != schema.AnyValue {
			v.doubtIf(true, "its object is read under keys that are only known at run time")
			continue
		}
		place.Walk(func(below *flow.Place) {
			for _, u := range below.Uses {
				v.read = true
				if len(below.Path) == len(place.Path) {
					a.doubtIfLost(v, u)
					v.doubtIf(u.Kind == flow.Parsed && e&(revalued|emptyString) != 0, "the code parses it")
				}
				if triggers(u, below, len(place.Path), e, change.New) {
					v.panics = append(v.panics, placedUse{u, below})
				}
			}
		})
	}
}

// triggers reports whether an event, at the given depth on the way down to a
// place, makes a use of that place panic.
func triggers(u flow.Use, place *flow.Place, depth int, e event, now *schema.Node) bool {
	if u.Kind < flow.Deref {
		return false
	}
	if depth < len(place.Path) {
		// Below what is gone, all is zero, unless something on the way was checked.
		return e&(null|absent|retyped) != 0 && u.Floor < depth && !u.Present || e&emptyObject != 0 && u.Floor <= depth && !u.Present
	}
	isNil := (e&null != 0 || e&absent != 0 && !u.Present) && (u.Floor < depth || u.Kind == flow.Index)
	switch u.Kind {
	case flow.Assert:
		return isNil || e&retyped != 0 && now.Types.Kinds()&^wire.Natural(u.Asserted).Kinds() != 0
	case flow.Index:
		return isNil && u.Floor < depth || e&emptyArray != 0 || e&retyped != 0 && types.IsInterface(place.Type)
	case flow.SplitIndex:
		return isNil || e&emptyString != 0
	}
	return isNil || e&emptyArray != 0 && u.OnEmpty || e&retyped != 0 && types.IsInterface(place.Type)
}

// declaration points at the field, or failing that the call, that cannot decode.
func (a *Analysis) declaration(t tie, d decoding, steps []wire.Step) diff.Site {
	last := steps[len(steps)-1]
	site := a.site(t.Pos, typeName(t.Root.Type))
	if named, ok := wire.Deref(last.Type).(*types.Named); ok && d.atType && a.program.Role(named.Obj().Pkg()) >= program.Library {
		site = a.site(named.Obj().Pos(), typeName(named))
	} else if last.Field.Var != nil {
		site = a.site(last.Field.Pos(), last.Field.Name())
		if owner, ok := last.Owner.(*types.Named); ok {
			site.Function = typeName(owner) + "." + last.Field.Name()
		}
	}
	site.Guard = d.failure
	return site
}
