package rules

import "github.com/drift/drift/internal/finding"

// The ids of the rules about a value that code reads: in a response, in state or in a declared output.
const (
	BecameNull     finding.RuleID = "became-null"
	NullElement    finding.RuleID = "null-element"
	FieldRemoved   finding.RuleID = "field-removed"
	KeyedByValue   finding.RuleID = "keyed-by-value"
	KeyEqualsValue finding.RuleID = "key-equals-value"
	FieldRenamed   finding.RuleID = "field-renamed"
	BecameOptional finding.RuleID = "became-optional"
	ObjectEmptied  finding.RuleID = "object-emptied"
	TypeChanged    finding.RuleID = "type-changed"
	BecameFraction finding.RuleID = "became-fraction"
	LeftInt64      finding.RuleID = "left-int64"
	FormatChanged  finding.RuleID = "format-changed"
	StringEmptied  finding.RuleID = "string-emptied"
	BodyEmpty      finding.RuleID = "body-empty"
	BodyCut        finding.RuleID = "body-truncated"
	BodyNotJSON    finding.RuleID = "body-not-json"
	ArrayEmptied   finding.RuleID = "array-emptied"
	TextEmptied    finding.RuleID = "text-emptied"
	EnumValueAdded finding.RuleID = "enum-value-added"
	LeftInt32      finding.RuleID = "left-int32"
	SizeLimit      finding.RuleID = "size-limit"
)

const guardAdvice = "Test for nil wherever the provider reads it"

var valueRules = []*Rule{
	{
		ID:         BecameNull,
		Severity:   finding.Breaking,
		Event:      finding.Null,
		Summary:    "A value that was never null is now null, always or sometimes.",
		Advice:     guardAdvice,
		Acceptable: true,
	},
	{
		ID:         NullElement,
		Severity:   finding.Breaking,
		Event:      finding.Null,
		Summary:    "An array now holds nulls.",
		Advice:     "Skip nil elements wherever the provider loops over the list",
		Acceptable: true,
	},
	{
		ID:         FieldRemoved,
		Severity:   finding.Breaking,
		Event:      finding.Absent,
		Summary:    "A key that was in every sample, or in nearly every one, is now in none.",
		Advice:     "Stop reading it, or test for nil wherever the provider does",
		Acceptable: true,
	},
	{
		ID:         KeyedByValue,
		Severity:   finding.Breaking,
		Summary:    "A dynamic provider keys its outputs by value, or a key in state gave way to one equal to its value.",
		Advice:     "Make the provider return its outputs under their names, and repair the stored state",
		Acceptable: true,
	},
	{
		ID:         KeyEqualsValue,
		Severity:   finding.Warning,
		Summary:    "A plugin keys its outputs by value, or an object in state now has a key equal to its own value.",
		Advice:     "Check that the provider keys its outputs by name",
		Acceptable: true,
	},
	{
		ID:         FieldRenamed,
		Severity:   finding.Breaking,
		Event:      finding.Absent,
		Summary:    "A key is gone, and a like one has taken its place.",
		Advice:     "Read the new key, or upgrade the SDK",
		Acceptable: true,
	},
	{
		ID:         BecameOptional,
		Severity:   finding.Breaking,
		Event:      finding.Absent,
		Summary:    "A key that was in every sample is now missing from some, or an output is no longer required.",
		Advice:     guardAdvice,
		Acceptable: true,
	},
	{
		ID:         ObjectEmptied,
		Severity:   finding.Breaking,
		Event:      finding.EmptyObject,
		Summary:    "An object that always had several keys now comes as {}.",
		Advice:     "Expect all of its fields to be missing",
		Acceptable: true,
	},
	{
		ID:         TypeChanged,
		Severity:   finding.Breaking,
		Event:      finding.Retyped,
		Summary:    "A value that is read has a type that it never had, or an input no longer takes a type that it did.",
		Advice:     "Change what reads or writes it to suit the new type",
		Acceptable: true,
	},
	{
		ID:         BecameFraction,
		Severity:   finding.Breaking,
		Event:      finding.Fraction,
		Summary:    "An integer now has a fraction or exponent; even 1.0 fails a Go int.",
		Advice:     "Decode it into a float or json.Number",
		Acceptable: true,
	},
	{
		ID:         LeftInt64,
		Severity:   finding.Breaking,
		Event:      finding.PastInt64,
		Summary:    "An integer no longer fits 64 bits.",
		Advice:     "Decode it into json.Number or a big integer",
		Acceptable: true,
	},
	{
		ID:       FormatChanged,
		Severity: finding.Breaking,
		Event:    finding.Reformatted,
		Summary: "Strings that all had one format (a timestamp layout, UUID, number, address, URL or JSON) now have " +
			"another.",
		Advice:     "Parse both formats, and handle the parser's error",
		Acceptable: true,
	},
	{
		ID:         StringEmptied,
		Severity:   finding.Breaking,
		Event:      finding.EmptyString,
		Summary:    "A string with a format, an id or an enum is now empty.",
		Advice:     "Test for the empty string before parsing or splitting it",
		Acceptable: true,
	},
	{
		ID:         BodyEmpty,
		Severity:   finding.Breaking,
		Event:      finding.Absent | finding.EmptyBody,
		Summary:    "A success that carried JSON or XML now has no body, under any 2xx status.",
		Advice:     "Expect a nil result with no error",
		Acceptable: true,
	},
	{
		ID:         BodyCut,
		Severity:   finding.Breaking,
		Event:      finding.BrokenBody,
		Summary:    "A success now has a body that stops in the middle.",
		Advice:     "Retry when decoding fails, and tell the API's owner",
		Acceptable: true,
	},
	{
		ID:       BodyNotJSON,
		Severity: finding.Breaking,
		Event:    finding.BrokenBody | finding.OtherMedia,
		Summary: "A success that carried JSON now carries HTML, XML or other text, " +
			"or one that carried XML no longer does.",
		Advice:     "Check the content type before decoding, and tell the API's owner",
		Acceptable: true,
	},
	{
		ID:         ArrayEmptied,
		Severity:   finding.Warning,
		Event:      finding.EmptyArray,
		Summary:    "An array that always had elements is now empty, always or sometimes.",
		Advice:     "Test its length wherever the provider indexes it",
		Acceptable: true,
	},
	{
		ID:         TextEmptied,
		Severity:   finding.Warning,
		Event:      finding.EmptyString,
		Summary:    "Any other string is now empty, unless its key marks it as free text, such as a description.",
		Advice:     "Check whether the provider splits or indexes it",
		Acceptable: true,
	},
	{
		ID:         EnumValueAdded,
		Severity:   finding.Warning,
		Event:      finding.NewWord,
		Summary:    "An enum has a new value, or a new spelling of one.",
		Advice:     "Check the SDK's enum, and any switch or waiter on it",
		Acceptable: true,
	},
	{
		ID:         LeftInt32,
		Severity:   finding.Warning,
		Event:      finding.PastInt32,
		Summary:    "An integer no longer fits 32 bits.",
		Advice:     "Decode it into an int64",
		Acceptable: true,
	},
	{
		ID:       SizeLimit,
		Severity: finding.Warning,
		Summary: "A response or stored resource grew past gRPC's default limit of 4 MiB, or a CRD past the 256 KiB " +
			"annotation limit or to near 4 MiB.",
		Advice:     "Check that what the provider stores of it still fits",
		Acceptable: true,
	},
}
