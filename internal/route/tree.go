package route

import (
	"slices"

	"github.com/drift/drift/internal/schema"
)

// Tree finds the templates that fit the start of a path, without trying each.
// The zero value is empty.
type Tree struct {
	words     map[string]*Tree
	parameter *Tree
	// ends are the numbers of the templates that stop here.
	ends []int
}

// Add files a template's segments under a number.
func (t *Tree) Add(segments []string, number int) {
	for _, segment := range segments {
		if schema.IsParameter(segment) {
			if t.parameter == nil {
				t.parameter = &Tree{}
			}
			t = t.parameter
			continue
		}
		if t.words == nil {
			t.words = map[string]*Tree{}
		}
		if t.words[segment] == nil {
			t.words[segment] = &Tree{}
		}
		t = t.words[segment]
	}
	t.ends = append(t.ends, number)
}

// Prefixes returns the numbers of the templates that segments start with, in order.
func (t *Tree) Prefixes(segments []string) []int {
	if t == nil {
		return nil
	}
	if len(segments) == 0 {
		return slices.Clone(t.ends)
	}
	numbers := slices.Concat(t.ends, t.words[segments[0]].Prefixes(segments[1:]), t.parameter.Prefixes(segments[1:]))
	slices.Sort(numbers)
	return numbers
}
