package infer

import (
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/secret"
)

// Finish finishes every inferred contract of a set.
func Finish(set *schema.Set, options Options) {
	if set.Kind.Declared() {
		return
	}
	// Every value in state is the user's.
	options.NoEnums = options.NoEnums || set.Kind == schema.State
	for _, c := range set.Contracts {
		FinishContract(c, options)
	}
}

// FinishContract makes the decisions that need every sample: which objects are maps or unions, which keys are
// optional and which strings are enums. On a stored tree it only applies the overrides in options.
// Finishing twice changes nothing.
func FinishContract(c *schema.Contract, options Options) {
	if c.Markup != nil && c.Root == nil {
		c.Root = c.Markup
		c.XML = true
		finishMarkup(c.Root, 0)
	} else if c.Markup != nil {
		c.Opaque |= schema.XMLBody // a tree describes JSON or XML, and JSON wins
	}
	c.Markup = nil
	for _, reply := range c.Replies {
		c.Questions = append(c.Questions, reply.At.Question)
	}
	c.Questions = schema.SortedQuestions(c.Questions)
	if c.Root == nil {
		return
	}
	finishNode(c.Root, place{
		options:       &options,
		path:          make(schema.Path, 0, 16),
		parent:        c.Root,
		noWords:       options.NoEnums,
		markup:        c.XML,
		servesSecrets: servesSecrets(c),
	})
	c.Root.SplitVariants()
	NoteHabits(c.Root, c.Behaviours)
}

// place is where in its tree a node lies.
type place struct {
	options *Options
	// path shares its memory with the paths of the node's siblings, so clone it to keep it.
	path schema.Path
	// parent is the nearest enclosing object, and depth counts all of them.
	parent *schema.Node
	depth  int
	markup bool
	// noWords forbids keeping any string.
	noWords bool
	// inSecret is set below a key that is named like a secret. The keys of embedded JSON are not kept there either.
	inSecret bool
	// servesSecrets is set if a secret that the user stored may lie below, and inStoredSecret within one.
	servesSecrets, inStoredSecret bool
}

// below returns the place of a child of n.
func (p place) below(n *schema.Node, step schema.Step) place {
	p.path = append(p.path, step)
	p.depth = schema.DepthBelow(p.depth, step)
	if step.Kind == schema.FieldStep || step.Kind == schema.ValueStep {
		p.parent = n
	}
	p.inSecret = p.inSecret || step.Kind == schema.FieldStep && secret.LooksSecret(step.Key)
	p.noWords = p.noWords || p.inSecret || step == schema.Embedded
	p.markup = p.markup && step != schema.Embedded
	return p
}

func finishNode(n *schema.Node, at place) {
	n.Normalise()
	maybeStoredSecret := at.servesSecrets && at.options.keyingAt(at.path) != schema.KeyedByName
	if maybeStoredSecret && isStoredSecret(n, at.path) {
		at.inStoredSecret = true
		at.inSecret = true
		at.noWords = true
	}
	decideMap(n, at)
	decideStrings(n, at)
	markOptional(n)
	for step, child := range n.UnsortedChildren {
		finishNode(child, at.below(n, step))
	}
	if n.Seen != nil {
		n.SetSupport(supportOf(n, at))
		decideUnion(n, at)
		return
	}
	if at.noWords && n.Support().Codes != nil {
		n.EditSupport(func(s *schema.Support) { s.Codes = nil })
	}
	// The options may have taken away the words of a stored union.
	if discriminator := n.Fields[n.Support().Union]; discriminator != nil && discriminator.Enum == nil {
		n.SetDiscriminator("")
	}
}

// markOptional marks the fields that some of the objects lacked.
func markOptional(n *schema.Node) {
	if n.Seen == nil || len(n.Fields) == 0 {
		return
	}
	objects := n.Seen.Of(schema.Object)
	for _, field := range n.Fields {
		if field.Seen.Present() < objects {
			field.Optional = true
		}
	}
}

// decideStrings decides what is kept of a node's strings: their format, the JSON in them, and their words.
func decideStrings(n *schema.Node, at place) {
	if n.Format == "" {
		return
	}
	// JSON in a label or an annotation is the user's document, and may be a copy of the whole object.
	notAlwaysJSON := n.Seen != nil && n.Format != schema.JSONText
	if at.inSecret || isInUsersMap(at.path) || notAlwaysJSON {
		n.Embedded = nil
	}
	// A server that is named "2024" does not make names numeric.
	formatIsChance := n.Format.Specific() && !n.Format.Identifies() && naming.IsFreeText(at.path)
	if formatIsChance || isUsersValue(at) {
		n.Format = schema.Text
		n.Normalise()
	}
	decideEnum(n, at)
}

// supportOf sums up the observations of a node for a snapshot.
func supportOf(n *schema.Node, at place) schema.Support {
	var support schema.Support
	isMapValue := len(at.path) > 0 && at.path[len(at.path)-1] == schema.AnyValue
	if isMapValue || at.path.EndsInField() {
		support = echoOf(n, at)
		support.Usual = n.Optional && isUsual(n, at)
		support.SelectedBy = selectors(n)
	}
	support.OneValue = n.Format.Specific() && !n.Format.IsTime() && !n.Format.IsType() && !n.Seen.Varied
	if n.Types.Has(schema.Object) {
		objects := n.Seen.Observations
		if n.Types != schema.Object {
			objects = objects.OfType(schema.Object)
		}
		support.Tests = objects.Tests()
		hasFewTests := len(support.Tests) > 0 && len(support.Tests) < schema.SeveralTests
		support.Several = hasFewTests && objects.Objects() >= schema.SeveralObjects
	}
	return support
}

// isUsual reports whether at least four in five of the objects had a key, and these were several different ones.
func isUsual(field *schema.Node, at place) bool {
	objects := at.parent.Observations().OfType(schema.Object)
	if field.Seen.Present()*5 < objects.Values()*4 {
		return false
	}
	// One object that is polled often must not outvote the rest.
	lacking := objects.Lacking(field, at.depth)
	return lacking.Sources()*5 <= objects.Sources()
}
