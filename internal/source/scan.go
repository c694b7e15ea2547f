package source

import (
	"cmp"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/wire"
)

const scanProbe = "scan"

// Hazard is one field that the code trusts without a guard.
type Hazard struct {
	// Field names it as the code does, such as godo.Droplet.Region.
	Field string
	Sites []finding.Site
	uses  []placedUse
}

// Hazards lists every unguarded use, by field.
func (a *Analysis) Hazards() []*Hazard {
	byField := map[string]*Hazard{}
	for _, origin := range a.flow.Origins {
		origin.Root.Walk(func(place *flow.Place) {
			for _, u := range place.Uses {
				if u.Kind >= flow.Deref {
					name := a.fieldName(place, u)
					byField[name] = cmp.Or(byField[name], &Hazard{Field: name})
					byField[name].uses = append(byField[name].uses, placedUse{u, place})
				}
			}
		})
	}
	hazards := slices.SortedFunc(maps.Values(byField), func(x, y *Hazard) int { return strings.Compare(x.Field, y.Field) })
	for _, h := range hazards {
		h.Sites = a.sites(h.uses)
	}
	return hazards
}

// modelAbove returns the resource's struct that a place lies in, or nil.
func (a *Analysis) modelAbove(place *flow.Place) (model *flow.Place) {
	for above := place.Parent; above != nil; above = above.Parent {
		if a.isModel(above.Type) && len(above.Path) < len(place.Path) {
			model = above
		}
	}
	return model
}

func (a *Analysis) fieldName(place *flow.Place, u flow.Use) string {
	if host := place.Origin.Host; host != "" {
		return host + "() in " + functionName(u.Func)
	}
	top := cmp.Or(a.modelAbove(place), place.Origin.Root)
	name := "response"
	if t := strings.TrimLeft(typeName(wire.Deref(top.Type)), "[]*"); !strings.ContainsAny(t, "{ ") && !strings.HasPrefix(t, "map[") && !types.IsInterface(top.Type) {
		name = t
	} else if i := slices.IndexFunc(a.responses, func(r *response) bool { return r.Origin == place.Origin }); len(a.responses[i].routes) > 0 {
		name += " of " + strings.ReplaceAll(slices.Min(slices.DeleteFunc(slices.Clone(a.responses[i].texts), func(text string) bool { return !isRoute(text) })), flow.Hole, "{}")
	}
	return name + strings.TrimPrefix(place.Path[len(top.Path):].String(), "$")
}

// sighting is a contract's node for the top of a response or for a resource's struct.
type sighting struct {
	contract schema.ID
	path     schema.Path
	node     *schema.Node
}

// evidence is what recordings and snapshots have seen of the code's types.
type evidence struct {
	origins map[*flow.Origin][]sighting
	models  map[types.Type][]sighting
}

func (a *Analysis) gather(sets []*schema.Set) evidence {
	e := evidence{map[*flow.Origin][]sighting{}, map[types.Type][]sighting{}}
	for _, set := range sets {
		for _, contract := range set.Sorted() {
			if contract.Root == nil || contract.XML {
				continue
			}
			for _, t := range a.tie(contract.ID, contract.Root) {
				top := sighting{contract.ID, t.anchor, contract.Root.At(t.anchor)}
				e.origins[t.Origin] = append(e.origins[t.Origin], top)
				a.findModels(e, wire.Step{Type: t.Root.Type}, top)
			}
		}
	}
	return e
}

func (a *Analysis) findModels(e evidence, at wire.Step, s sighting) {
	if model := wire.Deref(at.Type); a.isModel(model) {
		if !slices.ContainsFunc(e.models[model], func(known sighting) bool { return known.node == s.node }) {
			e.models[model] = append(e.models[model], s)
		}
		return
	}
	for step, child := range s.node.Children {
		if below, ok := a.mapper.Child(at, step); ok {
			a.findModels(e, below, sighting{s.contract, s.path.With(step), child})
		}
	}
}

