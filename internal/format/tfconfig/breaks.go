package tfconfig

import (
	"cmp"
	"path"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// Break is a line that a change breaks. Nothing in it is a configured value.
type Break struct {
	File string
	Line int
	// Address is that of the resource whose schema changed, and Note says what the line does.
	Address, Note string
}

// breakage says how the changes of one rule break a configuration.
type breakage struct {
	// written picks the values of one block that break, and note says why.
	written func(body *value, c finding.Change) []*value
	note    string
	// read reports whether a reference to the changed value breaks. rest is the steps by which it goes on into that
	// value. It is nil if the rule breaks no reference.
	read func(rest []step, c finding.Change) bool
}

// breakages has no entry for a rule that breaks no particular line.
var breakages = map[finding.RuleID]breakage{
	rules.ResourceRemoved:  {written: present, note: "uses it", read: always},
	rules.AttributeRemoved: {written: present, note: "sets it", read: always},
	rules.Deprecated:       {written: given, note: "uses it", read: always},
	rules.NoLongerSettable: {written: given, note: "sets it"},
	rules.NewlyRequired:    {written: lacking, note: "lacks it"},
	rules.TypeChanged:      {written: misfits, note: "gives it the old type", read: readsOldType},
	rules.NestingChanged:   {written: misfits, note: "gives it the old nesting", read: readsOldType},
	rules.SyntaxChanged:    {written: inOldSyntax, note: "has the old syntax"},
	rules.LimitsTightened:  {written: outOfLimits, note: "has too many or too few"},
	rules.ListOfOneFlip:    {written: outOfLimits, note: "has too many or too few"},
}

// Breaks lists the lines that one change breaks. provider is the address of the provider whose schema changed,
// and is used unless the contract names its own.
func (c *Configuration) Breaks(rule finding.RuleID, change finding.Change, provider string) (breaks []Break) {
	how, known := breakages[rule]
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
		note := b.address + " " + how.note
		for _, v := range how.written(b.value, change) {
			breaks = append(breaks, Break{File: v.file, Line: v.line, Address: b.address, Note: note})
		}
	}
	// A change to a whole type is mended at its block, so its references are not listed. A function has no block.
	mendedAtBlock := len(change.Path) == 0 && id.Sort != schema.FunctionSort
	if how.read == nil || mendedAtBlock {
		return breaks
	}
	for _, r := range c.references[id] {
		if rest, reaches := r.past(change.Path); reaches && how.read(rest, change) {
			note := "refers to it in " + r.address
			breaks = append(breaks, Break{File: r.file, Line: r.line, Address: r.address, Note: note})
		}
	}
	return breaks
}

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
