package source

import (
	"cmp"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/wire"
	"github.com/drift/drift/internal/support/collect"
)

// stateOf says how a contract has shown a use's value, if that gets past the use's guards, and whether it has
// shown the value at all. n is the node at some depth on the way down to the use, and path leads on from there.
func stateOf(u flow.Use, n *schema.Node, path schema.Path, depth int) (seen state, observed bool) {
	for _, step := range path {
		parent := n
		n = childFor(parent, step)
		if step == schema.AnyValue && !u.Place().IsGuessed() {
			n = valuesOf(parent)
		}
		depth++
		if n == nil {
			isMissingKey := step.Kind == schema.FieldStep && parent.Types.Has(schema.Object)
			if isMissingKey && u.Reaches(finding.Absent, depth) {
				return absent, true
			}
			return harmless, false
		}
		if own := stateAt(u, n, depth); own != harmless {
			return own, true
		}
	}
	if u.Kind == flow.Assert && u.Exposed.Has(finding.Retyped) && getsOtherType(u, n.Types.Kinds()) {
		return otherType, true
	}
	if len(path) == 0 && !n.Optional {
		return stateAt(u, n, depth), true
	}
	return harmless, true
}

// state is a way in which a value can hurt a use, in the words of a report.
type state string

const (
	harmless  state = ""
	absent    state = "absent"
	empty     state = "empty"
	null      state = "null"
	otherType state = "as another type"
)

func stateAt(u flow.Use, n *schema.Node, depth int) state {
	switch {
	case n.Optional && u.Reaches(finding.Absent, depth):
		return absent
	case n.EmptyArray && u.Reaches(finding.EmptyArray, depth), n.EmptyString && u.Reaches(finding.EmptyString, depth):
		return empty
	case n.Types.Has(schema.Null) && u.Reaches(finding.Null, depth):
		return null
	}
	return harmless
}

// valuesOf returns all that the code finds in an object which it takes for a map, whatever the contract takes it for.
func valuesOf(n *schema.Node) *schema.Node {
	if len(n.Fields) == 0 {
		return n.Values
	}
	folded := n.Clone()
	folded.FoldFields()
	folded.Values.Optional = false
	return folded.Values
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

// either spells some states, as in "absent or null".
func either(states []state) string {
	var words []string
	for _, s := range states {
		words = append(words, string(s))
	}
	return strings.Join(collect.SortedUnion(words), " or ")
}

// getsOtherType reports whether one of some kinds of value gets past the type tests before a use, and is not
// the one that the use asserts.
func getsOtherType(u flow.Use, kinds schema.Types) bool {
	taken := u.RuledOut
	if u.Kind == flow.Assert {
		taken |= wire.Dynamic(u.Asserted).Kinds()
	}
	return kinds&^taken != 0
}

// gainedKinds returns the kinds of value that a change brings: those that are new, or else all that it has.
func gainedKinds(change finding.Change) schema.Types {
	kinds := change.New.Types.Kinds()
	if change.Old == nil {
		return kinds
	}
	return cmp.Or(kinds&^change.Old.Types.Kinds(), kinds)
}
