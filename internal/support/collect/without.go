package collect

import "slices"

// Without returns a copy of items that has none of the others.
func Without[S ~[]T, T comparable](items, others S) S {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return slices.Contains(others, item) })
}
