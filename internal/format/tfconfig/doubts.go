package tfconfig

import (
	"slices"

	"github.com/zclconf/go-cty/cty/convert"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

// This file finds what a change may break, where only a plan can tell.

// hiding returns the expressions above a path, which may or may not have a value at it.
func hiding(body *value, path schema.Path) (found []*value) {
	for depth := 1; depth < len(path); depth++ {
		found = append(found, where(body.at(path[:depth]), func(v *value) bool {
			mayHaveTheKey := path[depth].Kind == schema.FieldStep && v.members[computedKey] != nil
			return v.isComputed() || mayHaveTheKey
		})...)
	}
	return found
}

// isComputed reports whether nothing is known of a value until it is evaluated.
func (v *value) isComputed() bool { return v.form == unknown && !v.repeats }

// isWrittenOut reports whether a value has only literals in it.
func (v *value) isWrittenOut() bool {
	if v.isComputed() || v.form == scalar && !v.literal.IsKnown() {
		return false
	}
	inside := slices.Clone(v.items)
	for _, members := range v.members {
		inside = append(inside, members...)
	}
	return !slices.ContainsFunc(inside, func(inner *value) bool { return !inner.isWrittenOut() })
}

// mayMisfit returns the expressions that fit the new type with some values only, and the loops that may make too
// many blocks.
func mayMisfit(body *value, c finding.Change) []*value {
	return where(body.at(c.Path), func(v *value) bool {
		if isBlock(v, c) {
			return v.open && c.New.Nesting == "single" && c.Old.MaxItems != 1
		}
		return !alwaysConverts(c.Old, c.New) && !v.isWrittenOut()
	})
}

// mayLeaveLimits returns the values whose number of items is not written out.
func mayLeaveLimits(body *value, c finding.Change) []*value {
	takesFewer := c.New.MaxItems > 0 && (c.Old.MaxItems == 0 || c.New.MaxItems < c.Old.MaxItems)
	if !takesFewer && c.New.MinItems <= c.Old.MinItems {
		return nil
	}
	return where(body.at(c.Path), func(v *value) bool { return v.open || v.isComputed() })
}

// mayBeEmpty returns the dynamic blocks, which may make no block at all.
func mayBeEmpty(body *value, c finding.Change) []*value {
	return where(body.at(c.Path), func(v *value) bool { return v.open && c.New.Syntax == schema.Block })
}

// alwaysConverts reports whether every value of one type converts to another. What lies inside a collection has
// changes of its own.
func alwaysConverts(from, to *schema.Node) bool {
	if from.Types.IsAny() || to.Types.IsAny() {
		return to.Types.IsAny()
	}
	a, fromPrimitive := primitives[from.Types]
	b, toPrimitive := primitives[to.Types]
	if fromPrimitive && toPrimitive {
		return a == b || convert.GetConversion(a, b) != nil
	}
	return from.Types == to.Types && from.IsMap() == to.IsMap()
}

// servesAsBefore reports whether whatever took a value of the old type takes one of the new.
func servesAsBefore(c finding.Change) bool {
	lostItsOrder := c.New.Nesting == "set" && c.Old.Nesting != "set"
	return alwaysConverts(c.New, c.Old) && !lostItsOrder
}
