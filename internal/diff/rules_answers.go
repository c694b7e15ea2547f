package diff

import (
	"fmt"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

// The ids of the rules about a whole answer, or about what a value means.
const (
	VariantAdded   finding.RuleID = "variant-added"
	PagingAppeared finding.RuleID = "paging-appeared"
	CoverageLost   finding.RuleID = "coverage-lost"
)

// answerRules judge what only responses can show.
var answerRules = []*Rule{
	{
		ID: CoverageLost, Severity: finding.Warning, Advice: "Find out why they are no longer asked",
		Summary: "A check did not see a quarter or more of the contracts in its snapshot; of recordings, at least two. With --notify, also any that five runs in a row did not see.",
	},
	{
		ID: "now-fails", Severity: finding.Breaking, Advice: "Find out whether the endpoint has moved or gone",
		Summary: "A question that succeeded now only fails.",
		sides:   sampled, on: on(nowFails), describe: describeStatus("now only fails, with %s (was %s)"),
	},
	{
		ID: "not-found-changed", Severity: finding.Breaking, Advice: "Take the new status for not found, or a deleted resource will never leave state",
		Summary: "A question that got 404 or 410 now fails with another status.",
		sides:   sampled, on: on(notFoundChanged), describe: describeStatus("now says not found with %s (was %s)"),
	},
	{
		ID: "now-found", Severity: finding.Warning, Advice: "Check what the provider makes of a default, or of a resource that it takes for gone",
		Summary: "A question that got 404 or 410 now only succeeds.",
		sides:   sampled, on: on(nowFound), describe: describeStatus("now succeeds with %s where it found nothing (was %s)"),
	},
	{
		ID: "success-changed", Severity: finding.Warning, Advice: "Check which statuses the SDK takes for success",
		Summary: "A question succeeds with another status than before.",
		sides:   sampled, on: on(successChanged), describe: describeStatus("now succeeds with %s (was %s)"),
		when: func(c Change) bool { return !isBlank(c.OldContract) || !isBlank(c.NewContract) },
	},
	{
		ID: "empty-answer-changed", Severity: finding.Info,
		Summary: "A success that said nothing still does, under another status.",
		sides:   sampled, on: on(successChanged), describe: describeStatus("still answers nothing, but with %s (was %s)"),
	},
	{
		ID: VariantAdded, Severity: finding.Warning, event: finding.NewWord, Advice: "Check that the SDK and the provider take a variant that they do not know",
		Summary: "A union has a new variant.",
		sides:   sampled, on: on(newVariant), describe: describeVariant,
		shows: func(c Change, s schema.Observation) bool {
			return c.Old == nil || s.Word != "" && isNewWord(c.Old, s.Word)
		},
	},
	{
		ID: PagingAppeared, Severity: finding.Warning, Advice: "Follow the next page wherever the provider lists these",
		Summary: "A list that came whole now has a token or a Link header for a next page.",
		sides:   sampled, on: on(nextToken, nextLink),
		describe: func(c Change) description {
			if c.Aspect == nextLink {
				return description{before: "whole", after: "paged", predicate: "now comes with a Link to a next page (always came whole)"}
			}
			return description{before: "whole", after: "paged", predicate: "now leads to a next page (the list always came whole)"}
		},
	},
	{
		ID: "value-masked", Severity: finding.Warning, event: finding.Masked, Advice: "Keep the configured value in state, or every plan will show a difference",
		Summary: "A string that came in the clear is now blanked out, as by asterisks.",
		sides:   sampled, on: on(masked), describe: says("clear", "masked", "is now masked (always came in the clear)"),
		when:  func(c Change) bool { return c.New.Masked && c.Old.Format != "" && !c.isLegacy() && !c.AgainstSpec },
		shows: func(_ Change, s schema.Observation) bool { return s.Masked },
	},
	{
		ID: "id-form-changed", Severity: finding.Warning, event: finding.Reformatted, Advice: "Check wherever the provider parses or compares it",
		Summary: "An id that was always an ARN, a URN or a resource path has another form, or other letter case.",
		sides:   sampled, on: on(format), describe: describeFormat, shows: showsOtherFormat,
		when: func(c Change) bool { return c.Old.Format.Identifies() && leftFormat(c) },
	},
}

// describeStatus takes a predicate with a place for the new status, and one for the old.
func describeStatus(predicate string) func(Change) description {
	return func(c Change) description {
		was := c.OldContract.ID.Status
		is := c.Contract.Status
		d := description{was.String(), is.String(), fmt.Sprintf(predicate, is, was), was.String() + ">" + is.String()}
		if c.Aspect == nowFails && (isNotFound(is) || is == statusNotAllowed) {
			d.cause += " " + c.Contract.Call.String() // one endpoint has gone, where other failures hit many at once
		}
		return d
	}
}

func describeVariant(c Change) description {
	if c.Old == nil {
		return description{before: "absent", after: shape(c.New), predicate: "is a new variant"}
	}
	known := slices.Clone(c.Old.AllWords())
	return description{before: joinWords(known), after: joinWords(c.New.AllWords()), predicate: fmt.Sprintf("has a new variant: %s (was one of %s)", list(newVariants(c)), list(known))}
}
