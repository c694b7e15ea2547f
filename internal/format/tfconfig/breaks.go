package tfconfig

import (
	"cmp"
	"path"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

// Break is a line that a change breaks. Nothing in it is a configured value.
type Break struct {
	File string
	Line int
	// Address is that of the resource whose schema changed, and Note says what the line does.
	Address, Note string
}

// test says how the changes of one rule break a configuration.
type test struct {
	// written picks the values of one block that break, and how says why.
	written func(body *value, c finding.Change) []*value
	how     string
	// read reports whether a reference breaks that goes on from the changed path by some steps.
	read func(rest []step, c finding.Change) bool
}

// tests has no entry for a rule that breaks no particular line.
var tests = map[finding.RuleID]test{
	"resource-removed":   {present, "uses it", isRead},
	"attribute-removed":  {present, "sets it", isRead},
	"deprecated":         {given, "uses it", isRead},
	"no-longer-settable": {given, "sets it", nil},
	"newly-required":     {lacking, "lacks it", nil},
	"type-changed":       {misfits, "gives it the old type", readsOldType},
	"nesting-changed":    {misfits, "gives it the old nesting", readsOldType},
	"syntax-changed":     {misspelled, "has the old syntax", nil},
	"limits-tightened":   {outOfLimits, "has too many or too few", nil},
	"list-of-one-flip":   {outOfLimits, "has too many or too few", nil},
}

// Breaks lists the lines that one change breaks. provider is the address of the schema's, unless the contract names its own.
func (c *Configuration) Breaks(rule finding.RuleID, change finding.Change, provider string) (breaks []Break) {
	t, known := tests[rule]
	if !known || change.OldContract == nil {
		return nil
	}
	id := change.Contract.Sort.Of(change.Contract.Subject)
	provider = path.Base(cmp.Or(change.OldContract.Provider, provider))
	switch id.Sort {
	case schema.ProviderSort:
		id.Subject = provider
	case schema.FunctionSort:
		id.Provider = provider
	}
	for _, b := range c.blocks[id] {
		for _, v := range t.written(b.value, change) {
			breaks = append(breaks, Break{v.file, v.line, b.address, b.address + " " + t.how})
		}
	}
	// What befalls a whole type is mended where it is declared. A function has no such place.
	if t.read == nil || len(change.Path) == 0 && id.Sort != schema.FunctionSort {
		return breaks
	}
	for _, r := range c.references[id] {
		if rest, reaches := r.past(change.Path); reaches && t.read(rest, change) {
			breaks = append(breaks, Break{r.file, r.line, r.address, "refers to it in " + r.address})
		}
	}
	return breaks
}

func isRead([]step, finding.Change) bool { return true }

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

func lacking(body *value, c finding.Change) []*value {
	objects, key := parents(body, c)
	return where(objects, func(parent *value) bool {
		return parent.members[""] == nil && !slices.ContainsFunc(parent.members[key], isGiven)
	})
}

// isBlock also holds for JSON where the schema has had a block.
func isBlock(v *value, c finding.Change) bool {
	return v.spelling == asBlock || v.spelling == asJSON && c.Old.Syntax == schema.Block && c.New.Syntax == schema.Block
}

func misfits(body *value, c finding.Change) []*value {
	broken := where(body.at(c.Path), func(v *value) bool {
		if isBlock(v, c) {
			return v.spelling == asBlock && v.labelled != (c.New.Nesting == "map") || !c.New.Types.Has(schema.Object|schema.Array)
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

func misspelled(body *value, c finding.Change) []*value {
	// Terraform still takes blocks for a plain attribute that is a list or set of objects.
	takesBlocks := c.New.Syntax == schema.Block || c.New.Syntax == "" && c.New.Elem != nil && len(c.New.Elem.Fields) > 0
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
