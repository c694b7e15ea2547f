package tfconfig

import (
	"cmp"
	"path"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// Effect is what a change does to a line.
type Effect uint8

// The effects.
const (
	// Unsure means that only a plan can tell.
	Unsure Effect = iota
	// Touched means that the line still works, though perhaps not as it did.
	Touched
	// Broken means that the line no longer works.
	Broken
)

// Hit is a line that a change has an effect on. Nothing in it is a configured value.
type Hit struct {
	File   string
	Line   int
	Effect Effect
	// Address is that of the resource whose schema changed, and Note says what the line does.
	Address, Note string
}

func (p position) hit(effect Effect, address, note string) Hit {
	return Hit{File: p.file, Line: p.line, Effect: effect, Address: address, Note: note}
}

// picker picks some values of one block.
type picker func(body *value, c finding.Change) []*value

// reach says which lines the changes of one rule hit. Any of its functions may be nil.
type reach struct {
	effect Effect
	// written picks the values that are hit, and note says why. unsure picks those that may be.
	written, unsure picker
	note            string
	// read reports whether a reference to the changed value is hit. rest is the steps by which it goes on into that
	// value.
	read func(rest []step, c finding.Change) bool
	// retypes means that a reference may also break whatever it hands the value to.
	retypes bool
}

var (
	readOnly = reach{effect: Broken, written: given, note: "sets it"}
	used     = reach{effect: Touched, written: given, note: "uses it", read: always}
	limited  = reach{effect: Broken, written: outOfLimits, unsure: mayLeaveLimits, note: "has too many or too few"}
)

func retyped(note string) reach {
	return reach{effect: Broken, written: misfits, unsure: mayMisfit, note: note, read: readsOldType, retypes: true}
}

// reaches has no entry for a rule that hits no particular line.
var reaches = map[finding.RuleID]reach{
	rules.ResourceRemoved:      {effect: Broken, written: present, note: "uses it", read: always},
	rules.AttributeRemoved:     {effect: Broken, written: present, note: "sets it", read: always},
	rules.NoLongerSettable:     readOnly,
	rules.IDComputed:           readOnly,
	rules.NewlyRequired:        {effect: Broken, written: lacking, unsure: mayBeEmpty, note: "lacks it"},
	rules.TypeChanged:          retyped("gives it the old type"),
	rules.NestingChanged:       retyped("gives it the old nesting"),
	rules.SyntaxChanged:        {effect: Broken, written: inOldSyntax, note: "has the old syntax"},
	rules.LimitsTightened:      limited,
	rules.ListOfOneFlip:        limited,
	rules.Deprecated:           used,
	rules.WriteOnlyChanged:     used,
	rules.SchemaVersionRaised:  used,
	rules.SchemaVersionLowered: used,
	rules.SensitivityChanged:   {effect: Touched, read: always},
	rules.ComputedLost:         {effect: Touched, written: lacking, note: "leaves it unset"},
}

// Hits lists the lines that one change hits, or may hit. provider is the address of the provider whose schema
// changed, and is used unless the contract names its own.
func (c *Configuration) Hits(rule finding.RuleID, change finding.Change, provider string) []Hit {
	if change.OldContract == nil {
		return nil
	}
	id := change.Contract.Sort.Of(change.Contract.Subject)
	provider = path.Base(cmp.Or(change.OldContract.Provider, provider))
	how, isKnown := reaches[rule]
	switch id.Sort {
	case schema.ProviderSort:
		id.Subject = provider
		if rule == rules.NewlyRequired && len(change.Path) == 1 && c.blocks[id] == nil {
			return c.unconfiguredUses(provider)
		}
	case schema.FunctionSort:
		id.Provider = provider
		isKnown = isKnown && len(change.Path) == 0 // its arguments are not followed
	case schema.IdentitySort, schema.ListSort:
		id.Sort = schema.ResourceSort // which is all that a configuration shows of them
		isKnown = false
	case schema.StateStoreSort:
		id = anyStateStore
		isKnown = false
	}
	switch {
	case isKnown:
		return append(c.writtenHits(id, how, change), c.readHits(id, rule, change)...)
	case rules.LookUp(rule).Severity > finding.Info:
		return c.uses(id)
	}
	return nil
}

// Declares reports whether the configuration has a block of a type.
func (c *Configuration) Declares(id schema.ID) bool { return c.blocks[id] != nil }

// uses lists every use of a contract, for a change whose effect is not known.
func (c *Configuration) uses(id schema.ID) (hits []Hit) {
	for _, b := range c.blocks[id] {
		hits = append(hits, b.hit(Unsure, b.address, b.address+" uses it"))
	}
	if id.Sort == schema.FunctionSort {
		for _, r := range c.references[id] {
			hits = append(hits, r.hit(Unsure, r.address, "calls it"))
		}
	}
	return hits
}

// unconfiguredUses lists the blocks of a provider that has no block of its own here. A caller may have that.
func (c *Configuration) unconfiguredUses(provider string) (hits []Hit) {
	for id, blocks := range c.blocks {
		if owner, _, _ := strings.Cut(id.Subject, "_"); owner == provider {
			for _, b := range blocks {
				hits = append(hits, b.hit(Unsure, b.address, b.address+" has no provider block"))
			}
		}
	}
	return hits
}

func (c *Configuration) writtenHits(id schema.ID, how reach, change finding.Change) (hits []Hit) {
	if how.written == nil {
		return nil
	}
	for _, b := range c.blocks[id] {
		for _, v := range how.written(b.value, change) {
			hits = append(hits, v.hit(how.effect, b.address, b.address+" "+how.note))
		}
		unsure := hiding(b.value, change.Path)
		if how.unsure != nil {
			unsure = append(unsure, how.unsure(b.value, change)...)
		}
		for _, v := range unsure {
			hits = append(hits, v.hit(Unsure, b.address, b.address+" gets it from an expression"))
		}
	}
	return hits
}

func (c *Configuration) readHits(id schema.ID, rule finding.RuleID, change finding.Change) (hits []Hit) {
	how := reaches[rule]
	// A change to a whole type is mended at its block, so its references are not listed. A function has no block.
	mendedAtBlock := len(change.Path) == 0 && id.Sort != schema.FunctionSort
	if how.read == nil || mendedAtBlock {
		return nil
	}
	isNewSecret := rule == rules.SensitivityChanged && change.New.Sensitive
	isReadLoosely := c.looseKeys[change.Path.Key()]
	for _, r := range c.references[id] {
		rest, arrives := r.past(change.Path)
		handsOnHolder := r.handsOn(change.Path)
		handsOnValue := arrives && len(rest) == 0 && r.isHandedOn
		handsOnElements := handsOnHolder && len(r.steps) > 0 && !change.Path.EndsInField()
		handsOnNewType := how.retypes && !servesAsBefore(change) && (handsOnValue || handsOnElements)
		switch {
		case isNewSecret && r.isShown && arrives:
			hits = append(hits, r.hit(Broken, r.address, "an output that is not sensitive shows it in "+r.address))
		case arrives && how.read(rest, change):
			hits = append(hits, r.hit(how.effect, r.address, "refers to it in "+r.address))
		case handsOnNewType, handsOnHolder && (isReadLoosely || isNewSecret):
			hits = append(hits, r.hit(Unsure, r.address, "hands it on from "+r.address))
		}
	}
	return hits
}
