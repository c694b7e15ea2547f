package route

import (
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

// named reports whether some response gave the segment at position as an id or name.
func (c *call) named(position int) bool {
	return position < len(c.segments) && c.Named&(1<<position) != 0
}

func (c *call) hasParameter(position int) bool {
	return position < len(c.segments) && schema.IsParameter(c.segments[position])
}

func (c *call) isGet() bool { return c.ID.Method == "GET" }

// answer returns the tree of a call that succeeded, and otherwise nil.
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
	level := level{position: position, siblings: map[schema.Call][]*call{}}
	for _, c := range calls {
		if position < len(c.segments) && c.answer() != nil {
			rest := level.rest(c)
			level.siblings[rest] = append(level.siblings[rest], c)
		}
	}
	// All words are judged before any is replaced, since each is evidence about the others.
	var names []string
	for word, sharing := range words {
		if level.isName(sharing) {
			names = append(names, word)
		}
	}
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

// rest returns what follows the level's position in a call.
func (l level) rest(c *call) schema.Call {
	rest := c.ID.Call
	rest.Route = Key(strings.Join(c.segments[l.position+1:], "/"))
	return rest
}

// isName judges the word that calls share, by the strongest evidence that there is.
func (l level) isName(calls []*call) bool {
	segments := calls[0].segments
	word, _ := cutSuffix(segments[l.position])
	inCollection := namesCollection(last(segments[:l.position], 1))
	some := func(holds func(*call) bool) bool { return slices.ContainsFunc(calls, holds) }

	isUsersRoute := some(func(c *call) bool { return l.position < c.fixed })
	if isUsersRoute || isGroup(segments, l.position) || !FollowsWord(segments, l.position) || schema.IsParameter(word) {
		return false
	}
	wasGivenAsName := some(func(c *call) bool { return c.named(l.position) })
	if IsKeyword(word) {
		return wasGivenAsName && inCollection && !version().MatchString(word) // a network may be called "default"
	}
	if wasGivenAsName {
		return true
	}
	hasMembers := some(func(c *call) bool { return c.hasParameter(l.position+1) || c.named(l.position+1) })
	if hasMembers {
		return false
	}

	endsHere := func(c *call) bool { return l.position+1 == len(c.segments) }
	readsOneThing := some(func(c *call) bool { return endsHere(c) && c.isGet() && infer.IsSingle(c.answer()) })
	alike, unlike := l.compareWithSiblings(calls)
	if alike && (readsOneThing || CouldBeName(word)) && (some(endsHere) || inCollection) {
		return true
	}
	isKeyOfAnswer := some(func(c *call) bool { return c.answer().Child(schema.Field(word)) != nil })
	if unlike || isKeyOfAnswer {
		return false
	}
	return inCollection && (CouldBeName(word) || readsOneThing && !uncountable[strings.ToLower(word)])
}

// compareWithSiblings reports whether some read with another word in this place
// answers alike, and whether there are calls to compare and all answer differently.
func (l level) compareWithSiblings(calls []*call) (alike, unlike bool) {
	const (
		mostCompared = 16 // so that a large collection does not take quadratic time
		leastKeys    = 2  // answers with one key are alike by chance
	)
	var compared, differing int
	for _, c := range calls {
		siblings := l.siblings[l.rest(c)]
		for _, sibling := range siblings[:min(len(siblings), mostCompared)] {
			isSameWord := sibling.segments[l.position] == c.segments[l.position]
			if isSameWord || len(c.keys()) == 0 || !l.mayBeMember(sibling) {
				continue
			}
			alike = alike || c.isGet() && len(c.keys()) >= leastKeys && c.keys().Alike(sibling.keys())
			compared++
			if c.keys().Unlike(sibling.keys()) {
				differing++
			}
		}
	}
	return alike, compared > 0 && differing == compared
}

// mayBeMember reports whether the segment that a call has at the level's position could stand for one thing.
func (l level) mayBeMember(c *call) bool {
	word := c.segments[l.position]
	if schema.IsParameter(word) {
		return true
	}
	return !IsKeyword(word) && (!isPlural(word) || infer.IsSingle(c.answer()))
}
