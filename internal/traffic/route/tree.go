package route

import (
	"cmp"
	"slices"

	"github.com/drift/drift/internal/schema"
)

// Tree finds the templates that fit the start of a path, without trying each.
// The zero value is empty.
type Tree struct {
	words map[string]*Tree
	// parameters has a branch for each custom verb that follows one, and under "" for none.
	parameters map[string]*Tree
	// ends are the numbers of the templates that stop here.
	ends []int
}

// Add files a template's segments under a number.
func (t *Tree) Add(segments []string, number int) {
	for _, segment := range segments {
		if schema.IsParameter(segment) {
			t = branch(&t.parameters, Verb(segment))
		} else {
			t = branch(&t.words, segment)
		}
	}
	t.ends = append(t.ends, number)
}

func branch(branches *map[string]*Tree, key string) *Tree {
	if *branches == nil {
		*branches = map[string]*Tree{}
	}
	if (*branches)[key] == nil {
		(*branches)[key] = &Tree{}
	}
	return (*branches)[key]
}

// Prefixes returns the numbers of the templates that segments start with, in order.
func (t *Tree) Prefixes(segments []string) []int {
	if t == nil {
		return nil
	}
	if len(segments) == 0 {
		return slices.Clone(t.ends)
	}
	parameter := cmp.Or(t.parameters[Verb(segments[0])], t.parameters[""])
	word := t.words[segments[0]]
	numbers := slices.Concat(t.ends, word.Prefixes(segments[1:]), parameter.Prefixes(segments[1:]))
	slices.Sort(numbers)
	return numbers
}
