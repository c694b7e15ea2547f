package source

import (
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/flow"
)

// stateOf says how a use's value has been seen, if that was in a way that gets to it, and whether it has been
// seen at all. n is the node at some depth on the way down to the use, and path leads on from there.
func stateOf(u flow.Use, n *schema.Node, path schema.Path, depth int) (state string, observed bool) {
	for _, step := range path {
		parent := n
		n = childFor(parent, step)
		depth = depth + 1
		switch {
		case n == nil && (step.Kind != schema.FieldStep || !parent.Types.Has(schema.Object)):
			return "", false
		case n == nil && u.Reaches(finding.Absent, depth):
			return "absent", true
		case n == nil:
			return "", false
		}
		state = shownState(u, n, depth)
		if state != "" {
			return state, true
		}
	}
	if u.Kind == flow.Assert && u.Exposed.Has(finding.Retyped) && isOtherType(n, u.Asserted) {
		return "as another type", true
	}
	if len(path) == 0 && !n.Optional {
		state = shownState(u, n, depth)
	}
	return state, true
}

func shownState(u flow.Use, n *schema.Node, depth int) string {
	switch {
	case n.Optional && u.Reaches(finding.Absent, depth):
		return "absent"
	case n.EmptyArray && u.Reaches(finding.EmptyArray, depth), n.EmptyString && u.Reaches(finding.EmptyString, depth):
		return "empty"
	case n.Types.Has(schema.Null) && u.Reaches(finding.Null, depth):
		return "null"
	}
	return ""
}

func childFor(n *schema.Node, step schema.Step) *schema.Node {
	if child := n.Child(step); child != nil || step.Kind != schema.FieldStep {
		return child
	}
	for key, field := range n.Fields {
		if strings.EqualFold(key, step.Key) {
			return field
		}
	}
	return n.Values
}
