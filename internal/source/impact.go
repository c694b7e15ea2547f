package source

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/wire"
)

// Judges reports whether the source has any bearing on a finding.
func Judges(f *finding.Finding) bool {
	return f.Event != 0 && (f.Kind == schema.Responses || f.Kind == schema.OpenAPI) && (f.Event != finding.Appeared || len(f.Path) > 0)
}

type placedUse struct {
	flow.Use
	place *flow.Place
}

// verdict gathers what one change does in all the code that it reaches.
type verdict struct {
	panics   []placedUse
	failures []finding.Site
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
func (a *Analysis) Judge(f *finding.Finding) {
	var v verdict
	for _, change := range f.Changes {
		if doubt := undecoded(change); doubt != "" {
			v.doubtIf(true, doubt)
			continue
		}
		ties := a.tie(change.Contract, shapeOf(change))
		v.doubtIf(len(ties) == 0, "no Go type was found for "+change.Contract.String()+"; name one under `types`")
		for _, t := range ties {
			a.judge(&v, f.Event, change, t)
		}
	}
	switch {
	case len(v.failures) > 0:
		f.Settle(finding.Verdict{Impact: finding.DecodeError, Sites: v.failures})
	case len(v.panics) > 0:
		f.Settle(finding.Verdict{Impact: finding.Panic, Sites: a.sites(v.panics)})
	case v.doubt != "" || a.flow.Incomplete:
		f.Settle(finding.Verdict{Impact: finding.Unknown, Doubt: cmp.Or(v.doubt, "the analysis did not finish")})
	case v.read:
		f.Settle(finding.Verdict{Impact: finding.ZeroValue})
	default:
		f.Settle(finding.Verdict{Impact: finding.Unread})
	}
}

// undecoded says why the analysis, which knows only JSON bodies, cannot follow a change; or is empty.
func undecoded(change finding.Change) string {
	switch {
	case change.OldContract != nil && change.OldContract.XML:
		return "the response is XML, whose decoding is not followed"
	case slices.Contains(change.Path, schema.Embedded):
		return "it is in JSON inside a string, whose decoding is not followed"
	}
	return ""
}

// shapeOf returns the contract as it was when the code was written for it.
func shapeOf(change finding.Change) *schema.Node {
	for _, contract := range []*schema.Contract{change.OldContract, change.NewContract} {
		if contract != nil && contract.Root != nil {
			return contract.Root
		}
	}
	return &schema.Node{}
}

func (a *Analysis) judge(v *verdict, e finding.Event, change finding.Change, t tie) {
	if !change.Path.HasPrefix(t.anchor) && e != finding.BrokenBody {
		v.doubtIf(true, "it is in an envelope that the client unwraps")
		return
	}
	path := change.Path[min(len(t.anchor), len(change.Path)):]
	steps := a.mapper.Walk(t.Root.Type, path)
	decoding := a.decode(e, change, t, path, steps)
	if decoding.failure != "" {
		if site := a.declaration(t, decoding, steps); !slices.ContainsFunc(v.failures, func(known finding.Site) bool { return known.File == site.File && known.Line == site.Line }) {
			v.failures = append(v.failures, site)
		}
		return
	}
	v.doubtIf(decoding.uncertain, "an UnmarshalJSON decodes it in its own way")
	if e == finding.Appeared || len(steps) <= len(path) && !decoding.uncertain {
		return
	}
	v.doubtIf(t.Assumed && len(t.Root.Children) == 0, "the SDK hands the response on in a way that could not be followed")
	a.reach(v, []*flow.Place{t.Root}, path, e, change)
	// The same struct comes from other calls too, which were perhaps not probed.
	if i := slices.IndexFunc(steps, func(s wire.Step) bool { return a.isModel(s.Type) }); i >= 0 && (i < len(path) || e == finding.EmptyObject) {
		a.reach(v, a.models[wire.Deref(steps[i].Type)], path[i:], e, change)
	}
}

// reach looks at every use at and below path, starting from places.
func (a *Analysis) reach(v *verdict, places []*flow.Place, path schema.Path, e finding.Event, change finding.Change) {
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
					v.doubtIf(u.Kind == flow.Parsed && e&(finding.Revalued|finding.EmptyString) != 0, "the code parses it")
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
func triggers(u flow.Use, place *flow.Place, depth int, e finding.Event, now *schema.Node) bool {
	if u.Kind < flow.Deref {
		return false
	}
	if depth < len(place.Path) {
		// Below what is gone, all is zero, unless something on the way was checked.
		return e&(finding.Null|finding.Absent|finding.Retyped) != 0 && u.Floor < depth && !u.Present || e&finding.EmptyObject != 0 && u.Floor <= depth && !u.Present
	}
	isNil := (e&finding.Null != 0 || e&finding.Absent != 0 && !u.Present) && (u.Floor < depth || u.Kind == flow.Index)
	switch u.Kind {
	case flow.Assert:
		return isNil || e&finding.Retyped != 0 && now.Types.Kinds()&^wire.Natural(u.Asserted).Kinds() != 0
	case flow.Index:
		return isNil && u.Floor < depth || e&finding.EmptyArray != 0 || e&finding.Retyped != 0 && types.IsInterface(place.Type)
	case flow.SplitIndex:
		return isNil || e&finding.EmptyString != 0
	}
	return isNil || e&finding.EmptyArray != 0 && u.OnEmpty || e&finding.Retyped != 0 && types.IsInterface(place.Type)
}

// declaration points at the field, or failing that the call, that cannot decode.
func (a *Analysis) declaration(t tie, d decoding, steps []wire.Step) finding.Site {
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