// Findings ranks hazards by what the sets have seen of their fields.
func (a *Analysis) Findings(hazards []*Hazard, sets []*schema.Set) []*finding.Finding {
	e := a.gather(sets)
	var findings []*finding.Finding
	for _, h := range hazards {
		findings = append(findings, a.rank(h, e))
	}
	finding.Sort(findings)
	return findings
}

func (a *Analysis) rank(h *Hazard, e evidence) *finding.Finding {
	first := h.uses[0].place
	rule, predicate := diff.TrustedUnobserved, "is trusted without a guard, and no probe has observed it"
	path, contracts, states := first.Path, []schema.ID{}, map[string]bool{}
	for _, u := range h.uses {
		top, sightings := u.place.Origin.Root, e.origins[u.place.Origin]
		if model := a.modelAbove(u.place); model != nil {
			top, sightings = model, e.models[wire.Deref(model.Type)]
		}
		for _, s := range sightings {
			state, observed := stateOf(u, s.node, len(top.Path))
			if state != "" {
				path, contracts, states[state] = slices.Concat(s.path, u.place.Path[len(top.Path):]), append(contracts, s.contract), true
			} else if observed {
				rule, predicate = diff.Trusted, "is trusted without a guard, and has always been there"
			}
		}
	}
	if last := len(first.Path) - 1; last >= 0 && first.Path[last] == schema.AnyElem && h.uses[0].Kind == flow.Deref {
		// Every loop over pointers does this, and few APIs ever send a null element.
		rule, predicate = diff.Trusted, "is trusted to hold no null"
	}
	seen := strings.Join(slices.Sorted(maps.Keys(states)), " or ")
	switch {
	case first.Origin.Host != "":
		rule, predicate = diff.RawConfigTrusted, "goes into GetAttr unchecked, which panics where the host leaves it null"
	case seen != "":
		rule, predicate = diff.TrustedSeenMissing, "is trusted without a guard, but has been seen "+seen
	}
	f := h.finding(rule, scanProbe, predicate)
	if seen != "" {
		f.Path, f.Contracts, f.After = path, schema.SortedIDs(contracts), seen
	}
	return f
}

func (h *Hazard) finding(rule finding.RuleID, probe, predicate string) *finding.Finding {
	f := diff.LookUp(rule).NewFinding(probe, h.Field)
	f.Kind, f.Path, f.Contracts, f.Before, f.After = schema.Responses, h.uses[0].place.Path, []schema.ID{{Subject: h.Field}}, "trusted", "trusted"
	f.Impact, f.Sites = finding.Panic, h.Sites
	f.Describe(h.Field+" "+predicate, finding.Rate{})
	return f
}

// stateOf says how a use's value has been seen, if that was in a way that
// makes it panic, and whether it has been seen at all.
func stateOf(u placedUse, n *schema.Node, depth int) (state string, observed bool) {
	for _, step := range u.place.Path[depth:] {
		parent := n
		if n = childFor(parent, step); n == nil && (step.Kind != schema.FieldStep || !parent.Types.Has(schema.Object)) {
			return "", false
		}
		depth++
		seen := map[string]finding.Event{"absent": finding.Absent}
		if n != nil {
			seen = statesOf(n)
		}
		for _, name := range slices.Sorted(maps.Keys(seen)) {
			if triggers(u.Use, u.place, depth, seen[name], n) {
				return name, true
			}
		}
		if n == nil {
			return "", false
		}
	}
	return "", true
}

func childFor(n *schema.Node, step schema.Step) *schema.Node {
	if child := n.Child(step); child != nil || step.Kind != schema.FieldStep {
		return child
	}
	for key, field := range n.Fields {
		if strings.EqualFold(key, step.Key) {
			return field
		}
	}
	return n.Values
}

func statesOf(n *schema.Node) map[string]finding.Event {
	states := map[string]finding.Event{}
	for name, state := range map[string]struct {
		seen bool
		finding.Event
	}{"null": {n.Types.Has(schema.Null), finding.Null}, "absent": {n.Optional, finding.Absent}, "empty": {n.EmptyArray || n.EmptyString, finding.EmptyArray | finding.EmptyString}} {
		if state.seen {
			states[name] = state.Event
		}
	}
	return states
}
