package pairing

import (
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/traffic/route"
)

// CallPair is one call on both sides. Neither is nil, but one may have no contracts.
type CallPair struct{ Old, New *Call }

// Calls pairs the calls that are the same. One call of a side may be several of the other, as /users/{id} is
// /users/ann and /users/bo. Those are merged, and both sides get the route that covers them all.
func Calls(before, after []*Call) []CallPair {
	olds := candidatesOf(before, 0)
	news := candidatesOf(after, len(before))
	joinEqual(olds, news)
	joinMinorVersions(olds, news)
	for _, match := range route.Overlapping(keysOf(olds), keysOf(news)) {
		old := olds[match.Old]
		current := news[match.New]
		if isInstance(old, current, match.Words) {
			join(old, current)
		}
	}
	for _, match := range route.Siblings(keysOf(olds), keysOf(news)) {
		old := olds[match.Old]
		current := news[match.New]
		if areSiblings(old, current, match.Words) {
			join(old, current)
		}
	}
	joinUnnamedOperations(olds, news)
	joinMajorVersions(olds, news)
	return mergeGroups(olds, news)
}

// candidate is a call that looks for its partners. Those that are joined form a group, as in union-find.
type candidate struct {
	*Call
	// key has neither the names of parameters nor minor versions.
	key schema.Call
	// rank orders all candidates, old before new. The lowest of a group leads it.
	rank   int
	leader *candidate
	// twin is the other side's call with the very same route, or nil.
	twin *candidate
	// isPaired means that it has any partner, and isOtherVersion that this has another major version.
	isPaired, isOtherVersion bool
}

func candidatesOf(calls []*Call, firstRank int) []*candidate {
	candidates := make([]*candidate, len(calls))
	for i, call := range calls {
		c := &candidate{Call: call, key: keyOf(call.Call), rank: firstRank + i}
		c.key.Route = route.Series(c.key.Route)
		c.leader = c
		candidates[i] = c
	}
	return candidates
}

func keysOf(candidates []*candidate) []schema.Call {
	keys := make([]schema.Call, len(candidates))
	for i, c := range candidates {
		keys[i] = c.key
	}
	return keys
}

// group returns the leader of the candidate's group.
func (c *candidate) group() *candidate {
	for c.leader != c {
		c.leader = c.leader.leader
		c = c.leader
	}
	return c
}

func join(a, b *candidate) {
	a.isPaired = true
	b.isPaired = true
	first := a.group()
	second := b.group()
	if second.rank < first.rank {
		first, second = second, first
	}
	second.leader = first
}

func joinEqual(olds, news []*candidate) {
	byKey := map[schema.Call]*candidate{}
	for _, old := range olds {
		byKey[keyOf(old.Call.Call)] = old
	}
	for _, current := range news {
		if old := byKey[keyOf(current.Call.Call)]; old != nil {
			join(old, current)
			old.twin = current
			current.twin = old
		}
	}
}

// isInstance judges two calls of which one has words where the other has parameters. /users/ann is
// an instance of /users/{id} if their bodies are alike, but /users/search never is.
func isInstance(old, current *candidate, words []string) bool {
	general := route.Key(route.Generalise(old.key.Route, current.key.Route))
	oldHasWord := general != old.key.Route
	newHasWord := general != current.key.Route
	isOwnEndpoint := oldHasWord && old.twin != nil || newHasWord && current.twin != nil
	if isOwnEndpoint || slices.ContainsFunc(words, route.IsKeyword) {
		return false
	}
	if old.LacksQuestions() && !newHasWord {
		return true // nothing says that the old call did not ask just what the new one does
	}
	was := schema.SignatureOf(old.body())
	is := schema.SignatureOf(current.body())
	couldBeNames := !slices.ContainsFunc(words, func(word string) bool { return !route.CouldBeName(word) })
	if was.Alike(is) && (couldBeNames || infer.IsSingle(current.body())) {
		return true
	}
	return couldBeNames && old.twin == nil && current.twin == nil && !was.Unlike(is)
}

// areSiblings judges two calls that differ in a word which neither side knew for a name, as /users/ann and /users/bo.
func areSiblings(old, current *candidate, words []string) bool {
	if old.isPaired || current.isPaired || slices.ContainsFunc(words, route.IsKeyword) {
		return false
	}
	return infer.IsSingle(old.body()) && schema.SignatureOf(old.body()).Alike(schema.SignatureOf(current.body()))
}

// joinUnnamedOperations lets an old GraphQL call that names no operation stand for the new ones at its URL that do.
func joinUnnamedOperations(olds, news []*candidate) {
	isLoneGraphQL := func(c *candidate) bool { return !c.isPaired && c.body().Child(schema.Field("data")) != nil }
	unnamed := map[schema.Call]*candidate{}
	for _, old := range olds {
		if old.Operation == "" && isLoneGraphQL(old) {
			unnamed[old.key] = old
		}
	}
	for _, current := range news {
		key := current.key
		key.Operation = ""
		if old := unnamed[key]; old != nil && isLoneGraphQL(current) {
			join(old, current)
		}
	}
}

// mergeGroups makes one pair of each group.
func mergeGroups(olds, news []*candidate) []CallPair {
	all := slices.Concat(olds, news)
	covering := map[*candidate]schema.Call{}
	for _, c := range slices.Backward(all) {
		whole, isStarted := covering[c.group()]
		if !isStarted {
			whole = c.Call.Call
		}
		whole.Route = route.Generalise(whole.Route, c.Route)
		covering[c.group()] = whole
	}
	var pairs []CallPair
	pairOf := map[*candidate]CallPair{}
	for _, c := range all {
		if c.group() == c {
			pairOf[c] = CallPair{Old: newCall(covering[c]), New: newCall(covering[c])}
			pairs = append(pairs, pairOf[c])
		}
		side := pairOf[c.group()].New
		if c.rank < len(olds) {
			side = pairOf[c.group()].Old
		}
		for _, contract := range c.Contracts() {
			renamed := *contract
			renamed.ID.Call = side.Call
			renamed.OtherVersion = c.isOtherVersion
			if renamed.ID != contract.ID {
				renamed.Joined = append(slices.Clip(contract.Joined), contract.ID)
			}
			side.add(&renamed)
		}
	}
	return pairs
}
