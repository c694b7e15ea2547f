package live

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/traffic"
)

// A replay costs as much as the read did, and the reads of one type mostly differ only in their ids and names. So the
// sorter may put a resource's values into the requests of the last one of its type that it replayed. That stands if
// those very requests were made, and if in the end no exchange is left over.

// fewestAlike is how many replays must be saved to be worth the risk of sorting everything again.
const fewestAlike = 30

func haveManyAlike(calls []*provider.Made) bool {
	types := map[string]bool{}
	for _, made := range calls {
		if !made.Outcome.Succeeded() {
			return false // its exchanges would be left over
		}
		types[made.Call.Label()] = true
	}
	return len(calls)-len(types) >= fewestAlike
}

// sortLike gives a read the exchanges of the requests that another made, with its own values. model may be nil.
func (s *sorter) sortLike(model, a *attempt) bool {
	if model == nil || model.Outcome.Prior == nil || a.Outcome.Prior == nil {
		return false
	}
	own := replacerBetween(model.Outcome.Prior, a.Outcome.Prior)
	var requests []traffic.Request
	isParticular := false
	for _, e := range model.Exchanges {
		request := e.Request
		request.URL = own.Replace(request.URL)
		request.RequestBody = own.Replace(request.RequestBody)
		isParticular = isParticular || request.URL != e.URL || request.RequestBody != e.RequestBody
		requests = append(requests, request)
	}
	if !isParticular || !s.player.AnswerAfresh(requests) {
		return false
	}
	a.Exchanges = s.take(s.player.NextCall())
	return true
}

// replacerBetween turns the strings of one state into those that another has in the same attributes.
func replacerBetween(from, to provider.Object) *strings.Replacer {
	changed := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(from)) {
		before, _ := from[name].(string)
		after, _ := to[name].(string)
		if before != "" && before != after {
			changed[before] = after
		}
	}
	// An id may have a name in it.
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	var pairs []string
	for _, before := range slices.SortedFunc(maps.Keys(changed), longestFirst) {
		pairs = append(pairs, before, changed[before])
	}
	return strings.NewReplacer(pairs...)
}
