package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

// readRules judge what code reads: responses, state and declared outputs.
var readConditions = conditions{
	rules.BecameNull: {
		shows:    showsType(schema.Null),
		sides:    read,
		facts:    on(types),
		when:     func(c Difference) bool { return GainedNull(c) && !isElement(c) },
		describe: describeNull,
	},
	rules.NullElement: {
		shows:    showsType(schema.Null),
		sides:    read,
		facts:    on(types),
		when:     func(c Difference) bool { return GainedNull(c) && isElement(c) },
		describe: describeNull,
	},
	rules.FieldRemoved: {
		sides: sampled,
		facts: on(removed),
		when:  func(c Difference) bool { return !c.KeyedByValue },
		describe: func(c Difference) description {
			return description{shape(c.Old), "absent", "was removed (was " + always(c.Old) + ")", ""}
		},
	},
	rules.KeyedByValue: {
		sides: sampled,
		facts: on(removed),
		when:  func(c Difference) bool { return c.KeyedByValue },
		describe: func(c Difference) description {
			predicate := fmt.Sprintf("is gone, and the outputs look keyed by value instead of by name: a later update or delete will miss the key %q", c.Path.Key())
			return description{shape(c.Old), "absent", predicate, ""}
		},
	},
	rules.KeyEqualsValue: {
		sides: sampled,
		facts: on(selfKeyed),
		when:  func(c Difference) bool { return c.New.SelfKeyed },
		describe: func(Difference) description {
			return description{before: "keyed by name", after: "keyed by value", predicate: "has a key equal to its own value, which is not shown"}
		},
	},
	rules.FieldRenamed: {
		sides: read,
		facts: on(renamed),
		describe: func(c Difference) description {
			to := c.Path[:len(c.Path)-1].With(schema.Field(c.NewName)).String()
			return description{shape(c.Old), "absent", "is gone, and looks renamed to " + to, c.NewName}
		},
	},
	rules.BecameOptional: {
		sides: read,
		facts: on(optional),
		when:  func(c Difference) bool { return c.New.Optional && !c.New.Computed },
		describe: func(c Difference) description {
			if c.Side == output {
				return description{before: "required", after: "optional", predicate: "is no longer required, so it can be absent"}
			}
			return description{shape(c.Old), "sometimes absent", "is now sometimes absent (was always present)", ""}
		},
	},
	rules.ObjectEmptied: {
		shows:    showsEmpty(schema.Object),
		sides:    read,
		facts:    on(emptied),
		describe: says("object", "empty object", "now comes as an empty object, without its fields"),
	},
	rules.TypeChanged: {
		shows: showsNewKind,
		sides: anySide,
		facts: on(types, nesting, named),
		when:  typeChanged,
		describe: func(c Difference) description {
			if c.Side != sampled {
				return fromTo("changed type", declaredType(c.Old), declaredType(c.New))
			}
			gained := NewKinds(c)
			if gained.Has(schema.Number) {
				gained |= schema.Integer
			}
			predicate := fmt.Sprintf("changed type from %s to %s", listTypes(c.Old.Types&^schema.Null), listTypes(c.New.Types&gained))
			return description{shape(c.Old), shape(c.New), predicate, NewKinds(c).String()}
		},
	},
	rules.BecameFraction: {
		shows: showsType(schema.Number),
		sides: read,
		facts: on(types),
		when: func(c Difference) bool {
			return OnlyIntegers(c.Old) && c.New.Types.Has(schema.Number) && !c.New.Types.IsAny()
		},
		describe: says("integer", "number", "now has a fraction (was always an integer)"),
	},
	rules.LeftInt64: {
		shows:    showsWiderThan(schema.Int64),
		sides:    read,
		facts:    on(width),
		when:     widenedTo(schema.BigInt),
		describe: describeWidth(schema.Int64),
	},
	rules.FormatChanged: {
		shows:    showsOtherFormat,
		sides:    read,
		facts:    on(format),
		describe: describeFormat,
		when:     func(c Difference) bool { return !c.Old.Format.Identifies() && leftFormat(c) },
	},
	rules.StringEmptied: {
		shows:    showsEmpty(schema.String),
		sides:    read,
		facts:    on(emptyString),
		when:     func(c Difference) bool { return wentEmpty(c) && isParsed(c) },
		describe: describeEmptyString,
	},
	rules.BodyEmpty: {
		sides:    read,
		facts:    on(brokenBody),
		when:     bodyIs(schema.EmptyBody),
		describe: describeBody,
	},
	rules.BodyCut: {
		sides:    read,
		facts:    on(brokenBody),
		when:     bodyIs(schema.CutBody),
		describe: describeBody,
	},
	rules.BodyNotJSON: {
		sides:    read,
		facts:    on(brokenBody),
		when:     bodyIs(schema.HTMLBody | schema.XMLBody | schema.TextBody),
		describe: describeBody,
	},
	rules.ArrayEmptied: {
		shows:    showsEmpty(schema.Array),
		sides:    read,
		facts:    on(emptyArray),
		when:     func(c Difference) bool { return c.New.EmptyArray && c.Old.Types.Has(schema.Array) },
		describe: says("non-empty array", "empty array", "can now be an empty array (always had elements)"),
	},
	rules.TextEmptied: {
		shows:    showsEmpty(schema.String),
		sides:    read,
		facts:    on(emptyString),
		describe: describeEmptyString,
		when:     func(c Difference) bool { return wentEmpty(c) && !isParsed(c) && !naming.IsFreeText(c.Path) },
	},
	rules.EnumValueAdded: {
		shows:    showsNewWord,
		sides:    read,
		facts:    on(enum),
		when:     func(c Difference) bool { return c.New.Words() == nil || len(newWords(c)) > 0 },
		describe: describeNewWords,
	},
	rules.LeftInt32: {
		shows:    showsWiderThan(schema.Int32),
		sides:    read,
		facts:    on(width),
		when:     widenedTo(schema.Int64),
		describe: describeWidth(schema.Int32),
	},
	rules.SizeLimit: {
		sides: anySide,
		facts: on(size),
		when:  func(c Difference) bool { return c.NewContract.SizeOver > c.OldContract.SizeOver },
		describe: func(c Difference) description {
			limit, reason, _ := strings.Cut(sizeLimits[c.NewContract.SizeOver], ",")
			return description{before: "under " + limit, after: "over " + limit, predicate: "grew past " + limit + "," + reason, cause: limit}
		},
	},
	rules.EndpointDeprecated: {
		sides: sampled,
		facts: on(deprecated),
		when:  func(c Difference) bool { return c.NewContract.Deprecated },
		describe: func(Difference) description {
			return description{before: "current", after: "deprecated", predicate: "now comes with a Deprecation or Sunset header"}
		},
	},
}

