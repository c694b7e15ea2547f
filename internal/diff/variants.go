package diff

import (
	"maps"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

// unions is the nearest union around a node, on each side.
type unions struct{ old, new schema.UnionScope }

func (u unions) below(before, after *schema.Node, path schema.Path) unions {
	return unions{u.old.Below(before, path.Depth()), u.new.Below(after, path.Depth())}
}

// variants reports what one variant lost or gained where the merged shape hides
// it, because another variant has always looked so. after may be nil.
//
// A key that comes and goes within any variant does so for reasons of its own,
// and is held against none; and likewise for a value's types.
func (c *comparer) variants(path schema.Path, before, after, newParent *schema.Node, in unions) {
	if in.old.Key == "" || in.old.Key != in.new.Key || in.old.Depth != in.new.Depth {
		return
	}
	was := before.Support().Variants
	is := after.Support().Variants
	comesAndGoes := false
	mixed := schema.Types(0)
	for _, shape := range was {
		comesAndGoes = comesAndGoes || shape.Optional
		if kinds := shape.Types.Kinds() | shape.Types&schema.Null; kinds&(kinds-1) != 0 {
			mixed |= shape.Types
		}
	}
	for _, variant := range slices.Sorted(maps.Keys(was)) {
		if !slices.Contains(in.new.Variants, variant) {
			continue
		}
		inVariant := func(s schema.Observation) bool { return in.new.Holds(s, variant) }
		old := &schema.Node{Facts: schema.Facts{Types: was[variant].Types}}
		shape, present := is[variant]
		current := schema.NodeOf(after.Observations().Where(inVariant))
		change := Difference{Variant: schema.Label{Key: in.old.Key, Word: variant}, Within: inVariant, Change: finding.Change{Path: slices.Clone(path), Old: old, New: current}}

		if path[len(path)-1].Kind == schema.FieldStep && before.Optional && !comesAndGoes && (!present || shape.Optional) {
			absence := change
			absence.Aspect = optional
			absence.Chances = newParent.Observations().OfType(schema.Object).Where(inVariant).Values()
			current.Optional = true
			if !present {
				absence.Aspect = removed
				absence.New = nil
			}
			c.report(absence)
		}
		// What the merged shape never had has been reported already.
		known := before.Types.Kinds() | before.Types&schema.Null
		gained := (shape.Types.Kinds() | shape.Types&schema.Null) &^ old.Types.Kinds() &^ old.Types &^ mixed.Kinds() &^ mixed & known
		if gained != 0 && old.Types.Kinds() != 0 {
			retyped := schema.NodeOf(current.Observations())
			if gained.Has(schema.Number) {
				gained |= schema.Integer
			}
			retyped.Types = shape.Types & (gained | old.Types)
			change.Aspect = types
			change.New = retyped
			change.Chances = current.Observations().Values()
			c.report(change)
		}
	}
}

// hasLoneKeys reports whether each side's objects have one key, which on some side names their variant.
func hasLoneKeys(path schema.Path, before, after *schema.Node) bool {
	was := before.Support().Union == schema.LoneKey
	is := after.Support().Union == schema.LoneKey
	wraps := func(n *schema.Node) bool {
		for _, field := range n.Fields {
			return len(n.Fields) == 1 && field.Types == schema.Object && !field.Optional
		}
		return false
	}
	return len(path) > 0 && (was && (is || wraps(after)) || is && wraps(before))
}

func (c *comparer) loneKeys(path schema.Path, before, after *schema.Node, in unions) {
	for step, is := range after.Children {
		if was := before.Child(step); was != nil {
			c.observed(append(path, step), withoutAbsence(was), withoutAbsence(is), after, in)
			continue
		}
		c.report(Difference{Aspect: newVariant, Chances: total(after, schema.Object), Variant: schema.Label{Word: step.Key}, Change: finding.Change{Path: path.With(step), New: is}})
	}
}
