package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

// The ids of the rules that other packages treat specially.
const (
	BecameNull     finding.RuleID = "became-null"
	NullElement    finding.RuleID = "null-element"
	FieldRemoved   finding.RuleID = "field-removed"
	FieldRenamed   finding.RuleID = "field-renamed"
	BecameOptional finding.RuleID = "became-optional"
	ObjectEmptied  finding.RuleID = "object-emptied"
	TypeChanged    finding.RuleID = "type-changed"
	BecameFraction finding.RuleID = "became-fraction"
	LeftInt64      finding.RuleID = "left-int64"
	LeftInt32      finding.RuleID = "left-int32"
	FormatChanged  finding.RuleID = "format-changed"
	StringEmptied  finding.RuleID = "string-emptied"
	TextEmptied    finding.RuleID = "text-emptied"
	ArrayEmptied   finding.RuleID = "array-emptied"
	EnumValueAdded finding.RuleID = "enum-value-added"
	BodyEmpty      finding.RuleID = "body-empty"
	BodyCut        finding.RuleID = "body-truncated"
	BodyNotJSON    finding.RuleID = "body-not-json"
	Added          finding.RuleID = "added"
	Unobserved     finding.RuleID = "unobserved"
	NotInspected   finding.RuleID = "not-inspected"
)

const guardAdvice = "Test for nil wherever the provider reads it"

