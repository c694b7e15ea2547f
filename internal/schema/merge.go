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
	unionFields(a, b)
	a.Values = Union(a.Values, b.Values)
	a.Elem = Union(a.Elem, b.Elem)
	switch {
	case a.Format == "":
		a.Enum = b.Enum
	case b.Format != "":
		a.Enum = unionEnums(a.Enum, b.Enum)
	}
	a.Facts = a.union(b.Facts)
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
		field.Optional = field.Optional || a.Types.Has(Object) && a.Fields[name] == nil
		a.SetChild(Field(name), Union(a.Fields[name], field))
	}
}

func (f Facts) union(other Facts) Facts {
	f.Types |= other.Types
	f.Optional = f.Optional || other.Optional
	f.Format = f.Format.union(other.Format)
	f.Width = max(f.Width, other.Width)
	f.EmptyString = f.EmptyString || other.EmptyString
	f.EmptyArray = f.EmptyArray || other.EmptyArray
	f.Sensitive = f.Sensitive || other.Sensitive
	f.SelfKeyed = f.SelfKeyed || other.SelfKeyed
	return f
}

// Accept returns the baseline that results from accepting observed over
// known: what was contradicted is replaced, and what was merely not seen this
// time is kept. It uses up its arguments, whose maps must be aligned.
func Accept(known, observed *Node) *Node {
	if known == nil {
		return observed
	}
	if observed == nil {
		return known
	}
	if was, is := known.Types.Kinds(), observed.Types.Kinds(); was != 0 && is != 0 && !was.Has(is) {
		observed.Types |= known.Types & Null
		observed.Optional = observed.Optional || known.Optional
		return observed
	}
	if observed.Types.Has(Object) {
		acceptFields(known, observed)
	}
	known.Elem = Accept(known.Elem, observed.Elem)
	switch {
	case known.Format == "":
		known.Enum = observed.Enum
	case observed.Format != "":
		known.Enum = unionEnums(known.Enum, observed.Words())
	}
	if known.Format.Specific() && observed.Format.Specific() {
		known.Format = observed.Format
	}
	known.Facts = known.union(observed.Facts)
	return known
}

func acceptFields(known, observed *Node) {
	for name, field := range known.Fields {
		if observed.Fields[name] == nil && !field.Optional {
			delete(known.Fields, name)
		}
	}
	for name, field := range observed.Fields {
		known.SetChild(Field(name), Accept(known.Fields[name], field))
	}
	if observed.keying() == keyedByName {
		known.Values = nil
	}
	known.Values = Accept(known.Values, observed.Values)
}
