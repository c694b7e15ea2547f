package diff

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/collect"
)

// This file has the reasons that lie in the request: it is a new question, or it sent the value.

// selectingWords make up the query keys that ask for more of a resource, so that an answer has less without them.
var selectingWords = naming.NewWordList(`expand include includes embed fields select with view detail details full
	verbose`)

// reasonFromQuestion gives no reason if the old side answered the same question, or may have.
func (s *suspect) reasonFromQuestion(asked schema.Question) reason {
	if asked.Test == "" {
		return reason{} // a live probe or a plain file always asks the same
	}
	kind := newQuery
	if asked.After == schema.Deleted {
		kind = afterDelete
	}
	for _, contract := range s.Precedents {
		if len(contract.Questions) == 0 {
			return reason{}
		}
		for _, old := range contract.Questions {
			if asked.After == schema.Deleted && old.After != schema.Deleted {
				continue // what an API says of a live object tells nothing of a deleted one
			}
			if s.isSameQuestion(old, asked) {
				return reason{}
			}
			if old.Query == asked.Query {
				kind = newTest
			}
		}
	}
	return reason{kind: kind}
}

// isSameQuestion also needs the old test to have reached the value's object. With an empty list, it did not.
func (s *suspect) isSameQuestion(old, asked schema.Question) bool {
	if old.Test == "" {
		return true
	}
	if old.Test != asked.Test || !s.isSameQuery(old.Query, asked.Query) {
		return false
	}
	return s.oldTests == nil || s.oldTests.Has(old.Test)
}

// isSameQuery compares the keys of two queries. A user who compares two single recordings means them to ask the
// same. So there, a query that replaces another differs only if a key is new, or one went that asked for more.
func (s *suspect) isSameQuery(before, after string) bool {
	if before == after {
		return true
	}
	isStillAsked := slices.ContainsFunc(s.NewContract.Questions, func(q schema.Question) bool { return q.Query == before })
	if len(s.sets.after.Tests) > 1 || isStillAsked {
		return false
	}
	was := queryKeys(before)
	is := queryKeys(after)
	return len(collect.Without(is, was)) == 0 && !slices.ContainsFunc(collect.Without(was, is), selectingWords.In)
}

func queryKeys(query string) []string {
	return strings.FieldsFunc(query, func(r rune) bool { return r == '&' })
}

// followsRequest reports whether the request has changed in a way that gives this answer.
// If an old request was the same in that way, it got another answer, and so the API has changed.
func (s *suspect) followsRequest(o schema.Observation) bool {
	if s.Rule.Event == finding.NewWord && s.Old != nil && s.isAskedFor(s.Path, s.Old, o.Word) {
		return true
	}
	if o.At.Sent == nil {
		return false
	}
	level, sent := o.At.Sent.Of(s.sentKey)
	shows := s.condition().shows
	isNewlySent := func(value schema.Observation) bool {
		return shows(s.Difference, value) && !s.oldField.Replaced.Covers(value.Type)
	}
	if shows != nil && slices.ContainsFunc(sent, isNewlySent) {
		return true
	}
	return s.isNoLongerSent(level, o.At.Sent.Has(s.sentKey))
}

// isNoLongerSent reports whether a value is lost because the request now sends less of it than any old one did.
// It takes the levels at which the request has a filled value, and has the key at all.
func (s *suspect) isNoLongerSent(filled, present schema.Echo) bool {
	const blanks = finding.Null | finding.EmptyArray | finding.EmptyString | finding.EmptyObject
	isBlanked := s.Rule.Event.Has(blanks)
	if !isBlanked && !s.Rule.Event.Has(finding.Absent) {
		return false
	}
	if isBlanked && s.oldMayLack {
		return false // to send less used to leave the key out
	}
	// Where the key came back though it was not sent, a request that does not send it is nothing new.
	if present < s.oldField.EchoOfKey() {
		return true
	}
	return filled < s.oldField.Echo && !s.oldWasBlank
}

// isAskedFor reports whether some test sent a new word under the key at a path. It need not be this
// test, since a list also shows what others have created.
func (s *suspect) isAskedFor(path schema.Path, old *schema.Node, word string) bool {
	wasReplaced := old.Support().Replaced.Has(schema.String)
	return word != "" && isNewWord(old, word) && !wasReplaced && s.writes.wordsUnder(schema.SentKeyOf(path))[word]
}
