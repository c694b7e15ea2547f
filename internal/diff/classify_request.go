package diff

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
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
	for _, contract := range s.Precedents {
		if len(contract.Questions) == 0 {
			return reason{}
		}
		for _, old := range contract.Questions {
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
// same. So there, queries differ only if a key is new, or one went that asked for more.
func (s *suspect) isSameQuery(before, after string) bool {
	if before == after {
		return true
	}
	if len(s.sets.after.Tests) > 1 {
		return false
	}
	was := queryKeys(before)
	is := queryKeys(after)
	return len(collect.Without(is, was)) == 0 && !slices.ContainsFunc(collect.Without(was, is), selectingWords.In)
}

func queryKeys(query string) []string {
	return strings.FieldsFunc(query, func(r rune) bool { return r == '&' })
}

// echoesRequest reports whether the value is what the request made it, at a key where it always has been.
func (s *suspect) echoesRequest(o schema.Observation) bool {
	level, sent := o.At.Sent.Of(s.sentKey)
	sentNull := len(sent) > 0 && sent[0].Type == schema.Null
	if s.Rule.ID == rules.BecameNull && sentNull && !s.oldField.Defaulted {
		return true
	}
	if s.oldField.Echo == schema.Unsent || o.At.Sent == nil {
		return false
	}
	const losses = finding.Absent | finding.Null | finding.EmptyArray | finding.EmptyString | finding.EmptyObject
	if s.Rule.Event.Has(losses) && level < s.oldField.Echo {
		return true // the request no longer sends it
	}
	shows := s.condition().shows
	return shows != nil && slices.ContainsFunc(sent, func(value schema.Observation) bool {
		return shows(s.Difference, value)
	})
}
