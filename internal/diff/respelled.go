package diff

import (
	"slices"

	"github.com/drift/drift/internal/schema"
)

// Older snapshots spell some things differently from a fresh reading of the same input.

// unwrapDynamic takes off the {type, value} in which an old contract may hold a dynamic value of state.
func unwrapDynamic(old, current *schema.Contract) {
	if old == nil || current == nil || old.Root == nil || old.Root.Seen != nil {
		return
	}
	isWrapper := func(n *schema.Node) bool { return slices.Equal(n.FieldNames(), []string{"type", "value"}) }
	for _, path := range current.Unwrapped {
		was := old.Root.At(path)
		is := current.Root.At(path)
		if was == nil || is == nil {
			continue
		}
		var inner *schema.Node
		switch {
		case isWrapper(was) && !isWrapper(is):
			inner = was.Fields["value"]
		case was.IsMap() && was.Values.Types == schema.String && is.Types.Kinds() == schema.String:
			inner = is.Clone() // around a string, the wrapper looked like a map of strings
		default:
			continue
		}
		inner.Types = inner.Types | was.Types&schema.Null
		inner.Optional = was.Optional
		*was = *inner
	}
}

// joinUnnamed pairs an old GraphQL call that has no operation with the operations that are now told apart there.
func (m *matcher) joinUnnamed(keys []schema.Call) {
	isGraphQL := func(i int) bool { return m.calls[i].answer().Child(schema.Field("data")) != nil }
	unnamed := map[schema.Call]int{}
	for i, key := range keys {
		operation := key.Operation
		key.Operation = ""
		if m.matched[i] || !isGraphQL(i) {
			continue
		}
		if old, found := unnamed[key]; found && i >= m.olds {
			m.join(old, i)
		} else if i < m.olds && operation == "" {
			unnamed[key] = i
		}
	}
}
