package diff

import (
	"fmt"
	"slices"

	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// answerRules judge what only responses can show.
var answerConditions = conditions{
	rules.NowFails: {
		sides:    sampled,
		facts:    on(nowFails),
		describe: describeStatus("now only fails, with %s (was %s)"),
	},
	rules.NotFoundChanged: {
		sides:    sampled,
		facts:    on(notFoundChanged),
		describe: describeStatus("now says not found with %s (was %s)"),
	},
	rules.NowFound: {
		sides:    sampled,
		facts:    on(nowFound),
		describe: describeStatus("now succeeds with %s where it found nothing (was %s)"),
	},
	rules.SuccessChanged: {
		sides:    sampled,
		facts:    on(successChanged),
		describe: describeStatus("now succeeds with %s (was %s)"),
		when:     func(c Difference) bool { return !isBlank(c.OldContract) || !isBlank(c.NewContract) },
	},
	rules.EmptyAnswerChanged: {
		sides:    sampled,
		facts:    on(successChanged),
		describe: describeStatus("still answers nothing, but with %s (was %s)"),
	},
	rules.VariantAdded: {
		sides:    sampled,
		facts:    on(newVariant),
		describe: describeVariant,
		shows: func(c Difference, s schema.Observation) bool {
			return c.Old == nil || s.Word != "" && isNewWord(c.Old, s.Word)
		},
	},
	rules.PagingAppeared: {
		sides: sampled,
		facts: on(nextToken, nextLink),
		describe: func(c Difference) description {
			if c.Aspect == nextLink {
				return description{before: "whole", after: "paged", predicate: "now comes with a Link to a next page (always came whole)"}
			}
			return description{before: "whole", after: "paged", predicate: "now leads to a next page (the list always came whole)"}
		},
	},
	rules.ValueMasked: {
		sides:    sampled,
		facts:    on(masked),
		describe: says("clear", "masked", "is now masked (always came in the clear)"),
		when: func(c Difference) bool {
			return c.New.Masked && c.Old.Format != "" && !c.OldContract.Gaps.Has(schema.UnknownMasks) && !c.AgainstSpec
		},
		shows: func(_ Difference, s schema.Observation) bool { return s.Masked },
	},
	rules.IDFormChanged: {
		sides:    sampled,
		facts:    on(format),
		describe: describeFormat,
		shows:    showsOtherFormat,
		when:     func(c Difference) bool { return c.Old.Format.Identifies() && leftFormat(c) },
	},
}

// describeStatus takes a predicate with a place for the new status, and one for the old.
func describeStatus(predicate string) func(Difference) description {
	return func(c Difference) description {
		was := c.OldContract.ID.Status
		is := c.Contract.Status
		d := description{was.String(), is.String(), fmt.Sprintf(predicate, is, was), was.String() + ">" + is.String()}
		if c.Aspect == nowFails && (IsNotFound(is) || is == statusNotAllowed) {
			d.cause += " " + c.Contract.Call.String() // one endpoint has gone, where other failures hit many at once
		}
		return d
	}
}

func describeVariant(c Difference) description {
	if c.Old == nil {
		return description{before: "absent", after: shape(c.New), predicate: "is a new variant"}
	}
	known := slices.Clone(c.Old.AllWords())
	return description{before: joinWords(known), after: joinWords(c.New.AllWords()), predicate: fmt.Sprintf("has a new variant: %s (was one of %s)", list(newVariants(c)), list(known))}
}
