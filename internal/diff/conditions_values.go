package diff

import (
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

// valueConditions are about what code reads: responses, state and declared outputs.
var valueConditions = conditions{
	rules.BecameNull: {
		sides: read, facts: on(Types),
		when:     func(d Difference) bool { return d.GainedNull() && !isElement(d) },
		shows:    showsType(schema.Null),
		describe: describeNull,
	},
	rules.NullElement: {
		sides: read, facts: on(Types),
		when:     func(d Difference) bool { return d.GainedNull() && isElement(d) },
		shows:    showsType(schema.Null),
		describe: describeNull,
	},
	rules.FieldRemoved: {
		sides: Sampled, facts: on(Presence),
		when:     func(d Difference) bool { return d.IsRemoval() && !d.keyedByValue },
		describe: describeRemoval,
	},
	rules.KeyedByValue: {
		sides: Sampled, facts: on(Presence),
		when:     func(d Difference) bool { return d.IsRemoval() && d.keyedByValue },
		describe: describeKeyedByValue,
	},
	rules.KeyEqualsValue: {
		sides: Sampled, facts: on(SelfKeyed),
		when:     func(d Difference) bool { return d.New.SelfKeyed && !d.isMiskeyed() },
		describe: says("keyed by name", "keyed by value", "has a key equal to its own value, which is not shown"),
	},
	rules.FieldRenamed: {
		sides: read, facts: on(Presence),
		when:     func(d Difference) bool { return d.NewName != "" },
		describe: describeRename,
	},
	rules.BecameOptional: {
		sides: read, facts: on(Optional),
		when:     func(d Difference) bool { return d.New.Optional && !d.New.Computed },
		describe: describeOptional,
	},
	rules.ObjectEmptied: {
		sides: read, facts: on(Members),
		shows:    showsEmpty(schema.Object),
		describe: says("object", "empty object", "now comes as an empty object, without its fields"),
	},
	rules.TypeChanged: {
		sides: anySide, facts: on(Types, Nesting, TypeName),
		when:     typeChanged,
		shows:    showsNewKind,
		describe: describeType,
	},
	rules.BecameFraction: {
		sides: read, facts: on(Types),
		when: func(d Difference) bool {
			return d.Old.Types.OnlyIntegers() && d.New.Types.Has(schema.Number) && !d.New.Types.IsAny()
		},
		shows:    showsType(schema.Number),
		describe: says("integer", "number", "now has a fraction (was always an integer)"),
	},
	rules.LeftInt32: {
		sides: read, facts: on(Width),
		when:     widenedTo(schema.Int64),
		shows:    showsWiderThan(schema.Int32),
		describe: describeWidth(schema.Int32),
	},
	rules.LeftInt64: {
		sides: read, facts: on(Width),
		when:     widenedTo(schema.BigInt),
		shows:    showsWiderThan(schema.Int64),
		describe: describeWidth(schema.Int64),
	},
	rules.FormatChanged: {
		sides: read, facts: on(Format),
		when:     func(d Difference) bool { return !d.Old.Format.Identifies() && leftFormat(d) },
		shows:    showsOtherFormat,
		describe: describeFormat,
	},
	rules.StringEmptied: {
		sides: read, facts: on(AllowsEmptyString),
		when:     func(d Difference) bool { return wentEmpty(d) && isLikelyParsed(d) },
		shows:    showsEmpty(schema.String),
		describe: describeEmptyString,
	},
	rules.TextEmptied: {
		sides: read, facts: on(AllowsEmptyString),
		when:     func(d Difference) bool { return wentEmpty(d) && !isLikelyParsed(d) && !naming.IsFreeText(d.Path) },
		shows:    showsEmpty(schema.String),
		describe: describeEmptyString,
	},
	rules.ArrayEmptied: {
		sides: read, facts: on(AllowsEmptyArray),
		when:     func(d Difference) bool { return d.New.EmptyArray && d.Old.Types.Has(schema.Array) },
		shows:    showsEmpty(schema.Array),
		describe: says("non-empty array", "empty array", "can now be an empty array (always had elements)"),
	},
	rules.EnumValueAdded: {
		sides: read, facts: on(Enum),
		when:     func(d Difference) bool { return d.New.Words() == nil || len(d.newWords()) > 0 },
		shows:    showsNewWord,
		describe: describeNewWords,
	},
	rules.ValueMasked: {
		sides: Sampled, facts: on(Masking),
		when:     becameMasked,
		shows:    func(_ Difference, o schema.Observation) bool { return o.Masked },
		describe: says("clear", "masked", "is now masked (always came in the clear)"),
	},
	rules.IDFormChanged: {
		sides: Sampled, facts: on(Format),
		when:     func(d Difference) bool { return d.Old.Format.Identifies() && leftFormat(d) },
		shows:    showsOtherFormat,
		describe: describeFormat,
	},
}

func isElement(d Difference) bool { return len(d.Path) > 0 && d.Path[len(d.Path)-1] == schema.AnyElem }

func typeChanged(d Difference) bool {
	switch {
	case nestingChanged(d):
		return false
	case d.Fact == Nesting:
		return true
	case d.Fact == TypeName:
		// A request spells the name. In an answer, a scalar or an enum is read by its form on the wire.
		return d.Old.Named != "" && d.New.Named != "" && (d.Side == Input || d.Old.Types.Has(schema.Object))
	case d.Side == Input:
		// A Terraform value is both written and read, so any new type counts.
		return !d.New.Types.Covers(d.Old.Types) || d.Kind == schema.TerraformProvider && d.NewKinds() != 0
	}
	return d.Old.Types.Kinds() != 0 && d.NewKinds() != 0
}

func widenedTo(width schema.Width) func(Difference) bool {
	return func(d Difference) bool {
		isUnknown := d.OldContract != nil && d.OldContract.Gaps.Has(schema.UnknownWidths)
		return d.Old.HasIntegers() && !isUnknown && d.Old.Width < width && d.New.Width == width
	}
}

// leftFormat goes by the strings themselves where it can, since one side alone may have taken them for free text.
func leftFormat(d Difference) bool {
	if !d.Old.Format.Specific() || d.New.Format == "" || d.Old.Format.Covers(d.New.Format) {
		return false
	}
	if d.New.Seen == nil {
		return true
	}
	others, _ := d.New.Seen.OtherThan(d.Old.Format)
	return others > 0
}

func wentEmpty(d Difference) bool { return d.New.EmptyString && d.Old.Format != "" }

// isLikelyParsed reports whether code would take the string apart or match it. If only
// one value was ever seen, its format may be an accident.
func isLikelyParsed(d Difference) bool {
	hasFormat := d.Old.Format.Specific() && !d.Old.Support().OneValue
	return hasFormat || d.Old.Enum != nil || naming.IsIdentifier(d.Path)
}

// becameMasked needs to know that the old strings were in the clear, which a spec does not say.
func becameMasked(d Difference) bool {
	wasClear := d.Old.Format != "" && !d.OldContract.Gaps.Has(schema.UnknownMasks) && !d.isAgainstSpec()
	return wasClear && d.New.Masked
}
