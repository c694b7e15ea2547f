package diff

import (
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// Side says how a value is known and which way it travels, and so whom a change can hurt.
type Side uint8

// The sides.
const (
	// Sampled values were seen in answers or in state.
	Sampled Side = 1 << iota
	// Output values are promised by a schema. Like samples, they break their reader by allowing more.
	Output
	// Input values are written, so they break by allowing less.
	Input

	read     = Sampled | Output
	declared = Input | Output
	anySide  = Sampled | Output | Input
)

// Difference is one fact that differs at one place, under one rule.
type Difference struct {
	// Change says where, and has the nodes of both sides. It is all that a finding keeps.
	finding.Change
	Fact Fact
	Rule *rules.Rule
	// Kind is that of the new set.
	Kind schema.Kind
	Side Side

	// Classification says whether it is a change in the API, and Because why it is none, or only a mild one.
	Classification finding.Classification
	Because        string
	// Unasked says why the provider is known not to depend on what changed, if it is.
	Unasked string
	// MayBeUnasked is set if no known query depends on it, but some query is not known.
	MayBeUnasked bool

	// The next fields are set only for some facts.

	// NewName is the key that a field was renamed to.
	NewName string
	// Bodies are the kinds of body that the difference is about, and WasXML says which codec they replace.
	Bodies schema.Bodies
	WasXML bool
	// Variant is the one variant of a union that the difference is in.
	Variant schema.Label
	// Questions are those whose status changed, sorted.
	Questions []schema.Question
	// Behaviours are those of the new side that break a habit, all of one kind.
	Behaviours []schema.Behaviour
	// Home is where a declared change was made, if that is in a named type.
	Home Home
	// Precedents are the old contracts whose questions count as asked before.
	Precedents []*schema.Contract

	sets sets
	// isMild makes a warning of what its rule calls breaking, whatever the classification.
	isMild bool
	// showing are the new values that show it, and chances counts those that could have.
	showing schema.Observations
	chances int
	// inVariant picks out the observations of Variant, where only that variant's shape differs.
	inVariant func(schema.Observation) bool
	// outcome says how the status changed.
	outcome outcome
	// family names what several contracts have in common as the place of the change: a type, an operation or a CRD.
	family string
	// keyedByValue means that the new parent has keys equal to their own values.
	keyedByValue bool
}

// at starts a difference between two nodes, either of which may be nil. It copies the path, which walks reuse.
func at(fact Fact, path schema.Path, before, after *schema.Node) Difference {
	return Difference{Fact: fact, Change: finding.Change{Path: slices.Clone(path), Old: before, New: after}}
}

// outOf returns the difference with the number of new values that could have shown it.
func (d Difference) outOf(chances int) Difference {
	d.chances = chances
	return d
}

// Severity is the rule's own for a change, info for what is none, and at most a warning in the body of an error
// or across two major versions of an API.
func (d Difference) Severity() finding.Severity {
	inErrorBody := d.Side == Sampled && d.Contract.Failed() && d.Fact != Status
	crossesVersions := d.OldContract != nil && d.OldContract.OtherVersion
	switch {
	case d.isMild:
		return finding.Warning
	case d.Classification.IsVariation(), d.Unasked != "":
		return finding.Info
	case d.MayBeUnasked, inErrorBody, crossesVersions:
		return min(d.Rule.Severity, finding.Warning)
	}
	return d.Rule.Severity
}

// IsAddition reports whether only the new side has the value or answer.
func (d Difference) IsAddition() bool { return d.Fact == Presence && d.Old == nil }

// IsRemoval reports whether the value is gone, and not merely renamed.
func (d Difference) IsRemoval() bool { return d.Fact == Presence && d.Old != nil && d.NewName == "" }

// IsWithinVariant reports whether only one variant's shape differs, and not the shape of the whole union.
func (d Difference) IsWithinVariant() bool { return d.inVariant != nil }

// NewKinds returns the kinds of value, such as string or number, that only the new side has. Null is no kind.
func (d Difference) NewKinds() schema.Types { return d.New.Types.Kinds() &^ d.Old.Types.Kinds() }

// GainedNull reports whether only the new side has null. A declared type that became "any" changed more than that.
func (d Difference) GainedNull() bool {
	becameAny := d.Side != Sampled && d.New.Types.IsAny() && !d.Old.Types.IsAny()
	return d.New.Types.Has(schema.Null) && !d.Old.Types.Has(schema.Null) && !becameAny
}

// LostWords returns those of the old enum that the new one lacks.
func (d Difference) LostWords() []string { return collect.Without(d.Old.Enum, d.New.Enum) }

func (d Difference) newWords() []string { return collect.Without(d.New.Words(), d.Old.Enum) }

// predecessor returns the old contract, or else the first of the baseline, or nil. A body
// that broke under a new status has no old contract of its own.
func (d Difference) predecessor() *schema.Contract {
	if d.OldContract == nil && len(d.Precedents) > 0 {
		return d.Precedents[0]
	}
	return d.OldContract
}

// isAgainstSpec reports whether the old side is what a spec promises, and not what was there before.
func (d Difference) isAgainstSpec() bool { return d.sets.before.Kind != d.sets.after.Kind }

func (d Difference) isHarmful() bool { return d.Rule.Severity > finding.Info }

// ParentPath returns the path of what holds the value, which must not be the root.
func (d Difference) ParentPath() schema.Path { return d.Path[:len(d.Path)-1] }