// readRules judge what code reads: responses, state and declared outputs.
var readRules = []*Rule{
	{
		ID: BecameNull, Severity: finding.Breaking, event: finding.Null, Advice: guardAdvice,
		Summary: "A value that was never null is now null, always or sometimes.",
		shows:   showsType(schema.Null),
		sides:   read, on: on(types), when: func(c Change) bool { return gainedNull(c) && !isElement(c) }, describe: describeNull,
	},
	{
		ID: NullElement, Severity: finding.Breaking, event: finding.Null, Advice: "Skip nil elements wherever the provider loops over the list",
		Summary: "An array now holds nulls.",
		shows:   showsType(schema.Null),
		sides:   read, on: on(types), when: func(c Change) bool { return gainedNull(c) && isElement(c) }, describe: describeNull,
	},
	{
		ID: FieldRemoved, Severity: finding.Breaking, event: finding.Absent, Advice: "Stop reading it, or test for nil wherever the provider does",
		Summary: "A key that was in every sample is now in none.",
		sides:   sampled, on: on(removed), when: func(c Change) bool { return !c.KeyedByValue },
		describe: func(c Change) description {
			return description{shape(c.Old), "absent", "was removed (was " + always(c.Old) + ")", ""}
		},
	},
	{
		ID: "keyed-by-value", Severity: finding.Breaking, Advice: "Make the provider return its outputs under their names, and repair the stored state",
		Summary: "A key is gone from state, and a key equal to its own value has appeared.",
		sides:   sampled, on: on(removed), when: func(c Change) bool { return c.KeyedByValue },
		describe: func(c Change) description {
			predicate := fmt.Sprintf("is gone, and the outputs look keyed by value instead of by name: a later update or delete will miss the key %q", c.Path.Key())
			return description{shape(c.Old), "absent", predicate, ""}
		},
	},
	{
		ID: "key-equals-value", Severity: finding.Warning, Advice: "Check that the provider keys its outputs by name",
		Summary: "An object in state now has a key equal to its own value.",
		sides:   sampled, on: on(selfKeyed), when: func(c Change) bool { return c.New.SelfKeyed },
		describe: func(Change) description {
			return description{before: "keyed by name", after: "keyed by value", predicate: "has a key equal to its own value, which is not shown"}
		},
	},
	{
		ID: FieldRenamed, Severity: finding.Breaking, event: finding.Absent, Advice: "Read the new key, or upgrade the SDK",
		Summary: "A key is gone, and a like one has taken its place.",
		sides:   read, on: on(renamed),
		describe: func(c Change) description {
			to := c.Path[:len(c.Path)-1].With(schema.Field(c.NewName)).String()
			return description{shape(c.Old), "absent", "is gone, and looks renamed to " + to, c.NewName}
		},
	},
	{
		ID: BecameOptional, Severity: finding.Breaking, event: finding.Absent, Advice: guardAdvice,
		Summary: "A key that was in every sample is now missing from some, or an output is no longer required.",
		sides:   read, on: on(optional), when: func(c Change) bool { return c.New.Optional && !c.New.Computed },
		describe: func(c Change) description {
			if c.Side == output {
				return description{before: "required", after: "optional", predicate: "is no longer required, so it can be absent"}
			}
			return description{shape(c.Old), "sometimes absent", "is now sometimes absent (was always present)", ""}
		},
	},
	{
		ID: ObjectEmptied, Severity: finding.Breaking, event: finding.EmptyObject, Advice: "Expect all of its fields to be missing",
		Summary: "An object that always had several keys now comes as {}.",
		shows:   showsEmpty(schema.Object),
		sides:   read, on: on(emptied),
		describe: says("object", "empty object", "now comes as an empty object, without its fields"),
	},
	{
		ID: TypeChanged, Severity: finding.Breaking, event: finding.Retyped, Advice: "Change what reads or writes it to suit the new type",
		Summary: "A value that is read has a type that it never had, or an input no longer takes a type that it did.",
		shows:   showsNewKind,
		sides:   anySide, on: on(types, nesting, named), when: typeChanged,
		describe: func(c Change) description {
			if c.Side != sampled {
				return fromTo("changed type", declaredType(c.Old), declaredType(c.New))
			}
			gained := newKinds(c)
			if gained.Has(schema.Number) {
				gained |= schema.Integer
			}
			predicate := fmt.Sprintf("changed type from %s to %s", listTypes(c.Old.Types&^schema.Null), listTypes(c.New.Types&gained))
			return description{shape(c.Old), shape(c.New), predicate, newKinds(c).String()}
		},
	},
	{
		ID: BecameFraction, Severity: finding.Breaking, event: finding.Fraction, Advice: "Decode it into a float or json.Number",
		Summary: "An integer now has a fraction or exponent; even 1.0 fails a Go int.",
		shows:   showsType(schema.Number),
		sides:   read, on: on(types), when: func(c Change) bool {
			return onlyIntegers(c.Old) && c.New.Types.Has(schema.Number) && !c.New.Types.IsAny()
		},
		describe: says("integer", "number", "now has a fraction (was always an integer)"),
	},
	{
		ID: LeftInt64, Severity: finding.Breaking, event: finding.PastInt64, Advice: "Decode it into json.Number or a big integer",
		Summary: "An integer no longer fits 64 bits.",
		shows:   showsWiderThan(schema.Int64),
		sides:   read, on: on(width), when: widenedTo(schema.BigInt), describe: describeWidth(schema.Int64),
	},
	{
		ID: FormatChanged, Severity: finding.Breaking, event: finding.Reformatted, Advice: "Parse both formats, and handle the parser's error",
		Summary: "Strings that all had one format (a timestamp layout, UUID, number, address, URL or JSON) now have another.",
		shows:   showsOtherFormat,
		sides:   read, on: on(format), describe: describeFormat,
		when: func(c Change) bool { return !c.Old.Format.Identifies() && leftFormat(c) },
	},
	{
		ID: StringEmptied, Severity: finding.Breaking, event: finding.EmptyString, Advice: "Test for the empty string before parsing or splitting it",
		Summary: "A string with a format, an id or an enum is now empty.",
		shows:   showsEmpty(schema.String),
		sides:   read, on: on(emptyString), when: func(c Change) bool { return wentEmpty(c) && isParsed(c) }, describe: describeEmptyString,
	},
	{
		ID: BodyEmpty, Severity: finding.Breaking, event: finding.Absent | finding.EmptyBody, Advice: "Expect a nil result with no error",
		Summary: "A success that carried JSON or XML now has no body, under any 2xx status.",
		sides:   read, on: on(brokenBody), when: bodyIs(schema.EmptyBody), describe: describeBody,
	},
	{
		ID: BodyCut, Severity: finding.Breaking, event: finding.BrokenBody, Advice: "Retry when decoding fails, and tell the API's owner",
		Summary: "A success now has a body that stops in the middle.",
		sides:   read, on: on(brokenBody), when: bodyIs(schema.CutBody), describe: describeBody,
	},
	{
		ID: BodyNotJSON, Severity: finding.Breaking, event: finding.BrokenBody, Advice: "Check the content type before decoding, and tell the API's owner",
		Summary: "A success that carried JSON now carries HTML, XML or other text, or one that carried XML no longer does.",
		sides:   read, on: on(brokenBody), when: bodyIs(schema.HTMLBody | schema.XMLBody | schema.TextBody), describe: describeBody,
	},
	{
		ID: ArrayEmptied, Severity: finding.Warning, event: finding.EmptyArray, Advice: "Test its length wherever the provider indexes it",
		Summary: "An array that always had elements is now empty, always or sometimes.",
		shows:   showsEmpty(schema.Array),
		sides:   read, on: on(emptyArray), when: func(c Change) bool { return c.New.EmptyArray && c.Old.Types.Has(schema.Array) },
		describe: says("non-empty array", "empty array", "can now be an empty array (always had elements)"),
	},
	{
		ID: TextEmptied, Severity: finding.Warning, event: finding.EmptyString, Advice: "Check whether the provider splits or indexes it",
		Summary: "Any other string is now empty, unless its key marks it as free text, such as a description.",
		shows:   showsEmpty(schema.String),
		sides:   read, on: on(emptyString), describe: describeEmptyString,
		when: func(c Change) bool { return wentEmpty(c) && !isParsed(c) && !naming.IsFreeText(c.Path) },
	},
	{
		ID: EnumValueAdded, Severity: finding.Warning, event: finding.NewWord, Advice: "Check the SDK's enum, and any switch or waiter on it",
		Summary: "An enum has a new value, or a new spelling of one.",
		shows:   showsNewWord,
		sides:   read, on: on(enum), when: func(c Change) bool { return c.New.Words() == nil || len(newWords(c)) > 0 }, describe: describeNewWords,
	},
	{
		ID: LeftInt32, Severity: finding.Warning, event: finding.PastInt32, Advice: "Decode it into an int64",
		Summary: "An integer no longer fits 32 bits.",
		shows:   showsWiderThan(schema.Int32),
		sides:   read, on: on(width), when: widenedTo(schema.Int64), describe: describeWidth(schema.Int32),
	},
	{
		ID: "size-limit", Severity: finding.Warning, Advice: "Check that what the provider stores of it still fits",
		Summary: "A response or stored resource grew past gRPC's default limit of 4 MiB, or a CRD past the 256 KiB annotation limit or to near 4 MiB.",
		sides:   anySide, on: on(size), when: func(c Change) bool { return c.NewContract.SizeOver > c.OldContract.SizeOver },
		describe: func(c Change) description {
			limit, reason, _ := strings.Cut(sizeLimits[c.NewContract.SizeOver], ",")
			return description{before: "under " + limit, after: "over " + limit, predicate: "grew past " + limit + "," + reason, cause: limit}
		},
	},
	{
		ID: "endpoint-deprecated", Severity: finding.Warning, Advice: "Look up the endpoint's successor and its last day",
		Summary: "A response now has a Deprecation or Sunset header.",
		sides:   sampled, on: on(deprecated), when: func(c Change) bool { return c.NewContract.Deprecated },
		describe: func(Change) description {
			return description{before: "current", after: "deprecated", predicate: "now comes with a Deprecation or Sunset header"}
		},
	},
}

