package schema

// Settle makes the decisions that need every sample: which objects are maps,
// which keys are optional and which strings are enums. On a stored tree it
// only applies the overrides in options. Settling twice changes nothing.
func (n *Node) Settle(options Options) {
	n.settle(&options, make(Path, 0, 16), n, options.NoEnums)
}

// parent is the nearest enclosing object; valueless forbids keeping words.
func (n *Node) settle(options *Options, path Path, parent *Node, valueless bool) {
	if n == nil {
		return
	}
	n.Types = n.Types.Normal()
	if n.Types.Has(Number) {
		n.Width = Int32
	}
	n.settleKeys(options, path)
	n.settleStrings(path, parent, valueless)

	for name, field := range n.Fields {
		if n.Seen != nil && field.Seen.Present < n.Seen.Of(Object) {
			field.Optional = true
		}
		field.settle(options, append(path, Field(name)), n, valueless || LooksSecret(name))
	}
	n.Values.settle(options, append(path, AnyValue), n, valueless)
	n.Elem.settle(options, append(path, AnyElem), parent, valueless)
}

func (n *Node) settleKeys(options *Options, path Path) {
	switch keys := options.keyingAt(path); {
	case keys == keyedByData:
		n.foldFields()
	case keys == undecided && n.Seen != nil && (len(n.Fields) > maxFields || n.looksLikeMap(path.Key())):
		n.foldFields()
		n.Seen.keys = keyedByData
	}
}

func (n *Node) settleStrings(path Path, parent *Node, valueless bool) {
	if n.Format == "" {
		return
	}
	userChosen := len(path) > 0 && path[len(path)-1] == AnyValue && mapWords.Ends(path[:len(path)-1].Key())
	if userChosen || IsFreeText(path) {
		n.Format = Text
	}
	if valueless {
		n.Enum = nil
		if n.Seen != nil {
			n.Seen.openEnum()
		}
	}
	if n.Seen != nil {
		if n.Enum = nil; n.Seen.isEnum(path.Key(), parent) {
			n.Enum = n.Words()
		}
	}
}

// Loosen records that the value at path may be null, missing or empty, as a
// pagination cursor is on whichever page comes last.
func (n *Node) Loosen(path Path) {
	if node := n.At(path); node != nil && len(path) > 0 && !path.HasWildcard() {
		node.Types |= Null
		node.Optional = path[len(path)-1].Kind == FieldStep
		node.EmptyString = node.Types.Has(String)
	}
}
