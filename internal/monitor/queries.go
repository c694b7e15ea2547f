package monitor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/format/graphql"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/phrase"
)

const noQueryAsks = "no query asks for it"

// compareSets compares a GraphQL schema as the provider's queries see it, and anything else as it is.
func compareSets(before, after *schema.Set) diff.Comparison {
	if before.Kind != schema.GraphQL {
		return diff.Compare(before, after)
	}
	if after.Kind == schema.Responses {
		return diff.Compare(graphql.Parse(after.Queries).Of(before).Apply(before).Answers, after)
	}
	queries := maps.Clone(before.Queries)
	maps.Copy(queries, after.Queries)
	operations := graphql.Parse(queries).Of(before)
	was := operations.Apply(before)
	is := operations.Apply(after)

	whole := diff.Compare(before, after)
	if len(was.Answers.Contracts) == 0 {
		whole.Notes = append(whole.Notes, "no query for this GraphQL schema was found, so every type counts and no line can be named; put recordings or .graphql operations beside it")
		return whole
	}
	narrowed := diff.Compare(was.Answers, is.Answers)
	// Queries that the source puts together at run time may ask for anything, unless they were recorded.
	unread := collect.SortedUnion(was.Unread, is.Unread)
	complete := len(unread) == 0 || operations.Recorded
	var rest []diff.Difference
	for _, v := range whole.Differences {
		required := v.New != nil && !v.New.Optional && (v.Old == nil || v.Old.Optional)
		switch {
		case was.Selects(v.Contract, v.Path):
			continue // the answers show it, under the query's own path
		case complete && !was.Sends(v.Contract, v.Path, required) && v.Rule.Severity > finding.Info:
			v.MayBeUnasked = len(unread) > 0
			if !v.MayBeUnasked {
				v.Unasked = noQueryAsks
			}
		}
		rest = append(rest, v)
	}
	narrowed.Differences = append(narrowed.Differences, rest...)
	narrowed.Compared = whole.Compared
	narrowed.Notes = slices.Concat(whole.Notes, narrowingNotes(len(was.Answers.Contracts), rest, unread, complete))
	return narrowed
}

func narrowingNotes(operations int, verdicts []diff.Difference, unread []string, complete bool) (notes []string) {
	const mostNamed = 5
	lowered := 0
	for _, f := range diff.Group("", verdicts) {
		if f.Because == noQueryAsks {
			lowered++
		}
	}
	if lowered > 0 {
		notes = append(notes, fmt.Sprintf("the GraphQL schema has %s to what none of %s asks for, lowered to info", phrase.Plural(lowered, "change"), phrase.Plural(operations, "operation")))
	}
	for i := range unread {
		unread[i] = cmp.Or(unread[i], "a recording")
	}
	switch {
	case !complete:
		notes = append(notes, "every GraphQL type counts, since the queries in "+phrase.Few(unread, mostNamed)+" are not whole as written; record the provider's calls to narrow it")
	case len(unread) > 0:
		notes = append(notes, "the queries in "+phrase.Few(unread, mostNamed)+" are not whole as written, so a change to what no recording asks for is a warning")
	}
	return notes
}
