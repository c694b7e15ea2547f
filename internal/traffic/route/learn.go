package route

import (
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
)

// Learn decides, from what the calls answered, which of the words that Spelled
// left in their routes are names. It goes segment by segment, so that what lies
// below two names of one collection is judged together. Each contract gets its
// final route; those that now share an identity are for the caller to merge.
func (t Templater) Learn(contracts []*schema.Contract) {
	var calls []*call
	for _, c := range contracts {
		if c.ID.IsEndpoint() {
			segments := Split(c.ID.Route)
			calls = append(calls, &call{Contract: c, segments: segments, fixed: len(t.fixedPrefix(segments))})
		}
	}
	learnAt(calls, 0)
	for _, c := range calls {
		c.ID.Route = "/" + strings.Join(c.segments, "/")
	}
}

type call struct {
	*schema.Contract
	segments []string
	// fixed counts the segments that the user's own route covers.
	fixed     int
	signature schema.Signature
}

func (c *call) named(position int) bool {
	return position < len(c.segments) && c.Named&(1<<position) != 0
}

func (c *call) hasParameter(position int) bool {
	return position < len(c.segments) && schema.IsParameter(c.segments[position])
}

func (c *call) answer() *schema.Node {
	if !c.ID.Status.Succeeded() {
		return nil
	}
	if c.Root == nil {
		return c.Markup
	}
	return c.Root
}

func (c *call) keys() schema.Signature {
	if c.signature == nil {
		c.signature = schema.SignatureOf(c.answer())
	}
	return c.signature
}

// learnAt decides one position of calls that agree on all before it.
func learnAt(calls []*call, position int) {
	words := groupAt(calls, position)
	level := level{position, map[schema.Call][]*call{}}
	for _, c := range calls {
		if position < len(c.segments) && c.answer() != nil {
			level.siblings[level.rest(c)] = append(level.siblings[level.rest(c)], c)
		}
	}
	names := slices.DeleteFunc(slices.Collect(maps.Keys(words)), func(word string) bool { return !level.isName(words[word]) })
	for _, name := range names {
		_, ending := cutSuffix(name)
		for _, c := range words[name] {
			c.segments[position] = parameterAfter(c.segments[:position]) + ending
		}
	}
	for _, group := range groupAt(calls, position) {
		learnAt(group, position+1)
	}
}

func groupAt(calls []*call, position int) map[string][]*call {
	groups := map[string][]*call{}
	for _, c := range calls {
		if position < len(c.segments) {
			groups[c.segments[position]] = append(groups[c.segments[position]], c)
		}
	}
	return groups
}

// level is one position of routes that agree on all before it.
type level struct {
	position int
	// siblings holds the answered calls that differ at this position alone.
	siblings map[schema.Call][]*call
}

func (l level) rest(c *call) schema.Call {
	return schema.Call{Method: c.ID.Method, Route: Key(strings.Join(c.segments[l.position+1:], "/")), Operation: c.ID.Operation}
}

// isName judges the word that calls share, by the strongest evidence that there is.
func (l level) isName(calls []*call) bool {
	word, _ := cutSuffix(calls[0].segments[l.position])
	previous := last(calls[0].segments[:l.position], 1)
	some := func(holds func(*call) bool) bool { return slices.ContainsFunc(calls, holds) }
	if !FollowsWord(calls[0].segments, l.position) || schema.IsParameter(word) || some(func(c *call) bool { return l.position < c.fixed }) {
		return false
	}
	if named := some(func(c *call) bool { return c.named(l.position) }); named || IsKeyword(word) {
		return named && (!IsKeyword(word) || namesCollection(previous) && !version.MatchString(word))
	}
	if some(func(c *call) bool { return c.hasParameter(l.position+1) || c.named(l.position+1) }) {
		return false // it has members of its own
	}
	isLast := some(func(c *call) bool { return l.position+1 == len(c.segments) })
	single := some(func(c *call) bool {
		return l.position+1 == len(c.segments) && c.ID.Method == "GET" && infer.IsSingle(c.answer())
	})
	alike, unlike := l.compareWithSiblings(calls)
	switch {
	case alike && (single || CouldBeName(word)) && (isLast || namesCollection(previous)):
		return true
	case unlike, some(func(c *call) bool { return c.answer().Child(schema.Field(word)) != nil }):
		return false
	}
	return namesCollection(previous) && (CouldBeName(word) || single && !uncountable[strings.ToLower(word)])
}

// compareWithSiblings reports whether some read with another word in this place
// answers alike, and whether there are calls to compare and all answer differently.
func (l level) compareWithSiblings(calls []*call) (alike, unlike bool) {
	const mostCompared, leastKeys = 16, 2
	compared, differing := 0, 0
	for _, c := range calls {
		siblings := l.siblings[l.rest(c)]
		for _, sibling := range siblings[:min(len(siblings), mostCompared)] {
			word := sibling.segments[l.position]
			if word == c.segments[l.position] || len(c.keys()) == 0 || !schema.IsParameter(word) && (IsKeyword(word) || isPlural(word) && !infer.IsSingle(sibling.answer())) {
				continue
			}
			alike = alike || c.ID.Method == "GET" && len(c.keys()) >= leastKeys && c.keys().Alike(sibling.keys())
			compared++
			if c.keys().Unlike(sibling.keys()) {
				differing++
			}
		}
	}
	return alike, compared > 0 && differing == compared
}

// FollowsWord reports whether the segment at position comes after one that could name a collection.
func FollowsWord(segments []string, position int) bool {
	previous := last(segments[:position], 1)
	return previous != "" && previous != "api" && !schema.IsParameter(previous) && !version.MatchString(previous)
}
