package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
)

// group is the findings whose first contract is the same.
type group struct {
	name     string
	findings []*finding.Finding
}

// groupByContract takes sorted findings, and orders the groups by their most urgent one.
func groupByContract(findings []*finding.Finding) []*group {
	groups := map[string]*group{}
	for _, f := range findings {
		name := f.Contracts[0].String()
		if groups[name] == nil {
			groups[name] = &group{name: name}
		}
		groups[name].findings = append(groups[name].findings, f)
	}
	return slices.SortedFunc(maps.Values(groups), func(a, b *group) int {
		return cmp.Or(finding.ByUrgency(a.findings[0], b.findings[0]), strings.Compare(a.name, b.name))
	})
}

// partition puts together the items with one key, in the order in which the keys first come.
func partition[T any, K comparable](items []T, keyOf func(T) K) (parts [][]T) {
	index := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, started := index[key]; !started {
			index[key] = len(parts)
			parts = append(parts, nil)
		}
		parts[index[key]] = append(parts[index[key]], item)
	}
	return parts
}
