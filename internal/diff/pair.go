package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/drift/drift/internal/schema"
)

// pair is a new contract with the old one that it is judged against. Either may be nil.
type pair struct {
	old, new *schema.Contract
	// successes are the call's old ones, under any 2xx status, if the new contract is one too.
	successes []*schema.Contract
	// responses counts the call's new responses of the same outcome.
	responses int
}

func (p pair) id() schema.ID { return cmp.Or(p.new, p.old).ID }

func pairStatuses(p callPair) []pair {
	success := pair{successes: p.Old.successes()}
	// moved is an old success with a tree, whose status is no longer seen.
	var moved *schema.Contract
	for _, old := range success.successes {
		if old.Root != nil && p.New.statuses[old.ID.Status] == nil {
			moved = old
		}
	}
	for _, current := range p.New.successes() {
		success.responses += current.Responses().Values()
	}

	var pairs []pair
	for _, current := range p.New.Contracts() {
		next := pair{old: p.Old.statuses[current.ID.Status]}
		if !current.ID.Failed() {
			next = pair{old: cmp.Or(next.old, moved), successes: success.successes, responses: success.responses}
		}
		next.new = current
		pairs = append(pairs, next)
	}
	for _, old := range p.Old.Contracts() {
		if !slices.ContainsFunc(pairs, func(p pair) bool { return p.old == old }) {
			pairs = append(pairs, pair{old: old})
		}
	}
	return pairs
}

// pairLoners pairs plain files with the one thing that they can be samples
// of, when no name or likeness has paired anything.
func pairLoners(pairs []pair) []pair {
	var olds, news []int
	for i, p := range pairs {
		switch {
		case p.old != nil && p.new != nil:
			return pairs
		case cmp.Or(p.old, p.new).Root == nil || p.id().Failed():
		case p.new == nil:
			olds = append(olds, i)
		default:
			news = append(news, i)
		}
	}
	if len(olds) != 1 || len(news) != 1 {
		return pairs
	}
	pairs[news[0]].old = pairs[olds[0]].old
	return slices.Delete(pairs, olds[0], olds[0]+1)
}

func pairByID(before, after map[schema.ID]*schema.Contract) []pair {
	var pairs []pair
	for _, id := range slices.SortedFunc(maps.Keys(before), schema.ID.Compare) {
		pairs = append(pairs, pair{old: before[id], new: after[id]})
	}
	for _, id := range slices.SortedFunc(maps.Keys(after), schema.ID.Compare) {
		if before[id] == nil {
			pairs = append(pairs, pair{new: after[id]})
		}
	}
	return pairs
}

// MatchLoneTests takes two single recordings for the same test, whatever they are called.
func MatchLoneTests(before, after *schema.Set) {
	if len(before.Tests) == 1 && len(after.Tests) == 1 && !maps.Equal(before.Tests, after.Tests) {
		before.RenameTest(after)
	}
}
