package judge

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

// Comparison compares a GraphQL schema as the provider's queries see it, and anything else as it is.
func Comparison(before, after *schema.Set) diff.Comparison {
	if before.Kind == schema.GraphQL && after.Kind == schema.Responses {
		promised := graphql.Parse(after.Queries).Of(before).Apply(before).Answers
		return diff.Compare(promised, after)
	}
	return Narrow(before, after, diff.Compare(before, after))
}

// Narrow turns the comparison of two whole GraphQL schemas into that of the answers to the provider's
// queries. A difference that no query depends on is lowered. Any other comparison stays as it is.
func Narrow(before, after *schema.Set, whole diff.Comparison) diff.Comparison {
	if before.Kind != schema.GraphQL {
		return whole
	}
	queries := maps.Clone(before.Queries)
	maps.Copy(queries, after.Queries)
	operations := graphql.Parse(queries).Of(before)
	was := operations.Apply(before)
	is := operations.Apply(after)
	if len(was.Answers.Contracts) == 0 {
		whole.Notes = append(whole.Notes, "no query for this GraphQL schema was found, so every type counts "+
			"and no line can be named; put recordings or .graphql operations beside it")
		return whole
	}
	n := narrowing{operations: len(was.Answers.Contracts), unread: collect.SortedUnion(was.Unread, is.Unread)}
	n.recorded = operations.Recorded
	var rest []diff.Difference
	for _, d := range whole.Differences {
		if was.Selects(d.Contract, d.Path) {
			continue // the answers show it, under the query's own path
		}
		isNewlyRequired := d.New != nil && !d.New.Optional && (d.Old == nil || d.Old.Optional)
		if !was.Sends(d.Contract, d.Path, isNewlyRequired) {
			d = n.lower(d)
		}
		rest = append(rest, d)
	}
	narrowed := diff.Compare(was.Answers, is.Answers)
	narrowed.Differences = append(narrowed.Differences, rest...)
	narrowed.Compared = whole.Compared
	narrowed.Notes = slices.Concat(whole.Notes, n.notes(rest))
	return narrowed
}

// narrowing is how well a provider's queries are known.
type narrowing struct {
	operations int
	// unread names the files whose queries are put together at run time, and so may ask for anything.
	unread []string
	// recorded is set if some recording shows what they do ask for.
	recorded bool
}

// lower takes a difference that no known query depends on.
func (n narrowing) lower(d diff.Difference) diff.Difference {
	switch {
	case d.Rule.Severity == finding.Info:
	case len(n.unread) == 0:
		d.Unasked = "no query asks for it"
	case n.recorded:
		d.MayBeUnasked = true
	}
	return d
}

func (n narrowing) notes(differences []diff.Difference) []string {
	var notes []string
	if lowered := countUnasked(differences); lowered > 0 {
		notes = append(notes, fmt.Sprintf("the GraphQL schema has %s to what none of %s asks for, lowered to info",
			phrase.Plural(lowered, "change"), phrase.Plural(n.operations, "operation")))
	}
	var files []string
	for _, file := range n.unread {
		files = append(files, cmp.Or(file, "a recording"))
	}
	notWhole := "the queries in " + phrase.Few(files, mostNamed) + " are not whole as written"
	switch {
	case len(files) == 0:
	case n.recorded:
		notes = append(notes, notWhole+", so a change to what no recording asks for is a warning")
	default:
		notes = append(notes, "every GraphQL type counts, since "+notWhole+"; record the provider's calls to narrow it")
	}
	return notes
}

// countUnasked counts the findings all of whose differences were lowered to info.
func countUnasked(differences []diff.Difference) int {
	isAsked := map[int]bool{}
	for _, d := range differences {
		isAsked[d.Serial] = d.Unasked == ""
	}
	count := 0
	for _, f := range diff.Group("", differences) {
		if !slices.ContainsFunc(f.Changes, func(c finding.Change) bool { return isAsked[c.Serial] }) {
			count++
		}
	}
	return count
}
