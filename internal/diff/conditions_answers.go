package diff

import (
	"fmt"

	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// answerConditions are about a whole answer: its status, its body, and the objects in it.
var answerConditions = conditions{
	rules.NowFails: {
		sides: Sampled, facts: on(Status),
		when:     func(d Difference) bool { return d.outcome == nowFails || d.outcome == someFail },
		describe: describeFailure,
	},
	rules.NotFoundChanged: {
		sides: Sampled, facts: on(Status),
		when:     outcomeIs(notFoundChanged),
		describe: describeStatus("now says not found with %s (was %s)"),
	},
	rules.NowFound: {
		sides: Sampled, facts: on(Status),
		when:     outcomeIs(nowFound),
		describe: describeStatus("now succeeds with %s where it found nothing (was %s)"),
	},
	rules.SuccessChanged: {
		sides: Sampled, facts: on(Status),
		when: func(d Difference) bool {
			return d.outcome == successChanged && (!isBlank(d.OldContract) || !isBlank(d.NewContract))
		},
		describe: describeStatus("now succeeds with %s (was %s)"),
	},
	rules.EmptyAnswerChanged: {
		sides: Sampled, facts: on(Status),
		when:     outcomeIs(successChanged),
		describe: describeStatus("still answers nothing, but with %s (was %s)"),
	},
	rules.BodyEmpty: {
		sides: read, facts: on(Body),
		when:     bodyIs(schema.EmptyBody),
		describe: describeBody,
	},
	rules.BodyCut: {
		sides: read, facts: on(Body),
		when:     bodyIs(schema.CutBody),
		describe: describeBody,
	},
	rules.BodyNotJSON: {
		sides: read, facts: on(Body),
		when:     bodyIs(schema.HTMLBody | schema.XMLBody | schema.TextBody),
		describe: describeBody,
	},
	rules.SizeLimit: {
		sides: anySide, facts: on(Size),
		when:     func(d Difference) bool { return d.NewContract.SizeOver > d.OldContract.SizeOver },
		describe: describeSize,
	},
	rules.VariantAdded: {
		sides: Sampled, facts: on(Variants),
		shows: func(d Difference, o schema.Observation) bool {
			return d.Old == nil || o.Word != "" && isNewWord(d.Old, o.Word)
		},
		describe: describeVariant,
	},
	rules.PagingAppeared: {
		sides: Sampled, facts: on(Paging),
		describe: describePaging,
	},
	rules.SpecUnmatched: {
		sides: Sampled, facts: on(SpecMatch),
		describe: says("unmatched", "unchecked", "match no operation of the spec, so they were not checked"),
	},
}

func outcomeIs(how outcome) func(Difference) bool {
	return func(d Difference) bool { return d.outcome == how }
}

func bodyIs(kinds schema.Bodies) func(Difference) bool {
	return func(d Difference) bool { return d.Bodies&kinds != 0 }
}

func describeFailure(d Difference) description {
	switch {
	case d.Contract.Status.Redirects():
		return describeStatus("is now redirected away from its answer, with %s (was %s)")(d)
	case d.outcome == someFail:
		return describeStatus("now only fails for some objects, with %s (was %s)")(d)
	}
	return describeStatus("now only fails, with %s (was %s)")(d)
}

// describeStatus takes a predicate with a place for the new status, and one for the old.
func describeStatus(predicate string) func(Difference) description {
	return func(d Difference) description {
		was := d.OldContract.ID.Status
		is := d.Contract.Status
		cause := was.String() + ">" + is.String()
		if d.outcome == nowFails && (is.IsNotFound() || is == statusNotAllowed) {
			cause += " " + d.Contract.Call.String() // one endpoint has gone, where other failures hit many at once
		}
		return words(was.String(), is.String(), fmt.Sprintf(predicate, is, was)).causedBy(cause)
	}
}

var bodyPhrases = map[schema.Bodies]string{
	schema.EmptyBody: "is empty",
	schema.CutBody:   "is cut short",
	schema.HTMLBody:  "is HTML",
	schema.XMLBody:   "is XML",
	schema.TextBody:  "is not JSON",
}

func describeBody(d Difference) description {
	is := d.Bodies.String()
	predicate := bodyPhrases[d.Bodies]
	if !d.WasXML {
		return words("json", is, predicate+" (was always whole JSON)").causedBy(is)
	}
	if d.Bodies&(schema.XMLBody|schema.TextBody) != 0 {
		predicate = "is not XML"
	}
	return words("xml", is, predicate+" (was always whole XML)").causedBy(is)
}

var sizeLimits = map[int64]struct{ size, meaning string }{
	schema.AnnotationLimit:  {size: "256 KiB", meaning: "the limit of the annotation that a client-side apply writes"},
	schema.NearMessageLimit: {size: "3 MiB", meaning: "near gRPC's default limit of 4 MiB"},
	schema.MessageLimit:     {size: "4 MiB", meaning: "gRPC's default limit"},
}

func describeSize(d Difference) description {
	limit := sizeLimits[d.NewContract.SizeOver]
	predicate := "grew past " + limit.size + ", " + limit.meaning
	return words("under "+limit.size, "over "+limit.size, predicate).causedBy(limit.size)
}

func describeVariant(d Difference) description {
	if d.Old == nil {
		return words("absent", typesOf(d.New), "is a new variant")
	}
	known := d.Old.AllWords()
	predicate := fmt.Sprintf("has a new variant: %s (was one of %s)", list(newVariants(d)), list(known))
	return words(joinWords(known), joinWords(d.New.AllWords()), predicate)
}

func describePaging(d Difference) description {
	if len(d.Path) == 0 {
		return words("whole", "paged", "now comes with a Link to a next page (always came whole)")
	}
	return words("whole", "paged", "now leads to a next page (the list always came whole)")
}
