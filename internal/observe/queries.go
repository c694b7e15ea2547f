package observe

import (
	"context"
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

// KeepOnlyQueries gives a GraphQL schema the queries of the recordings beside it, which then count for nothing else.
func (seen *Observation) KeepOnlyQueries() {
	model := seen.Find(schema.GraphQL)
	recordings := seen.Find(schema.Responses)
	if model == nil || recordings == nil || len(recordings.Queries) == 0 {
		return
	}
	maps.Copy(model.Queries, recordings.Queries)
	seen.Sets = slices.DeleteFunc(seen.Sets, func(set *schema.Set) bool { return set == recordings })
	seen.Notices = append(seen.Notices,
		"the recordings beside the GraphQL schema only gave their queries; their answers were not compared")
}

func (o *Observer) addSourceQueries(ctx context.Context, seen *Observation) {
	for _, set := range seen.Sets {
		if set.Kind == schema.GraphQL {
			maps.Copy(set.Queries, o.SourceQueries(ctx, o.Config.Source))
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
		seen := o.files(ctx, ".", []string{each.Path}, o.Config.Options(nil), "")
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
	for {
		at, kind, spelled := tokens.Scan()
		if kind == token.EOF {
			return
		}
		mayBeQuery := strings.Contains(spelled, "{") || strings.Contains(spelled, "graphql:")
		if kind != token.STRING || !mayBeQuery {
			continue
		}
		literal, _ := strconv.Unquote(spelled) // empty if it is malformed
		where := fmt.Sprintf("%s:%d", name, file.Line(at))
		switch {
		case graphql.IsOperation(literal):
			queries[schema.Query{Text: literal}] = where
		case strings.Contains(literal, `graphql:"`):
			queries[unreadable(name)] = where
		}
	}
}
