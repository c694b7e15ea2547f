package monitor

import (
	"errors"
	"fmt"
	"slices"

	"github.com/drift/drift/internal/judge"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/phrase"
)

// whyShapeless says why a set has nothing to record, or is nil.
func whyShapeless(set *schema.Set) error {
	switch {
	case set.HasTree() || set.Kind.Declared():
		return nil
	case slices.ContainsFunc(set.Sorted(), func(c *schema.Contract) bool { return c.NoItems }):
		return errors.New("the list is empty, so it has no shape to record; record it once it has an item")
	}
	return judge.ErrOnlyOpaque
}

// brokenBodies points out what a snapshot is about to take for normal, or cannot cover.
func brokenBodies(set *schema.Set) []string {
	var mixed, opaque []string
	for _, c := range set.Sorted() {
		switch {
		case c.Root != nil && c.Opaque&^schema.UnrecordedBody != 0:
			mixed = append(mixed, fmt.Sprintf("some bodies of %s were %s instead of JSON or XML, and now count as "+
				"normal; `record --reset` forgets that", c.ID, c.Opaque))
		case c.Root == nil && c.Opaque&^schema.EmptyBody != 0:
			opaque = append(opaque, fmt.Sprintf("%s is not inspected, because its body is %s", c.ID, c.Opaque))
		}
	}
	const noun = "such endpoint"
	return slices.Concat(phrase.FewLines(mixed, mostNamed, noun), phrase.FewLines(opaque, mostNamed, noun))
}
