package source

import (
	"cmp"
	"context"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/bind"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/wire"
)

const scanProbe = "scan"

// Hazard is one field that the code trusts without a guard.
type Hazard struct {
	// Field names it as the code does, such as godo.Droplet.Region.
	Field string
	Sites []finding.Site
	key   FieldKey
	path  schema.Path
	risk  risk
	// byCode is how likely the code alone makes its panic.
	byCode finding.Likelihood
	// seenAs lists the states in which the contracts have shown it.
	seenAs    []state
	contracts []schema.ID
	// allowedAs lists the states that the published model allows.
	allowedAs []state
	model     *schema.Set
}

// FieldKey names a field in a way that lasts from one checkout to the next, so it has no function's name in it.
type FieldKey string

// risk orders what is known of a hazard's field, least alarming first.
type risk uint8

const (
	unobserved risk = iota
	// nullElement is a loop that trusts each pointer in a list. Every provider has many, and few APIs send a null there.
	nullElement
	alwaysThere
	// unpromised may be missing by a model that requires hardly any field, which says little.
	unpromised
	// allowed may be missing by any other model.
	allowed
	seenMissing
	// rawValue is no response, but a raw configuration, plan or state.
	rawValue
)

// Survey is what a scan of the whole provider found.
type Survey struct {
	Hazards []*Hazard
	// Responses counts the places where one is decoded, and Followed those of which no part escapes.
	Responses, Followed int
	// Entries counts the functions that the analysis started from, and Unfinished those that it gave up on.
	Entries, Unfinished int
}

// Scan lists every unguarded use, by field, with what the sets have seen of that field. After an error it has
// those found so far.
func (s Source) Scan(ctx context.Context, sets []*schema.Set) (Survey, error) {
	var survey Survey
	byField := map[string]*Hazard{}
	work := func(ctx context.Context, w *program.Workspace, give func(Survey)) error {
		return s.analyseAll(ctx, w, func(a *analysis) { give(a.survey(ctx, sets)) })
	}
	err := within(ctx, s, work, func(part Survey) {
		survey.Responses += part.Responses
		survey.Followed += part.Followed
		survey.Entries += part.Entries
		survey.Unfinished += part.Unfinished
		for _, h := range part.Hazards {
			byField[h.Field] = byField[h.Field].join(h)
		}
	})
	for _, field := range slices.Sorted(maps.Keys(byField)) {
		survey.Hazards = append(survey.Hazards, byField[field])
	}
	return survey, err
}

// join takes the same field from another load. h may be nil.
func (h *Hazard) join(other *Hazard) *Hazard {
	if h == nil {
		return other
	}
	if other.risk > h.risk {
		h, other = other, h
	}
	h.Sites = finding.Verdict{Sites: h.Sites}.Worst(finding.Verdict{Sites: other.Sites}).Sites
	slices.SortFunc(h.Sites, compareSites)
	h.byCode = max(h.byCode, other.byCode)
	h.seenAs = append(h.seenAs, other.seenAs...)
	h.contracts = append(h.contracts, other.contracts...)
	return h
}

func (a *analysis) survey(ctx context.Context, sets []*schema.Set) Survey {
	survey := Survey{Entries: a.flow.Entries, Unfinished: len(a.flow.Unfinished)}
	escapes := func(u flow.Use) bool { return u.Kind == flow.Escape }
	for _, r := range a.binder.Responses {
		uses := r.Root.AllUses()
		if len(uses) == 0 {
			continue
		}
		survey.Responses++
		if !slices.ContainsFunc(uses, escapes) {
			survey.Followed++
		}
	}
	seen := a.gather(ctx, sets)
	for name, uses := range a.panicsByField() {
		h := &Hazard{Field: name.shown, key: name.key, Sites: a.sites(uses), path: uses[0].Place().Path}
		seen.assess(h, uses)
		survey.Hazards = append(survey.Hazards, h)
	}
	return survey
}

func (a *analysis) panicsByField() map[fieldName][]flow.Use {
	responses := map[*flow.Origin]*bind.Response{}
	for _, r := range a.binder.Responses {
		responses[r.Origin] = r
	}
	byField := map[fieldName][]flow.Use{}
	for _, origin := range a.flow.Origins {
		for _, u := range origin.Root.AllUses() {
			if u.Kind.Panics() {
				name := a.fieldName(u, responses[origin])
				byField[name] = append(byField[name], u)
			}
		}
	}
	return byField
}

type fieldName struct {
	shown string
	key   FieldKey
}

// fieldName names the field that a use panics on: by its struct, or else by its route, or else by the
// function that it is used in. r is nil for a raw value.
func (a *analysis) fieldName(u flow.Use, r *bind.Response) fieldName {
	place := u.Place()
	if r == nil {
		getter := place.Origin.Host + "()"
		return fieldName{shown: getter + " in " + functionName(u.Func), key: FieldKey(getter)}
	}
	top := cmp.Or(a.binder.Resources.Above(place), r.Root)
	below := strings.TrimPrefix(place.Path[len(top.Path):].String(), "$")
	owner := strings.TrimLeft(bind.TypeName(wire.Deref(top.Type)), "[]*")
	isUnnamed := strings.ContainsAny(owner, "{ ") || strings.HasPrefix(owner, "map[") || types.IsInterface(top.Type)
	if isUnnamed || top == r.Root && r.Generic {
		owner = "response"
		if route, known := r.Route(); known {
			owner += " of " + route
		} else if r.Generic {
			return fieldName{shown: owner + " in " + functionName(u.Func) + below, key: FieldKey(owner)}
		}
	}
	return fieldName{shown: owner + below, key: FieldKey(owner + below)}
}
