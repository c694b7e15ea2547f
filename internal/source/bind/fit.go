package bind

import (
	"slices"

	"github.com/drift/drift/internal/schema"
)

// fit compares a contract's keys with those that the code declares or reads.
type fit struct{ shared, observed, declared int }

// score weighs what the code expects and does not get above what it ignores,
// since types often declare only what they need.
func (f fit) score() float64 {
	if f.shared == 0 {
		return 0
	}
	recall := float64(f.shared) / float64(f.observed)
	if f.shared >= manyKeys {
		// Code may also be ready for many keys that one resource does not have.
		return max(0.6*f.precision()+0.4*recall, 0.3*f.precision()+0.7*recall)
	}
	return 0.6*f.precision() + 0.4*recall
}

// rank is the score, discounted where few keys are behind it.
func (f fit) rank() float64 { return f.score() * float64(f.shared) / float64(f.shared+1) }

// precision is the share of what the code expects that the contract has.
func (f fit) precision() float64 { return float64(f.shared) / float64(max(f.declared, 1)) }

// member is a key of an object, with the views that take it.
type member struct {
	node  *schema.Node
	views []View
}

// measure goes by the type where it declares keys, and by the places that the code
// reads where it is a map or an interface. The keys of an envelope count for nothing.
func (f *fit) measure(views []View, n *schema.Node, depth int, envelope bool) {
	const deepest = 2
	var all []View
	expected := map[string]bool{}
	for _, view := range views {
		all = append(all, view.all()...)
	}
	for _, view := range all {
		for _, field := range view.Fields(view.Unwrap(view.Type)) {
			expected[field.Key] = true
		}
		for _, key := range view.keysRead() {
			expected[key] = true
		}
	}
	keyed, others := members(all, n)
	if !envelope && (len(keyed) > 0 && (len(expected) > 0 || depth == 0) || depth == 0 && n.Elem != nil && len(expected) > 0 && !views[0].XML) {
		f.observed = f.observed + max(len(keyed), 1)
		f.declared = f.declared + len(expected)
	}
	for _, m := range keyed {
		switch {
		case len(m.views) == 0:
		case envelope || len(expected) == 0:
			f.measure(m.views, m.node, depth+1, false)
		default:
			f.shared++
			if depth < deepest {
				f.measure(m.views, m.node, depth+1, false)
			}
		}
	}
	for _, m := range others {
		f.measure(m.views, m.node, depth, false)
	}
}

// members lists a node's children through any packaging: those with a key, and the elements or values that some view takes.
func members(views []View, n *schema.Node) (keyed, others []member) {
	for step, child := range n.Children {
		var taking, packaging []View
		for _, view := range views {
			below, ok := view.Down(step)
			switch isDynamic := below.Field.Key == "" && step.Kind == schema.FieldStep; {
			case ok && below.Packaging:
				packaging = append(packaging, below)
			case ok && (!isDynamic || slices.Contains(view.keysRead(), step.Key)):
				taking = append(taking, below)
			}
		}
		switch {
		case len(taking) == 0 && len(packaging) > 0:
			innerKeyed, innerOthers := members(packaging, child)
			keyed = append(keyed, innerKeyed...)
			others = append(others, innerOthers...)
		case step.Kind == schema.FieldStep:
			keyed = append(keyed, member{child, taking})
		case len(taking) > 0:
			others = append(others, member{child, taking})
		}
	}
	return keyed, others
}
