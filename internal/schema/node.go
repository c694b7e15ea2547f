package schema

import (
	"maps"
	"slices"
)

// MaxDepth is the deepest nesting of arrays and objects in a tree.
const MaxDepth = 1000

// MaxPaths is the most nodes that one input may give.
const MaxPaths = 500_000

// LimitError says that input went past a stated limit.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// The keys under which an XML element's attributes and its own text stand.
const (
	AttributePrefix = "@"
	TextKey         = "#text"
)

// Node describes every value found, or allowed, at one path.
type Node struct {
	Facts
	// Enum holds the sorted members of a closed set, and is nil for an open one.
	Enum []string
	// Fields are an object's named members.
	Fields map[string]*Node
	// Values describes the members whose keys are data.
	Values *Node
	// Elem describes an array's elements; nil when none was ever seen.
	Elem *Node
	// Embedded describes the JSON that a string holds, where every sample held some.
	Embedded *Node
	// Seen is the evidence. It is nil unless the node was just inferred.
	Seen    *Tally
	support *Support
}

// Facts is what a node says about its own value, apart from its children.
type Facts struct {
	Types Types `json:"type,omitzero"`
	// Optional means that the key can be missing from its object.
	Optional bool `json:"optional,omitzero"`
	// Format is empty while no string with any content is known.
	Format      Format `json:"format,omitzero"`
	Width       Width  `json:"width,omitzero"`
	EmptyString bool   `json:"empty_string,omitzero"`
	EmptyArray  bool   `json:"empty_array,omitzero"`
	// Masked means that a string was blanked out, as by asterisks.
	Masked bool `json:"masked,omitzero"`
	// Sensitive marks a secret. In state, its type is then left unknown.
	Sensitive bool `json:"sensitive,omitzero"`
	// SelfKeyed marks an object in state with a key equal to its own value.
	SelfKeyed bool `json:"self_keyed,omitzero"`
	Declaration
}

// FieldNames returns the names of the node's fields in sorted order.
func (n *Node) FieldNames() []string {
	if len(n.Fields) == 0 {
		return nil
	}
	names := slices.AppendSeq(make([]string, 0, len(n.Fields)), maps.Keys(n.Fields))
	slices.Sort(names)
	return names
}

// IsMap reports whether every key of the object is data.
func (n *Node) IsMap() bool {
	return n.Values != nil && len(n.Fields) == 0
}

// Child returns the node one step below n, or nil.
func (n *Node) Child(step Step) *Node {
	switch {
	case n == nil:
		return nil
	case step.Kind == ElemStep:
		return n.Elem
	case step.Kind == ValueStep:
		return n.Values
	case step.Kind == EmbeddedStep:
		return n.Embedded
	}
	return n.Fields[step.Key]
}

// SetChild puts child one step below n.
func (n *Node) SetChild(step Step, child *Node) {
	switch step.Kind {
	case ElemStep:
		n.Elem = child
	case ValueStep:
		n.Values = child
	case EmbeddedStep:
		n.Embedded = child
	case FieldStep:
		if n.Fields == nil {
			n.Fields = map[string]*Node{}
		}
		n.Fields[step.Key] = child
	}
}

// RemoveChild takes away the node one step below n.
func (n *Node) RemoveChild(step Step) {
	if step.Kind == FieldStep {
		delete(n.Fields, step.Key)
	} else {
		n.SetChild(step, nil)
	}
}

// At returns the node at path below n, or nil.
func (n *Node) At(path Path) *Node {
	for _, step := range path {
		n = n.Child(step)
	}
	return n
}

// Children yields each child with the step to it, in a stable order.
func (n *Node) Children(yield func(Step, *Node) bool) {
	for _, name := range n.FieldNames() {
		if !yield(Field(name), n.Fields[name]) {
			return
		}
	}
	n.unnamedChildren(yield)
}

// UnsortedChildren is Children for callers that need no order. It saves sorting the keys.
func (n *Node) UnsortedChildren(yield func(Step, *Node) bool) {
	for name, field := range n.Fields {
		if !yield(Field(name), field) {
			return
		}
	}
	n.unnamedChildren(yield)
}

func (n *Node) unnamedChildren(yield func(Step, *Node) bool) {
	for _, step := range [...]Step{AnyValue, AnyElem, Embedded} {
		child := n.Child(step)
		if child != nil && !yield(step, child) {
			return
		}
	}
}

// Walk visits n and all below it, parents first. The path is only valid
// during the call.
func (n *Node) Walk(visit func(Path, *Node)) {
	n.walk(make(Path, 0, 16), visit)
}

func (n *Node) walk(path Path, visit func(Path, *Node)) {
	if n == nil {
		return
	}
	visit(path, n)
	for step, child := range n.Children {
		child.walk(append(path, step), visit)
	}
}

// Normalise drops the facts that others make needless: a node with fractions needs no integer type or width.
func (n *Node) Normalise() {
	n.Types = n.Types.Normal()
	if n.Types.Has(Number) || !n.HasIntegers() && n.Format != "" {
		n.Width = Int32
	}
}

// HasIntegers reports whether the node has integers and no fractions, as numbers or as the text of XML.
func (n *Node) HasIntegers() bool { return n.Types.OnlyIntegers() || n.Format == IntegerText }

// Loosen records that the value at path may be null, missing or empty, as a
// pagination cursor is on whichever page comes last.
func (n *Node) Loosen(path Path) {
	node := n.At(path)
	if node == nil || len(path) == 0 || path.HasWildcard() {
		return
	}
	node.Types |= Null
	node.Optional = path.EndsInField()
	node.EmptyString = node.Types.Has(String)
}
