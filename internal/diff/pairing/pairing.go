// Package pairing decides which contracts of two sets describe the same thing.
//
// It takes two finished sets, or their calls and files, and gives pairs. Equal ids are not enough, because each side
// worked out its routes from its own recordings: one may have /users/ann where the other has /users/{id}. The package
// assumes nothing about what differs within a pair, and does no I/O.
package pairing

import (
	"cmp"
	"maps"
	"slices"

	"github.com/drift/drift/internal/schema"
)

// Pair is a new contract with the old one that it is held against. One of them may be nil.
type Pair struct{ Old, New *schema.Contract }

// ID returns that of the new contract, or else of the old.
func (p Pair) ID() schema.ID { return cmp.Or(p.New, p.Old).ID }

// ByID pairs the contracts that have the same key. Those that only the new side has come last.
func ByID(before, after map[schema.ID]*schema.Contract) []Pair {
	var pairs []Pair
	for _, id := range slices.SortedFunc(maps.Keys(before), schema.ID.Compare) {
		pairs = append(pairs, Pair{Old: before[id], New: after[id]})
	}
	for _, id := range slices.SortedFunc(maps.Keys(after), schema.ID.Compare) {
		if before[id] == nil {
			pairs = append(pairs, Pair{New: after[id]})
		}
	}
	return pairs
}

// LoneTests takes two single recordings for the same test, whatever they are called. It renames the test of before.
func LoneTests(before, after *schema.Set) {
	if len(before.Tests) == 1 && len(after.Tests) == 1 && !maps.Equal(before.Tests, after.Tests) {
		before.RenameTest(after)
	}
}

// Split divides a set of responses into its calls, and the plain files that belong to no call.
func Split(set *schema.Set) (calls []*Call, files []*schema.Contract) {
	byKey := map[schema.Call]*Call{}
	for _, contract := range set.Sorted() {
		if !contract.ID.IsEndpoint() {
			files = append(files, contract)
			continue
		}
		key := keyOf(contract.ID.Call)
		if byKey[key] == nil {
			byKey[key] = newCall(contract.ID.Call)
			calls = append(calls, byKey[key])
		}
		byKey[key].add(contract)
	}
	return calls, files
}
