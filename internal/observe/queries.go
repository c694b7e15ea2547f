package observe

import (
	"context"
	"errors"
	"fmt"
	"go/scanner"
	"go/token"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/drift/drift/internal/format/graphql"
	"github.com/drift/drift/internal/format/har"
	"github.com/drift/drift/internal/format/vcr"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/schema"
)

var errOnlyOperations = errors.New("GraphQL operations were not inspected, since no schema is beside them; name it too")

// complete finishes the models that are spread over files, and drops those that cannot be.
func (seen *Observation) complete() {
	// A model with a file that could not be read lacks types for that reason.
	explained := len(seen.Errors) > 0
	others := len(seen.Sets) > 1
	seen.Sets = slices.DeleteFunc(seen.Sets, func(set *schema.Set) bool {
		err := set.Complete()
		if err == nil && set.Kind.IsModel() && len(set.Contracts) == 0 {
			err = fmt.Errorf("this is %s with no operation to inspect; name one that has some", set.Kind.Phrase())
			if set.Kind == schema.GraphQL {
				err = errOnlyOperations
			}
			if others {
				seen.Notices = append(seen.Notices, err.Error())
				return true
			}
		}
		if err != nil && !explained {
			seen.Errors = append(seen.Errors, err)
		}
		return err != nil
	})
}

// Find returns the set of a kind, or nil.
func (seen *Observation) Find(kind schema.Kind) *schema.Set {
	if i := slices.IndexFunc(seen.Sets, func(set *schema.Set) bool { return set.Kind == kind }); i >= 0 {
		return seen.Sets[i]
	}
	return nil
}

// keepToResponses passes over a model that lies among the recordings of a probe, which goes on watching those.
func (seen *Observation) keepToResponses() {
	if seen.Find(schema.Responses) == nil {
		return
	}
	seen.Sets = slices.DeleteFunc(seen.Sets, func(set *schema.Set) bool {
		if set.Kind.IsModel() {
			seen.Notices = append(seen.Notices, set.Kind.Phrase()+" among its files was not inspected, since its snapshot holds responses; give that a probe of its own")
		}
		return set.Kind.IsModel()
	})
}

// Narrow gives a GraphQL schema the queries of the recordings beside it, which then count for nothing else.
func (seen *Observation) Narrow() {
	model := seen.Find(schema.GraphQL)
	recordings := seen.Find(schema.Responses)
	if model == nil || recordings == nil || len(recordings.Queries) == 0 {
		return
	}
	maps.Copy(model.Queries, recordings.Queries)
	seen.Sets = slices.DeleteFunc(seen.Sets, func(set *schema.Set) bool { return set == recordings })
	seen.Notices = append(seen.Notices, "the recordings beside the GraphQL schema only gave their queries; their answers were not compared")
}

func (o *Observer) addSourceQueries(ctx context.Context, seen *Observation) {
	for _, set := range seen.Sets {
		if set.Kind == schema.GraphQL {
			maps.Copy(set.Queries, o.SourceQueries(ctx, o.config.Source))
		}
	}
}

// SourceQueries returns the GraphQL queries in the run's one checkout. dir may be empty.
func (o *Observer) SourceQueries(ctx context.Context, dir string) schema.Queries {
	if dir == "" {
		return schema.Queries{}
	}
	o.seekQueries.Do(func() { o.sourceQueries = o.findQueries(ctx, dir) })
	return maps.Clone(o.sourceQueries)
}

// findQueries looks in recordings, in files of operations and in
// Go's strings. A file that cannot be read counts as a query that cannot, since it may hold one.
func (o *Observer) findQueries(ctx context.Context, dir string) schema.Queries {
	queries := schema.Queries{}
	// A folder that cannot be walked is reported by the analysis of its source.
	found, _ := Discover(dir, vcr.Format.Name, har.Format.Name, graphql.Format.Name)
	for _, each := range found {
		seen := o.files(ctx, ".", []string{each.Path}, o.config.Options(nil), "")
		for _, set := range seen.Sets {
			maps.Copy(queries, set.Queries)
		}
		if len(seen.Errors) > 0 {
			queries[unreadable(each.Path)] = each.Path
		}
	}
	_ = probe.Walk(dir, func(name string) {
		if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") && ctx.Err() == nil {
			addLiterals(queries, name)
		}
	})
	return queries
}

// unreadable returns a query that stands for those of a file, and does not parse.
func unreadable(file string) schema.Query { return schema.Query{Text: "?" + file} }

// addLiterals adds the strings of a Go file that start as a query does. Struct tags
// show that a library puts queries together, which only a recording can then show.
func addLiterals(queries schema.Queries, name string) {
	text, err := os.ReadFile(name)
	if err != nil {
		queries[unreadable(name)] = name
		return
	}
	var tokens scanner.Scanner
	file := token.NewFileSet().AddFile(name, -1, len(text))
	tokens.Init(file, text, nil, 0)
	for at, kind, spelled := tokens.Scan(); kind != token.EOF; at, kind, spelled = tokens.Scan() {
		if kind != token.STRING || !strings.Contains(spelled, "{") && !strings.Contains(spelled, "graphql:") {
			continue
		}
		literal, _ := strconv.Unquote(spelled) // empty if it is malformed
		switch where := fmt.Sprintf("%s:%d", name, file.Line(at)); {
		case graphql.IsOperation(literal):
			queries[schema.Query{Text: literal}] = where
		case strings.Contains(literal, `graphql:"`):
			queries[unreadable(name)] = where
		}
	}
}