var sizeLimits = map[int64]string{
	schema.AnnotationLimit:  "256 KiB, the limit of the annotation that a client-side apply writes",
	schema.NearMessageLimit: "3 MiB, near gRPC's default limit of 4 MiB",
	schema.MessageLimit:     "4 MiB, gRPC's default limit",
}

func gainedNull(c Change) bool {
	return c.New.Types.Has(schema.Null) && !c.Old.Types.Has(schema.Null) && (c.Side == sampled || !c.New.Types.IsAny() || c.Old.Types.IsAny())
}

// typeChanged holds for any new type of a Terraform value, which is both
// written and read.
func typeChanged(c Change) bool {
	switch {
	case nestingChanged(c):
		return false
	case c.Aspect == nesting:
		return true
	case c.Aspect == named:
		// A built-in scalar or an enum is read by its form on the wire.
		return c.Old.Named != "" && c.New.Named != "" && (c.Side == input || c.Old.Types.Has(schema.Object))
	case c.Side == input:
		return !c.New.Types.Covers(c.Old.Types) || c.Kind == schema.TerraformProvider && newKinds(c) != 0
	}
	return c.Old.Types.Kinds() != 0 && newKinds(c) != 0
}

func isElement(c Change) bool { return len(c.Path) > 0 && c.Path[len(c.Path)-1] == schema.AnyElem }

func newKinds(c Change) schema.Types { return c.New.Types.Kinds() &^ c.Old.Types.Kinds() }

func onlyIntegers(n *schema.Node) bool { return n.Types.Normal().Has(schema.Integer) }

func widenedTo(width schema.Width) func(Change) bool {
	return func(c Change) bool { return onlyIntegers(c.Old) && c.Old.Width < width && c.New.Width == width }
}

// leftFormat goes by the strings themselves where it can, since one side alone
// may have taken them for free text.
func leftFormat(c Change) bool {
	return c.Old.Format.Specific() && c.New.Format != "" && !c.Old.Format.Covers(c.New.Format) && (c.New.Seen == nil || !allIn(c.New.Seen, c.Old.Format))
}

func wentEmpty(c Change) bool { return c.New.EmptyString && c.Old.Format != "" }

func isParsed(c Change) bool {
	formatted := c.Old.Format.Specific() && !c.Old.Support().OneValue
	return formatted || c.Old.Enum != nil || naming.IsIdentifier(c.Path)
}

func bodyIs(kinds schema.Bodies) func(Change) bool {
	return func(c Change) bool { return c.Bodies&kinds != 0 }
}

func newWords(c Change) []string { return without(c.New.Words(), c.Old.Enum) }

func without(words, others []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(others, word) })
}
