package tfconfig

import (
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

// This file finds what a change is sure to hit.

func always([]step, finding.Change) bool { return true }

// readsOldType reports whether a reference reaches into the value in a way that only its old type allows.
func readsOldType(rest []step, c finding.Change) bool {
	switch {
	case len(rest) == 0 || rest[0].kind == every || c.New.Types.IsAny():
		return false
	case rest[0].name != "":
		return c.New.Types != schema.Object
	case c.Old.Types == schema.Array:
		return c.New.Types != schema.Array || c.New.Nesting == "set"
	}
	return c.New.Types != schema.Object
}

// present includes a null, since Terraform refuses an unknown argument whatever its value.
func present(body *value, c finding.Change) []*value { return body.at(c.Path) }

func given(body *value, c finding.Change) []*value { return where(body.at(c.Path), isGiven) }

func isGiven(v *value) bool { return v.form != null }

func where(values []*value, holds func(*value) bool) []*value {
	return slices.DeleteFunc(slices.Clone(values), func(v *value) bool { return !holds(v) })
}

// parents returns the written objects that could hold the changed value, and its key.
func parents(body *value, c finding.Change) (objects []*value, key string) {
	last := len(c.Path) - 1
	if last < 0 || c.Path[last].Kind != schema.FieldStep {
		return nil, ""
	}
	for _, parent := range body.at(c.Path[:last]) {
		objects = append(objects, parent.elements()...)
	}
	return where(objects, func(v *value) bool { return v.form == object }), c.Path[last].Key
}

// lacking returns the objects that do not set the changed key. One with a computed key may set any.
func lacking(body *value, c finding.Change) []*value {
	objects, key := parents(body, c)
	return where(objects, func(parent *value) bool {
		return parent.members[computedKey] == nil && !slices.ContainsFunc(parent.members[key], isGiven)
	})
}

// isBlock also holds for JSON where the schema has had a block.
func isBlock(v *value, c finding.Change) bool {
	staysBlock := c.Old.Syntax == schema.Block && c.New.Syntax == schema.Block
	return v.spelling == asBlock || v.spelling == asJSON && staysBlock
}

// misfits returns the values that do not fit the new type, and each block past the first where only one may be.
func misfits(body *value, c finding.Change) []*value {
	broken := where(body.at(c.Path), func(v *value) bool {
		if isBlock(v, c) {
			needsLabel := c.New.Nesting == "map"
			wrongLabel := v.spelling == asBlock && v.labelled != needsLabel
			return wrongLabel || !c.New.Types.Has(schema.Object|schema.Array)
		}
		return !v.fits(c.Old, c.New)
	})
	if c.New.Nesting != "single" {
		return broken
	}
	objects, key := parents(body, c)
	for _, parent := range objects {
		if blocks, _ := blocksOf(parent.members[key], c); len(blocks) > 1 {
			broken = append(broken, blocks[1:]...)
		}
	}
	return broken
}

// blocksOf returns the blocks among some values that are sure to be there, and whether there may be more.
func blocksOf(values []*value, c finding.Change) (blocks []*value, open bool) {
	for _, v := range values {
		switch {
		case v.open || !isBlock(v, c):
			open = true
		case v.form == list:
			blocks = append(blocks, v.items...)
		default:
			blocks = append(blocks, v)
		}
	}
	return blocks, open
}

func inOldSyntax(body *value, c finding.Change) []*value {
	// Terraform still takes blocks for a plain attribute that is a list or set of objects.
	isListOfObjects := c.New.Syntax == "" && c.New.Elem != nil && len(c.New.Elem.Fields) > 0
	takesBlocks := c.New.Syntax == schema.Block || isListOfObjects
	return where(body.at(c.Path), func(v *value) bool {
		return v.spelling == asBlock && !takesBlocks || v.spelling == asAttribute && c.New.Syntax == schema.Block
	})
}

// outOfLimits names each item past the most, and the parent of too few.
func outOfLimits(body *value, c finding.Change) (broken []*value) {
	judge := func(holder *value, items []*value, open bool) {
		if most := int(c.New.MaxItems); most > 0 && len(items) > most {
			broken = append(broken, items[most:]...)
		}
		if !open && len(items) > 0 && len(items) < int(c.New.MinItems) {
			broken = append(broken, holder)
		}
	}
	objects, key := parents(body, c)
	for _, parent := range objects {
		blocks, open := blocksOf(parent.members[key], c)
		judge(parent, blocks, open)
		for _, v := range parent.members[key] {
			if !isBlock(v, c) && !v.open {
				judge(v, v.items, false)
			}
		}
	}
	return broken
}
