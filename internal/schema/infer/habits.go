package infer

import (
	"cmp"
	"maps"
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// NoteHabits gives the nodes of a finished tree what some behaviours say of them. What the same tests
// did before, as far as the tree knows it, gives way. Noting the same behaviours twice changes nothing.
func NoteHabits(root *schema.Node, behaviours []schema.Behaviour) {
	if len(behaviours) == 0 {
		return
	}
	seen := map[*schema.Node]*schema.Habits{}
	for _, b := range behaviours {
		if path, n := b.Keys.Find(root); n != nil {
			seen[n] = cmp.Or(seen[n], &schema.Habits{})
			addHabit(seen[n], b, path)
		}
	}
	for n, habits := range seen {
		n.EditSupport(func(s *schema.Support) { s.Habits = withoutCodesOf(s.Habits, *habits).Merge(*habits) })
	}
	noteUnsent(root, behaviours)
	noteUnlisted(root, behaviours)
}

// noteUnsent leaves out the values that no test wrote, which are most.
func noteUnsent(root *schema.Node, behaviours []schema.Behaviour) {
	done := map[*schema.Node]bool{nil: true}
	for _, b := range behaviours {
		if b.Kind != schema.ReturnedUnsent {
			continue
		}
		_, n := b.Keys.FindField(root)
		if !done[n] && n.Writers() != nil {
			n.EditSupport(func(s *schema.Support) { s.Unsent = true })
		}
		done[n] = true
	}
}

func noteUnlisted(root *schema.Node, behaviours []schema.Behaviour) {
	var unlisted schema.Tests
	for _, b := range behaviours {
		if b.Kind == schema.NotListed {
			unlisted = append(unlisted, b.At.Test)
		}
	}
	unlisted = unlisted.Union(nil)
	root.Walk(func(_ schema.Path, n *schema.Node) {
		if lists := n.Support().Lists; lists != nil {
			n.EditSupport(func(s *schema.Support) { s.Lists = withoutTests(lists, unlisted) })
		}
	})
}

// addHabit leaves the tests unsorted.
func addHabit(habits *schema.Habits, b schema.Behaviour, path schema.Path) {
	switch {
	case b.Kind == schema.ReadBack:
		habits.ReadsBack = append(habits.ReadsBack, b.At.Test)
	case b.Kind == schema.NotReadBack:
		habits.Altered = true
	case b.Kind == schema.Listed && path.HasWildcard():
		habits.Lists = append(habits.Lists, b.At.Test)
	case b.Kind == schema.GaveCode:
		if habits.Codes == nil {
			habits.Codes = map[string]schema.Tests{}
		}
		habits.Codes[b.Code] = append(habits.Codes[b.Code], b.At.Test)
	}
}

// withoutCodesOf returns the known habits without the codes of the tests that have given some again.
func withoutCodesOf(known, seen schema.Habits) schema.Habits {
	if known.Codes != nil {
		again := collect.SortedUnion(slices.Collect(maps.Values(seen.Codes))...)
		known.Codes = known.WithTests(func(tests schema.Tests) schema.Tests { return withoutTests(tests, again) }).Codes
	}
	return known
}

func withoutTests(tests, others schema.Tests) schema.Tests {
	return collect.SortedUnion(slices.DeleteFunc(slices.Clone(tests), others.Has))
}
