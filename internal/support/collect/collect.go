// Package collect has the operations on slices that several packages need and the standard library lacks.
// None of them changes its arguments, and each returns nil for an empty result.
package collect

import (
	"cmp"
	"slices"
)

// SortedUnion returns the items of all the lists, sorted and without repeats.
func SortedUnion[S ~[]T, T cmp.Ordered](lists ...S) S {
	union := slices.Concat(lists...)
	slices.Sort(union)
	return slices.Compact(union)
}

// Distinct returns the items without repeats, in the order in which they first come.
func Distinct[S ~[]T, T comparable](items S) S {
	return DistinctBy(items, func(item T) T { return item })
}

// DistinctBy keeps the first of the items that have the same key.
func DistinctBy[S ~[]T, T any, K comparable](items S, keyOf func(T) K) S {
	var kept S
	seen := map[K]bool{}
	for _, item := range items {
		key := keyOf(item)
		if !seen[key] {
			seen[key] = true
			kept = append(kept, item)
		}
	}
	return kept
}
