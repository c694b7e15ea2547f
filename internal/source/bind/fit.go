package bind

import (
	"slices"

	"github.com/drift/drift/internal/schema"
)

// fit compares the keys of a contract's body with those that the code declares or reads.
type fit struct {
	// observed counts the body's keys, declared the code's, and shared those that both have.
	shared, observed, declared int
}

// bestFit returns the path in the body that a response fits best. That is one level down if more
// keys fit there, and the code has no use for the key that leads there, or nothing fits at the top.
// The top of XML is inside its root element.
func bestFit(r *Response, s Subject) (anchor schema.Path, best fit) {
	top := schema.Path{}
	if names := s.Root.FieldNames(); s.XML && len(names) == 1 {
		top = top.With(schema.Field(names[0]))
	}
	views := []View{ViewOf(r.Root, s.XML)}
	if r.isEnvelope() {
		best.measureInside(views, s.Root.At(top))
		return top, best
	}
	anchor = top
	best.measure(views, s.Root.At(top), 0)
	fitsTop := best.score() >= plausibleFit
	for step, child := range s.Root.At(top).Children {
		// A type may have the envelope's other keys, such as a request's id, beside those of what is in it.
		if fitsTop && (step.Kind != schema.FieldStep || views[0].Expects(step.Key)) {
			continue
		}
		var inner fit
		inner.measure(views, child, 0)
		if inner.score() > max(best.score(), plausibleFit) && inner.shared > best.shared {
			anchor = top.With(step)
			best = inner
		}
	}
	return anchor, best
}

// coversSample reports whether the code has every key of a body that may be trimmed to a few.
func (f fit) coversSample() bool { return f.shared >= severalKeys && f.shared == f.observed }

// score weighs what the code expects and does not get above what it ignores,
// since types often declare only what they need.
func (f fit) score() float64 {
	if f.shared == 0 {
		return 0
	}
	mostlyByPrecision := 0.6*f.precision() + 0.4*f.recall()
	if f.shared < manyKeys {
		return mostlyByPrecision
	}
	// Code may also be ready for many keys that one resource does not have.
	mostlyByRecall := 0.3*f.precision() + 0.7*f.recall()
	return max(mostlyByPrecision, mostlyByRecall)
}

// rank is the score, discounted where few keys are behind it.
func (f fit) rank() float64 { return f.score() * float64(f.shared) / float64(f.shared+1) }

// precision is the share of what the code expects that the contract has.
func (f fit) precision() float64 { return float64(f.shared) / float64(max(f.declared, 1)) }

// recall is the share of the contract's keys that the code expects.
func (f fit) recall() float64 { return float64(f.shared) / float64(max(f.observed, 1)) }

// member is a key of an object, with the views that take it.
type member struct {
	node  *schema.Node
	views []View
}

// measure adds the keys of a value and of those below it, as some views of it take them.
//
// Take the body {"id": 1, "zone": {"slug": "a"}, "tags": []}, and a struct with ID, Zone and Name, whose Zone has Slug.
// The top has 3 keys observed, 3 declared and 2 shared, and zone adds 1 to each.
func (f *fit) measure(views []View, n *schema.Node, depth int) {
	const deepest = 2 // further down, the structs of different responses are much the same
	all := withFurtherDecodings(views)
	expected := expectedKeys(all)
	keyed, others := members(all, n)
	// Below the top, code that expects no keys takes a map, which says nothing for or against.
	comparesKeys := len(keyed) > 0 && (expected > 0 || depth == 0)
	// A struct cannot take a list, so all its keys count as missing.
	isListForObject := depth == 0 && n.Elem != nil && expected > 0 && !views[0].XML
	if comparesKeys || isListForObject {
		f.observed += max(len(keyed), 1)
		f.declared += expected
	}
	for _, m := range keyed {
		if len(m.views) == 0 {
			continue
		}
		if expected > 0 {
			f.shared++
		}
		if expected == 0 || depth < deepest {
			f.measure(m.views, m.node, depth+1)
		}
	}
	for _, m := range others {
		f.measure(m.views, m.node, depth)
	}
}

// measureInside is measure for an envelope, whose own keys are in every answer and so count for nothing.
func (f *fit) measureInside(views []View, n *schema.Node) {
	keyed, others := members(withFurtherDecodings(views), n)
	for _, m := range keyed {
		if len(m.views) > 0 {
			f.measure(m.views, m.node, 1)
		}
	}
	for _, m := range others {
		f.measure(m.views, m.node, 0)
	}
}

// expectedKeys counts the keys that the views' structs declare, and those that the code looks up in their maps.
func expectedKeys(views []View) int {
	keys := map[string]bool{}
	for _, view := range views {
		for _, field := range view.Fields(view.Unwrap(view.Type)) {
			keys[field.Key] = true
		}
		for _, key := range view.KeysRead() {
			keys[key] = true
		}
	}
	return len(keys)
}

// members lists a node's children, looking through any packaging: all that have
// a key, and those elements or values that some view takes.
func members(views []View, n *schema.Node) (keyed, others []member) {
	for step, child := range n.Children {
		taking, packaging := viewsBelow(views, step)
		switch {
		case len(taking) == 0 && len(packaging) > 0:
			innerKeyed, innerOthers := members(packaging, child)
			keyed = append(keyed, innerKeyed...)
			others = append(others, innerOthers...)
		case step.Kind == schema.FieldStep:
			keyed = append(keyed, member{node: child, views: taking})
		case len(taking) > 0:
			others = append(others, member{node: child, views: taking})
		}
	}
	return keyed, others
}

// viewsBelow goes one step down. A map takes any key, so there only those count that the code looks up.
func viewsBelow(views []View, step schema.Step) (taking, packaging []View) {
	for _, view := range views {
		below, ok := view.Down(step)
		isKeyOfMap := below.Field.Key == "" && step.Kind == schema.FieldStep
		switch {
		case !ok:
		case below.Packaging:
			packaging = append(packaging, below)
		case !isKeyOfMap || slices.Contains(view.KeysRead(), step.Key):
			taking = append(taking, below)
		}
	}
	return taking, packaging
}
