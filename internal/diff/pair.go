package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/drift/drift/internal/route"
	"github.com/drift/drift/internal/schema"
)

// pair is a new contract with the old one that it is judged against. Either may be nil.
type pair struct {
	old, new *schema.Contract
	// expectsJSON is set if the call used to succeed with JSON, under any 2xx status.
	expectsJSON bool
	// knownBodies are the other kinds of body that the call used to succeed with.
	knownBodies schema.Bodies
	// responses counts the call's new responses of the same outcome.
	responses int
}

func (p pair) id() schema.ID { return cmp.Or(p.new, p.old).ID }

// call is the contracts of one method, route and operation.
type call struct {
	schema.Call
	statuses map[schema.Status]*schema.Contract
	order    []schema.Status
}

// sides splits a set into its calls and the contracts that are no endpoints.
func sides(set *schema.Set) (calls []*call, documents []*schema.Contract) {
	byKey := map[schema.Call]*call{}
	for _, contract := range set.Sorted() {
		endpoint := contract.ID
		if !endpoint.IsEndpoint() {
			documents = append(documents, contract)
			continue
		}
		key := anonymous(endpoint).Call
		if byKey[key] == nil {
			byKey[key] = &call{Call: key, statuses: map[schema.Status]*schema.Contract{}}
			calls = append(calls, byKey[key])
		}
		if known := byKey[key].statuses[endpoint.Status]; known != nil {
			known.Merge(contract.Clone())
			continue
		}
		byKey[key].statuses[endpoint.Status] = contract
		byKey[key].order = append(byKey[key].order, endpoint.Status)
	}
	return calls, documents
}

func pairContracts(before, after *schema.Set) []pair {
	oldCalls, oldDocuments := sides(before)
	newCalls, newDocuments := sides(after)
	pairs := slices.Concat(pairCalls(oldCalls, newCalls), pairDocuments(oldDocuments, newDocuments))
	if len(oldDocuments)+len(newDocuments) > 0 {
		pairs = pairLoners(pairs)
	}
	return pairs
}

func pairCalls(before, after []*call) []pair {
	unmatched := map[schema.Call]*call{}
	for _, old := range before {
		unmatched[old.Call] = old
	}
	matches := map[*call]*call{}
	for _, current := range after {
		matches[current] = unmatched[current.Call]
		delete(unmatched, current.Call)
	}
	leftOver := slices.DeleteFunc(slices.Clone(before), func(old *call) bool { return unmatched[old.Call] == nil })

	var pairs []pair
	for _, current := range after {
		old := matches[current]
		if old == nil {
			old = overlapping(leftOver, current)
			delete(unmatched, old.Call)
		}
		pairs = append(pairs, pairStatuses(old, current)...)
	}
	for _, old := range leftOver {
		if unmatched[old.Call] != nil {
			pairs = append(pairs, pairStatuses(old, &call{})...)
		}
	}
	return pairs
}

// overlapping finds the call that current is, had a name in its URL been
// known for one. It returns an empty call if there is none.
func overlapping(candidates []*call, current *call) *call {
	for _, old := range candidates {
		if old.Method == current.Method && old.Operation == current.Operation && route.Overlap(old.Route, current.Route) {
			return old
		}
	}
	return &call{}
}

func pairStatuses(before, after *call) []pair {
	success := pair{}
	// moved is an old JSON success whose status is no longer seen.
	var moved *schema.Contract
	for _, status := range before.order {
		if old := before.statuses[status]; status.Succeeded() {
			success.expectsJSON = success.expectsJSON || old.Root != nil
			success.knownBodies |= old.Opaque
			if old.Root != nil && after.statuses[status] == nil {
				moved = old
			}
		}
	}
	for status, current := range after.statuses {
		for _, count := range current.Seen {
			if status.Succeeded() {
				success.responses += count
			}
		}
	}

	var pairs []pair
	for _, status := range after.order {
		p := pair{}
		if status.Succeeded() {
			p = success
		}
		p.old, p.new = before.statuses[status], after.statuses[status]
		if p.old == nil && status.Succeeded() {
			p.old = moved
		}
		pairs = append(pairs, p)
	}
	for _, status := range before.order {
		old := before.statuses[status]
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
