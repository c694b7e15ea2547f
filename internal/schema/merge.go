package schema

// Union returns the node that describes the samples of both a and b. It
// reuses, and so uses up, its arguments. Either may be nil.
func Union(a, b *Node) *Node {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	if a.keying() == keyedByData || b.keying() == keyedByData {
		a.foldFields()
		b.foldFields()
	}
	if a.support != nil || b.support != nil {
		a.SetSupport(unionSupport(a, b))
	}
	unionFields(a, b)
	a.Embedded = Union(a.Embedded, b.Embedded)
	a.Values = Union(a.Values, b.Values)
	a.Elem = Union(a.Elem, b.Elem)
	switch {
	case a.Format == "":
		a.Enum = b.Enum
	case b.Format != "":
		a.Enum = unionEnums(a.Enum, b.Enum)
	}
	a.Facts = a.union(b.Facts)
	a.normalise()
	if a.Seen != nil && b.Seen != nil {
		a.Seen.add(b.Seen)
	} else {
		a.Seen = nil
	}
	return a
}

func unionFields(a, b *Node) {
	if b.Types.Has(Object) {
		for name, field := range a.Fields {
			field.Optional = field.Optional || b.Fields[name] == nil
		}
	}
	for name, field := range b.Fields {
		if own := a.Fields[name]; own != nil {
			Union(own, field)
			continue
		}
		field.Optional = field.Optional || a.Types.Has(Object)
		a.SetChild(Field(name), field)
	}
}

func (f Facts) union(other Facts) Facts {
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
