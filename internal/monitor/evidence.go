package monitor

import (
	"context"
	"maps"
	"slices"

	"github.com/drift/drift/internal/format/graphql"
	"github.com/drift/drift/internal/format/har"
	"github.com/drift/drift/internal/format/stored"
	"github.com/drift/drift/internal/format/vcr"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
)

// evidence reads the snapshots, and the recordings and models that lie in dir, which may be empty.
// What has been seen, own included, comes before what a model allows.
func (m *Monitor) evidence(ctx context.Context, r *report.Report, dir string, own ...*schema.Set) []*schema.Set {
	observer := observe.New(m.Config, m.Stdin)
	defer observer.Close()
	snapshots, _ := observe.Discover(m.Config.Snapshots, stored.Format.Name) // there need be none
	var recordings []observe.Found
	var committed observe.Observation
	if dir != "" {
		var err error
		recordings, err = observe.Discover(dir, vcr.Format.Name, har.Format.Name, stored.Format.Name)
		r.Fail("", err)
		committed = observer.Models(ctx, dir)
	}
	seen := observer.ReadAll(ctx, slices.Concat(snapshots, recordings))
	note(r, "", seen)
	note(r, "", committed)

	all := slices.Concat(seen.Sets, own, committed.Sets)
	var responses, models []*schema.Set
	for _, set := range all {
		switch {
		case set.Kind == schema.Responses:
			responses = append(responses, set)
		case set.Kind == schema.GraphQL:
			queries := observer.SourceQueries(ctx, dir)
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
