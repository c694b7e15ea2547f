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
	path  schema.Path
	risk  risk
	// seenAs lists the states in which contracts have shown it.
	seenAs []string
	// allowedAs lists those that a model allows, and model is that one.
	allowedAs []string
	model     *schema.Set
	contracts []schema.ID
}

// risk orders what is known of a hazard's field, least alarming first.
type risk uint8

const (
	unobserved risk = iota
	// nullElement is a loop over pointers. Every one does this, and few APIs ever send a null element.
	nullElement
	alwaysThere
	// unpromised is allowed by a model that requires hardly any field, and allowed by any other.
	unpromised
	allowed
	seenMissing
	rawValue
)

// Survey is what a scan of the whole provider found.
type Survey struct {
	Hazards []*Hazard
	// Responses counts the places where one is decoded, and Followed those of which no part escapes.
	Responses, Followed int
	// Entries counts the functions that make requests and that the analysis started from, and Unfinished those that it gave up on.
	Entries, Unfinished int
}

// Scan lists every unguarded use, by field, with what the sets have seen of that. After an error it has those found so far.
func (s Source) Scan(ctx context.Context, sets []*schema.Set) (Survey, error) {
	var survey Survey
	byField := map[string]*Hazard{}
	err := within(ctx, s, func(ctx context.Context, w *program.Workspace, give func(Survey)) error {
		return s.analyseAll(ctx, w, func(a *analysis) { give(a.survey(ctx, sets)) })
	}, func(part Survey) {
		survey.Responses = survey.Responses + part.Responses
		survey.Followed = survey.Followed + part.Followed
		survey.Entries = survey.Entries + part.Entries
		survey.Unfinished = survey.Unfinished + part.Unfinished
		for _, h := range part.Hazards {
			byField[h.Field] = byField[h.Field].join(h)
		}
	})
	survey.Hazards = slices.SortedFunc(maps.Values(byField), func(x, y *Hazard) int { return strings.Compare(x.Field, y.Field) })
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
	h.seenAs = append(h.seenAs, other.seenAs...)
	h.contracts = append(h.contracts, other.contracts...)
	return h
}

func (a *analysis) survey(ctx context.Context, sets []*schema.Set) Survey {
	survey := Survey{Entries: a.flow.Entries, Unfinished: len(a.flow.Unfinished)}
	byField := map[string][]flow.Use{}
	responses := map[*flow.Origin]*bind.Response{}
	for _, r := range a.binder.Responses {
		responses[r.Origin] = r
	}
	for _, origin := range a.flow.Origins {
		used, escapes := false, false
		origin.Root.Walk(func(place *flow.Place) {
			for _, u := range place.Uses {
				used = true
				escapes = escapes || u.Kind == flow.Escape
				if u.Kind.Panics() {
					name := a.fieldName(u, responses[origin])
					byField[name] = append(byField[name], u)
				}
			}
		})
		if used && origin.Host == "" {
			survey.Responses++
			if !escapes {
				survey.Followed++
			}
		}
	}
	seen := a.gather(ctx, sets)
	for name, uses := range byField {
		h := &Hazard{Field: name, Sites: a.sites(uses), path: uses[0].Place().Path}
		a.assess(h, uses, seen)
		survey.Hazards = append(survey.Hazards, h)
	}
	return survey
}

func (a *analysis) fieldName(u flow.Use, r *bind.Response) string {
	place := u.Place()
	if r == nil {
		return place.Origin.Host + "() in " + functionName(u.Func)
	}
	top := cmp.Or(a.binder.ModelAbove(place), place.Origin.Root)
	name := strings.TrimLeft(bind.TypeName(wire.Deref(top.Type)), "[]*")
	if strings.ContainsAny(name, "{ ") || strings.HasPrefix(name, "map[") || types.IsInterface(top.Type) || top == r.Root && r.Generic {
		name = "response"
		if route := r.Route(); route != "" {
			name += " of " + route
		} else if r.Generic {
			name += " in " + functionName(u.Func)
		}
	}
	return name + strings.TrimPrefix(place.Path[len(top.Path):].String(), "$")
}
