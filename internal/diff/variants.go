package diff

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/drift/drift/internal/schema"
)

// A union is an object whose keys depend on its variant, as {"type": "disk", "gb": 1} and {"type": "net", "cidr": …}.
// In the merged shape, gb is optional. So if disks lose gb, only a comparison of that one variant shows it.

// variants reports what one variant lost or gained where the merged shape hides it. The new node may be nil.
func (c *comparer) variants(p place) {
	isSameUnion := p.oldUnion.Key != "" && p.oldUnion.Key == p.newUnion.Key && p.oldUnion.Depth == p.newUnion.Depth
	if !isSameUnion {
		return
	}
	oldShapes := p.old.Support().Variants
	varied := variationWithin(oldShapes)
	for _, word := range slices.Sorted(maps.Keys(oldShapes)) {
		if slices.Contains(p.newUnion.Variants, word) {
			c.variant(p, word, varied)
		}
	}
}

// variationWithin returns what has varied within some one variant. A key that comes and goes there, or a
// value of mixed types, does so for reasons of its own, which are then held against no variant.
func variationWithin(shapes map[string]schema.VariantShape) (varied schema.VariantShape) {
	for _, shape := range shapes {
		varied.Optional = varied.Optional || shape.Optional
		if bits.OnesCount(uint(kindsOrNull(shape.Types))) > 1 {
			varied.Types |= shape.Types
		}
	}
	return varied
}

func kindsOrNull(t schema.Types) schema.Types { return t.Kinds() | t&schema.Null }

func (c *comparer) variant(p place, word string, varied schema.VariantShape) {
	union := p.newUnion
	inVariant := func(o schema.Observation) bool { return union.Holds(o, word) }
	was := p.old.Support().Variants[word].Types
	shape, isPresent := p.new.Support().Variants[word]
	current := schema.NodeOf(p.new.Observations().Where(inVariant))
	differsIn := func(fact Fact, now *schema.Node) Difference {
		d := at(fact, p.path, &schema.Node{Facts: schema.Facts{Types: was}}, now)
		d.Variant = schema.Label{Key: union.Key, Word: word}
		d.inVariant = inVariant
		return d
	}

	// If the merged shape had the key as required, its absence has been reported already.
	wasAlwaysThere := p.path[len(p.path)-1].Kind == schema.FieldStep && p.old.Optional && !varied.Optional
	if wasAlwaysThere && (!isPresent || shape.Optional) {
		current.Optional = true
		absence := differsIn(Optional, current)
		if !isPresent {
			absence = differsIn(Presence, nil)
		}
		c.report(absence.outOf(p.newParent.Observations().OfType(schema.Object).Where(inVariant).Values()))
	}

	// So has a type that the merged shape never had.
	usual := was | was.Kinds() | varied.Types | varied.Types.Kinds()
	gained := kindsOrNull(shape.Types) & kindsOrNull(p.old.Types) &^ usual
	if gained != 0 && was.Kinds() != 0 {
		retyped := schema.NodeOf(current.Observations())
		retyped.Types = shape.Types & (gained.WithIntegers() | was)
		c.report(differsIn(Types, retyped).outOf(current.Observations().Values()))
	}
}

// hasLoneKeys reports whether each object has one key that names its variant, as {"disk": {…}} and {"net": {…}}.
// It is enough that one side knows this, if the other has seen only one variant.
func hasLoneKeys(p place) bool {
	was := p.old.Support().Union == schema.LoneKey
	is := p.new.Support().Union == schema.LoneKey
	onBothSides := was && (is || wrapsOneObject(p.new)) || is && wrapsOneObject(p.old)
	return len(p.path) > 0 && onBothSides
}

func wrapsOneObject(n *schema.Node) bool {
	if len(n.Fields) != 1 {
		return false
	}
	field := n.Fields[n.FieldNames()[0]]
	return field.Types == schema.Object && !field.Optional
}

// loneKeys compares the variants that both sides have, and reports the new ones. One that is missing is no change.
func (c *comparer) loneKeys(object place) {
	for step := range object.new.Children {
		p := object.below(step)
		if p.old == nil {
			d := p.differsIn(Variants).outOf(count(object.new, schema.Object))
			d.Variant = schema.Label{Word: step.Key}
			c.report(d)
			continue
		}
		p.old = alwaysPresent(p.old)
		p.new = alwaysPresent(p.new)
		p.newParent = object.new
		c.sampled(p)
	}
}
