package schema

import "slices"

// Settle makes the decisions that need every sample: which objects are maps or
// unions, which keys are optional and which strings are enums. On a stored tree
// it only applies the overrides in options. Settling twice changes nothing.
func (c *Contract) Settle(options Options) {
	if c.Root == nil && c.Markup != nil {
		c.Root = c.Markup
		c.XML = true
		c.Root.settleMarkup(0)
	} else if c.Markup != nil {
		c.Opaque |= XMLBody
	}
	c.Markup = nil
	for _, reply := range c.Replies {
		c.Questions = append(c.Questions, reply.At.Question)
	}
	slices.SortFunc(c.Questions, Question.Compare)
	c.Questions = slices.Compact(c.Questions)
	c.Root.settle(place{
		options: &options, path: make(Path, 0, 16), parent: c.Root,
		valueless: options.NoEnums, markup: c.XML, servesSecrets: c.servesSecrets(),
	})
	c.Root.SplitVariants()
}

// place is where in its tree a node is settled.
type place struct {
	options *Options
	path    Path
	// parent is the nearest enclosing object, and depth counts all of them.
	parent *Node
	depth  int
	// valueless forbids keeping words, and secret also the keys of embedded JSON.
	valueless, secret bool
	markup            bool
	// servesSecrets is set if a user's stored secret may lie below, and inPayload within one.
	servesSecrets, inPayload bool
}

func (p place) below(n *Node, step Step) place {
	p.path, p.depth = append(p.path, step), DepthBelow(p.depth, step)
	if step.Kind == FieldStep || step.Kind == ValueStep {
		p.parent = n
	}
	p.secret = p.secret || step.Kind == FieldStep && LooksSecret(step.Key)
	p.valueless = p.valueless || p.secret || step == Embedded
	p.markup = p.markup && step != Embedded
	return p
}

func (n *Node) settle(at place) {
	if n == nil {
		return
	}
	n.normalise()
	if at.servesSecrets && at.options.keyingAt(at.path) != keyedByName && n.isSecretPayload(at.path) {
		at.secret = true
		at.valueless = true
		at.inPayload = true
	}
	n.settleKeys(at)
	n.settleStrings(at)
	objects := 0
	if n.Seen != nil && len(n.Fields) > 0 {
		objects = n.Seen.Of(Object)
	}
	for step, child := range n.unsortedChildren {
		if n.Seen != nil && step.Kind == FieldStep && child.Seen.Present() < objects {
			child.Optional = true
		}
		child.settle(at.below(n, step))
	}
	if n.Seen != nil {
		n.settleSupport(at)
	} else if field := n.Fields[n.Support().Union]; field != nil && field.Enum == nil {
		n.adoptUnion("")
	}
}

func (n *Node) normalise() {
	n.Types = n.Types.Normal()
	if n.Types.Has(Number) {
		n.Width = Int32
	}
}

func (n *Node) settleKeys(at place) {
	switch keys := at.options.keyingAt(at.path); {
	case keys == keyedByData, keys == undecided && at.inPayload:
		n.foldFields()
	case keys == undecided && n.Seen == nil:
		// Samples lose such keys as they are read. A stored tree has them if `records` once named its object.
		for key, field := range n.Fields {
			if isDataKey(key) {
				delete(n.Fields, key)
				n.Values = Union(n.Values, field)
				n.Values.Optional = false
			}
		}
	case keys != undecided || n.Seen.keys == keyedByName:
	case len(n.Fields) > maxFields:
		n.foldFields()
		n.Seen.keys = keyedByData
	case !at.markup && n.looksLikeMap(at.path):
		at.path = slices.Clone(at.path)
		folded := &foldedRecord{n.Clone(), at}
		n.foldFields()
		n.Seen.keys = keyedByData
		n.Seen.folded = folded
	}
}

func (n *Node) settleStrings(at place) {
	if n.Format == "" {
		return
	}
	path := at.path
	// JSON in a label or an annotation is the user's document, and may be a copy of the whole object.
	inUsersMap := len(path) > 1 && path[len(path)-1].Kind != ElemStep && mapWords.Ends(path[len(path)-2].Key)
	if at.secret || inUsersMap || n.Seen != nil && n.Format != JSONText {
		n.Embedded = nil
	}
	userChosen := len(path) > 0 && path[len(path)-1] == AnyValue && mapWords.Ends(path[:len(path)-1].Key())
	if userChosen || n.Format.Specific() && !n.Format.Identifies() && IsFreeText(path) {
		n.Format = Text
	}
	if at.valueless {
		n.Enum = nil
		if n.Seen != nil {
			n.Seen.open = true
		}
	}
	if n.Seen != nil {
		n.Enum = nil
		if n.Seen.isEnum(path.Key(), at.parent) {
			n.Enum = n.Words()
		}
	}
}

func (n *Node) settleSupport(at place) {
	var support Support
	support.OneValue = n.Format.Specific() && !n.Format.IsTime() && !n.Seen.varied
	if len(at.path) > 0 && at.path[len(at.path)-1].Kind == FieldStep {
		support.Echo, support.Defaulted = echoOf(n, at.path)
	}
	if n.Types.Has(Object) {
		objects := n.Seen.Observations
		if n.Types != Object {
			objects = objects.OfType(Object)
		}
		support.Tests = objects.Tests()
		support.Several = len(support.Tests) > 0 && len(support.Tests) < SeveralTests && objects.Objects() >= SeveralObjects
		support.Union = n.findUnion(at.depth+1, len(at.path) == 0)
		if support.Union != "" && support.Union != LoneKey {
			discriminator := n.Fields[support.Union]
			discriminator.Enum = discriminator.AllWords()
		}
	}
	n.SetSupport(support)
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