var sizeLimits = map[int64]string{
	schema.AnnotationLimit:  "256 KiB, the limit of the annotation that a client-side apply writes",
	schema.NearMessageLimit: "3 MiB, near gRPC's default limit of 4 MiB",
	schema.MessageLimit:     "4 MiB, gRPC's default limit",
}

func GainedNull(c Difference) bool {
	return c.New.Types.Has(schema.Null) && !c.Old.Types.Has(schema.Null) && (c.Side == sampled || !c.New.Types.IsAny() || c.Old.Types.IsAny())
}

// typeChanged holds for any new type of a Terraform value, which is both
// written and read.
func typeChanged(c Difference) bool {
	switch {
	case nestingChanged(c):
		return false
	case c.Aspect == nesting:
		return true
	case c.Aspect == named:
		// A built-in scalar or an enum is read by its form on the wire.
		return c.Old.Named != "" && c.New.Named != "" && (c.Side == input || c.Old.Types.Has(schema.Object))
	case c.Side == input:
		return !c.New.Types.Covers(c.Old.Types) || c.Kind == schema.TerraformProvider && NewKinds(c) != 0
	}
	return c.Old.Types.Kinds() != 0 && NewKinds(c) != 0
}

func isElement(c Difference) bool { return len(c.Path) > 0 && c.Path[len(c.Path)-1] == schema.AnyElem }

func NewKinds(c Difference) schema.Types { return c.New.Types.Kinds() &^ c.Old.Types.Kinds() }

func OnlyIntegers(n *schema.Node) bool { return n.Types.Normal().Has(schema.Integer) }

func widenedTo(width schema.Width) func(Difference) bool {
	return func(c Difference) bool { return OnlyIntegers(c.Old) && c.Old.Width < width && c.New.Width == width }
}

// leftFormat goes by the strings themselves where it can, since one side alone
// may have taken them for free text.
func leftFormat(c Difference) bool {
	return c.Old.Format.Specific() && c.New.Format != "" && !c.Old.Format.Covers(c.New.Format) && (c.New.Seen == nil || !allIn(c.New.Seen, c.Old.Format))
}

func wentEmpty(c Difference) bool { return c.New.EmptyString && c.Old.Format != "" }

func isParsed(c Difference) bool {
	formatted := c.Old.Format.Specific() && !c.Old.Support().OneValue
	return formatted || c.Old.Enum != nil || naming.IsIdentifier(c.Path)
}

func bodyIs(kinds schema.Bodies) func(Difference) bool {
	return func(c Difference) bool { return c.Bodies&kinds != 0 }
}

func newWords(c Difference) []string { return Without(c.New.Words(), c.Old.Enum) }

func Without(words, others []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(others, word) })
}
