package schema

import (
	"github.com/drift/drift/internal/support/collect"
)

// Union returns the node that describes the samples of both a and b. It
// reuses, and so uses up, its arguments. Either may be nil.
func Union(a, b *Node) *Node {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	if a.Keying() == KeyedByData || b.Keying() == KeyedByData {
		a.FoldFields()
		b.FoldFields()
	}
	if a.support != nil || b.support != nil {
		a.SetSupport(MergedSupport(a, b))
	}
	unionFields(a, b)
	a.Embedded = Union(a.Embedded, b.Embedded)
	a.Values = Union(a.Values, b.Values)
	a.Elem = Union(a.Elem, b.Elem)
	switch {
	case a.Format == "": // a has seen no string
		a.Enum = b.Enum
	case b.Format != "":
		a.Enum = UnionEnums(a.Enum, b.Enum)
	}
	a.Facts = MergedFacts(a.Facts, b.Facts)
	a.Normalise()
	if a.Seen != nil && b.Seen != nil {
		a.Seen.merge(b.Seen)
	} else {
		a.Seen = nil
	}
	return a
}

func unionFields(a, b *Node) {
	if b.Types.Has(Object) {
		for name, field := range a.Fields {
			if b.Fields[name] == nil {
				field.MarkMissing()
			}
		}
	}
	for name, field := range b.Fields {
		if own := a.Fields[name]; own != nil {
			Union(own, field)
			continue
		}
		if a.Types.Has(Object) {
			field.MarkMissing()
		}
		a.SetChild(Field(name), field)
	}
}

// MergedFacts returns the facts of the samples of both.
func MergedFacts(f, other Facts) Facts {
	f.Types |= other.Types
	f.Optional = f.Optional || other.Optional
	f.Format = f.Format.union(other.Format)
	f.Width = max(f.Width, other.Width)
	f.EmptyString = f.EmptyString || other.EmptyString
	f.EmptyArray = f.EmptyArray || other.EmptyArray
	f.Masked = f.Masked || other.Masked
	f.Sensitive = f.Sensitive || other.Sensitive
	f.SelfKeyed = f.SelfKeyed || other.SelfKeyed
	return f
}

// UnionEnums returns the words of both. If either set is open, which is nil, so is the result.
func UnionEnums(a, b []string) []string {
	if a == nil || b == nil {
		return nil
	}
	return collect.SortedUnion(a, b)
}

// FoldFields makes n a map, by merging its fields into its values.
func (n *Node) FoldFields() {
	for _, name := range n.FieldNames() {
		n.Values = Union(n.Values, n.Fields[name])
	}
	n.Fields = nil
	if support := n.Support(); support.Union != "" || support.Gone != nil {
		support.Union = ""
		support.Gone = nil
		n.SetSupport(support)
		n.forgetVariantsBelow()
	}
	if n.Values != nil {
		n.Values.Optional = false
	}
}
