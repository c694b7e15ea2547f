package diff

import (
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// place is where the walk of two sampled trees stands.
type place struct {
	// path shares its memory with the places below.
	path     schema.Path
	old, new *schema.Node
	// newParent is the new object that could have held the value, if it is a field.
	newParent *schema.Node
	// oldUnion and newUnion are the nearest union around the value.
	oldUnion, newUnion schema.UnionScope
}

// below returns the place one step further down. Either of its nodes may be nil.
func (p place) below(step schema.Step) place {
	next := place{
		path:     append(p.path, step),
		old:      p.old.Child(step),
		new:      p.new.Child(step),
		oldUnion: p.oldUnion.Below(p.old, p.path.Depth()),
		newUnion: p.newUnion.Below(p.new, p.path.Depth()),
	}
	if step.Kind == schema.FieldStep {
		next.newParent = p.new
	}
	return next
}

func (p place) differsIn(fact Fact) Difference { return at(fact, p.path, p.old, p.new) }

// count returns how many values of some types were seen at a node. A stored node has no counts.
func count(n *schema.Node, of schema.Types) int {
	if n == nil || n.Seen == nil {
		return 0
	}
	return n.Seen.Of(of)
}

// sampled compares two inferred nodes. It looks below them only where
// both sides have evidence, so that one cause gives one difference.
func (c *comparer) sampled(p place) {
	c.ownFacts(p)
	c.variants(p)
	shared := p.old.Types.Kinds() & p.new.Types.Kinds()
	if shared.Has(schema.Object) {
		c.fields(p)
		c.contents(p, schema.AnyValue)
	}
	if shared.Has(schema.Array) {
		c.contents(p, schema.AnyElem)
	}
	if p.old.Embedded != nil && p.new.Embedded != nil {
		c.sampled(p.below(schema.Embedded))
	}
}

// ownFacts compares what two nodes say of their own values.
func (c *comparer) ownFacts(p place) {
	const allTypes = ^schema.Types(0)
	was := p.old.Types
	is := p.new.Types
	// A secret in state has no type. And a format or width means nothing once the kind of value is another.
	bothTyped := was != 0 && is != 0
	sameKind := was.Kinds().Has(is.Kinds())
	for _, fact := range differingFacts(p.old.Facts, p.new.Facts) {
		switch {
		case fact == Optional:
			c.report(p.differsIn(fact).outOf(count(p.newParent, schema.Object)))
		case fact == Types && bothTyped, sameKind:
			c.report(p.differsIn(fact).outOf(count(p.new, allTypes)))
		}
	}
	if p.old.Enum != nil && p.new.Format != "" && !slices.Equal(p.old.Enum, p.new.AllWords()) {
		c.report(p.differsIn(Enum).outOf(count(p.new, schema.String)))
	}
	if was.Has(schema.Integer) && p.old.Width == p.new.Width && leavesSpan(p.old.Spans(), p.new.Spans()) {
		c.report(p.differsIn(Span).outOf(count(p.new, schema.Integer)))
	}
	// It could always be null, and this time it only was, so nothing below it was seen.
	if is.Kinds() == 0 && was.Has(schema.Null) && was.Has(schema.Object|schema.Array) {
		c.report(p.differsIn(Coverage))
	}
}

// leavesSpan reports whether some narrow or unsigned type holds the old integers and not the new.
// A snapshot keeps no spans, so against one only a sign counts.
func leavesSpan(before, after []schema.Span) bool {
	if len(before) == 0 {
		return slices.ContainsFunc(after, schema.Span.Negative)
	}
	for _, bits := range []int64{8, 16, 64} {
		for _, signed := range []bool{true, false} {
			overflows := func(s schema.Span) bool { return !s.Fits(bits, signed) }
			if !slices.ContainsFunc(before, overflows) && slices.ContainsFunc(after, overflows) {
				return true
			}
		}
	}
	return false
}

// contents compares the elements of two lists, or the values of two maps. An empty one has no such node.
func (c *comparer) contents(parent place, step schema.Step) {
	if parent.old.Child(step) == nil && parent.new.Child(step) == nil {
		return
	}
	switch p := parent.below(step); {
	case p.new == nil:
		c.report(p.differsIn(Coverage))
	case p.old == nil:
		c.report(p.differsIn(Presence))
	default:
		c.sampled(p)
	}
}

// fields compares the named members of two objects.
func (c *comparer) fields(object place) {
	if hasLoneKeys(object) && !c.current.Old.Gaps.Has(schema.UnknownUnions) {
		c.loneKeys(object)
		return
	}
	isEmptied := !object.new.SelfKeyed && isEmptiedObject(object.old, object.new)
	if isEmptied {
		c.report(object.differsIn(Members).outOf(count(object.new, schema.Object)))
	}
	fresh := keysOnlyIn(object.new, object.old)
	renames := findRenames(object.old, object.new, keysOnlyIn(object.old, object.new), fresh)
	for _, name := range object.old.FieldNames() {
		switch p := object.below(schema.Field(name)); {
		case p.new != nil:
			if isEmptied && !p.old.Optional {
				p.new = alwaysPresent(p.new) // the empty object already says that it can be missing
			}
			c.sampled(p)
		case !isEmptied:
			c.missingField(p, renames[name])
			if newName := renames[name]; newName != "" {
				fresh = collect.Without(fresh, []string{newName})
			}
		}
	}
	for _, name := range fresh {
		c.report(object.below(schema.Field(name)).differsIn(Presence))
	}
}

// missingField reports a key that no new sample has. newName is empty unless it looks renamed.
func (c *comparer) missingField(p place, newName string) {
	d := p.differsIn(Presence).outOf(count(p.newParent, schema.Object))
	d.NewName = newName
	d.keyedByValue = p.newParent.SelfKeyed
	if p.old.Optional {
		c.variants(p)
		if !p.isUsualKeyGone(testsAround(c.current.Old, p.path)) {
			d.Fact = Coverage
		}
	}
	c.report(d)
}

// isUsualKeyGone judges an optional key that no new sample has. It is gone if it was in nearly every object, and
// the new side is too large to be just those that lacked it.
func (p place) isUsualKeyGone(oldTests schema.Tests) bool {
	support := p.old.Support()
	if !support.Usual {
		return false
	}
	objects := p.newParent.Observations().OfType(schema.Object)
	if union := p.newUnion; union.Key != "" && support.Variants != nil {
		// A variant that never had the key says nothing, and one that always had it is compared by itself.
		objects = objects.Where(func(o schema.Observation) bool {
			return support.Variants[o.At.Word(union.Depth, union.Key)].Optional
		})
	}
	return objects.Sources() >= max(schema.SeveralObjects, len(oldTests)/2)
}

func alwaysPresent(n *schema.Node) *schema.Node {
	present := *n
	present.Optional = false
	return &present
}

func keysOnlyIn(n, other *schema.Node) []string {
	return slices.DeleteFunc(n.FieldNames(), func(name string) bool { return other.Fields[name] != nil })
}

// isEmptiedObject reports whether several required fields went missing for one reason: their object came as {}.
func isEmptiedObject(before, after *schema.Node) bool {
	alwaysEmpty := len(after.Fields) == 0 && after.Values == nil
	sometimesEmpty := after.Seen != nil && after.Seen.Empty(schema.Object) > 0
	if !alwaysEmpty && !sometimesEmpty {
		return false
	}
	required := 0
	for name, field := range before.Fields {
		if field.Optional {
			continue
		}
		required++
		if !alwaysEmpty && !isInEveryFilledObject(after, name) {
			return false
		}
	}
	return required > 1
}

func isInEveryFilledObject(object *schema.Node, name string) bool {
	filled := object.Seen.Of(schema.Object) - object.Seen.Empty(schema.Object)
	field := object.Fields[name]
	return field != nil && field.Seen.Present() == filled
}
