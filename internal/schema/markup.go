package schema

import (
	"slices"
	"strings"
)

// XML does not say whether an element is one or one of many, nor whether an empty
// one is a string or an object. The samples, and then the other side, decide.

// The keys under which an element's attributes and its own text stand.
const (
	AttributePrefix = "@"
	TextKey         = "#text"
)

// listItems are the names that AWS's protocols give to the items of any list.
var listItems = []string{"item", "member", "entry"}

// settleMarkup turns repeated elements into arrays, and text beside objects into objects.
func (n *Node) settleMarkup(depth int) {
	if n.Types.Has(Object) && n.Types.Has(String) && n.takesText(n) {
		n.textIntoObject()
	}
	for step, child := range n.unsortedChildren {
		if step.Kind == EmbeddedStep {
			continue
		}
		child.settleMarkup(DepthBelow(depth, step))
		repeats := slices.ContainsFunc(child.Seen.Observations, func(s Observation) bool { return s.repeat })
		if step.Kind == FieldStep && child.Types != Array && (repeats || depth > 0 && slices.Contains(listItems, step.Key)) {
			n.makeList(step.Key, depth+1)
		}
	}
}

// takesText reports whether the strings of text are the same element as the object n:
// they are all empty, or n is only text with attributes.
func (n *Node) takesText(text *Node) bool {
	return text.Format == "" || !slices.ContainsFunc(n.FieldNames(), func(key string) bool {
		return key != TextKey && !strings.HasPrefix(key, AttributePrefix)
	})
}

func (n *Node) textIntoObject() {
	text := &Node{Facts: Facts{Types: String, Format: n.Format, Optional: n.EmptyString}, Enum: n.Enum, Embedded: n.Embedded}
	if n.Seen != nil {
		text.Seen = n.Seen.clone()
		text.Seen.Observations = nil
		n.Seen.Observations = slices.Clone(n.Seen.Observations)
		for i, s := range n.Seen.Observations {
			if s.Type != String {
				continue
			}
			n.Seen.Observations[i].Shape = Shape{Type: Object, Empty: s.Empty, repeat: s.repeat}
			n.Seen.Observations[i].Word = ""
			s.repeat = false
			if !s.Empty {
				text.Seen.Observations = append(text.Seen.Observations, s)
			}
		}
	}
	n.Types = n.Types&^String | Object
	n.Format = ""
	n.EmptyString = false
	n.Enum = nil
	n.Embedded = nil
	if text.Format != "" {
		n.SetChild(Field(TextKey), Union(n.Fields[TextKey], text))
	}
}

// makeList makes an array of the field key, which may be missing, of the object n at depth.
// Where the element was absent, the list is empty.
func (n *Node) makeList(key string, depth int) {
	item := n.Fields[key]
	list := &Node{Facts: Facts{Types: Array, EmptyArray: item == nil || item.Optional}, Elem: item}
	if n.Seen != nil {
		list.Seen = &Tally{open: true}
		for _, s := range n.Seen.Observations.Lacking(item, depth) {
			s.Shape = Shape{Type: Array, Empty: true}
			list.saw(s)
		}
		for _, s := range item.Observations() {
			if !s.repeat {
				list.saw(Observation{At: s.At.Above(depth), Shape: Shape{Type: Array}, Count: s.Count, First: s.First, Last: s.Last})
			}
		}
	}
	if item != nil {
		item.Optional = false
		item.editSupport(func(s *Support) { s.Variants = nil })
	}
	n.SetChild(Field(key), list)
}

// alignMarkup makes each side read an element as the other does. depth counts the objects around the two.
func alignMarkup(a, b *Node, depth int) {
	for _, sides := range [][2]*Node{{a, b}, {b, a}} {
		n := sides[0]
		other := sides[1]
		if n.Types.Kinds() == String && other.Types.Has(Object) && other.takesText(n) {
			n.textIntoObject()
		}
		for key, field := range other.Fields {
			if own := n.Fields[key]; field.Types == Array && n.Types.Has(Object) && (own == nil || own.Types != Array) {
				n.makeList(key, depth+1)
			}
		}
	}
}

// ReadAs makes sampled XML read each element as the model declares it. depth counts the objects around the two.
func (s *Set) ReadAs(declared, seen *Node, depth int) {
	declared = s.Resolve(declared)
	if declared == nil || seen == nil {
		return
	}
	if seen.Types.Kinds() == String && declared.Types.Has(Object) && seen.Format == "" {
		seen.textIntoObject()
	}
	for key, field := range declared.Fields {
		if own := seen.Fields[key]; field.Types == Array && own != nil && own.Types != Array {
			seen.makeList(key, depth+1)
		}
	}
	for step, child := range seen.unsortedChildren {
		s.ReadAs(declared.Child(step), child, DepthBelow(depth, step))
	}
}
