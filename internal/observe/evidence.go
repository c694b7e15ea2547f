package observe

import (
	"context"
	"maps"
	"slices"

	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/graphql"
	"github.com/drift/drift/internal/format/har"
	"github.com/drift/drift/internal/format/stored"
	"github.com/drift/drift/internal/format/vcr"
	"github.com/drift/drift/internal/schema"
)

// Evidence reads all that says what an API answers: the snapshots, and the recordings and models that lie in dir,
// which may be empty. What has been seen, own included, comes before what a model allows.
func (o *Observer) Evidence(ctx context.Context, dir string, own ...*schema.Set) Observation {
	o.Progress("reading snapshots and recordings")
	recordings, _ := Discover(o.Config.Snapshots, stored.Format.Name) // there need be none
	var inSource []Found
	var walkErr error
	if dir != "" {
		formats := append(format.Models(), vcr.Format.Name, har.Format.Name, stored.Format.Name)
		inSource, walkErr = Discover(dir, formats...)
	}
	var models []Found
	for _, found := range inSource {
		if slices.Contains(format.Models(), found.Format) {
			models = append(models, found)
		} else {
			recordings = append(recordings, found)
		}
	}

	seen := o.ReadAll(ctx, recordings)
	if walkErr != nil {
		seen.Errors = slices.Insert(seen.Errors, 0, walkErr)
	}
	committed := o.readModels(ctx, dir, models)
	seen.Notices = append(seen.Notices, committed.Notices...)
	seen.Sets = o.answersIn(ctx, dir, slices.Concat(seen.Sets, own, committed.Sets))
	return seen
}

// answersIn returns the sets of responses, and then the models. A GraphQL schema becomes the answers to its queries.
func (o *Observer) answersIn(ctx context.Context, dir string, all []*schema.Set) []*schema.Set {
	var responses, models []*schema.Set
	for _, set := range all {
		switch {
		case set.Kind == schema.Responses:
			responses = append(responses, set)
		case set.Kind == schema.GraphQL:
			queries := o.SourceQueries(ctx, dir)
			for _, other := range all {
				maps.Copy(queries, other.Queries)
			}
			models = append(models, graphql.Parse(queries).Of(set).Apply(set).Answers)
		case set.Kind.IsModel():
			models = append(models, set)
		}
	}
	return append(responses, models...)
}
