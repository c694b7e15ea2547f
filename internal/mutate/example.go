package mutate

import (
	"cmp"
	"strings"
	"time"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/edit"
)

// exampleTexts has a string of each format. The addresses are those that are reserved for documentation.
var exampleTexts = map[schema.Format]string{
	schema.Timestamp:     "2026-01-05T10:00:00Z",
	schema.LocalTime:     "2026-01-05T10:00:00",
	schema.BasicZoneTime: "2026-01-05T10:00:00+0000",
	schema.SpacedTime:    "2026-01-05 10:00:00",
	schema.HTTPTime:      "Mon, 05 Jan 2026 10:00:00 GMT",
	schema.Date:          "2026-01-05",
	schema.UUID:          "00000000-0000-4000-8000-000000000001",
	schema.Numeric:       "1",
	schema.BoolText:      "true",
	schema.IP:            "192.0.2.1",
	schema.CIDR:          "192.0.2.0/24",
	schema.URL:           "https://example.invalid/",
	schema.JSONText:      "{}",
	schema.ARN:           "arn:aws:example:us-east-1:000000000000:example/example",
	schema.URN:           "urn:example:example",
	schema.ResourcePath:  "/subscriptions/example/resourceGroups/example",
	schema.LowerPath:     "projects/example/locations/example",
}

// exampleIntegers has one that needs each width.
var exampleIntegers = map[schema.Width]string{
	schema.Int32: "1", schema.Int64: "4294967297", schema.BigInt: "18446744073709551617",
}

// example spells a value of a shape, as a body would.
// It is never a zero value, so that state shows whether it was read.
func example(body *edit.Body, shape *schema.Node) string {
	switch {
	case shape == nil:
		return body.Quote("example")
	case shape.Types.Has(schema.Object):
		return exampleObject(body, shape)
	case shape.Types.Has(schema.Array):
		return exampleList(body, shape)
	case shape.Types.Has(schema.String):
		return body.Quote(exampleText(shape))
	case shape.Types.Has(schema.Integer):
		return exampleIntegers[shape.Width]
	case shape.Types.Has(schema.Number):
		return "1.5"
	case shape.Types.Has(schema.Bool):
		return "true"
	}
	return "null"
}

func exampleList(body *edit.Body, shape *schema.Node) string {
	switch {
	case body.XML:
		return example(body, shape.Elem)
	case shape.Elem == nil:
		return "[]"
	}
	return "[" + example(body, shape.Elem) + "]"
}

func exampleText(shape *schema.Node) string {
	switch {
	case len(shape.Enum) > 0:
		return shape.Enum[0]
	case shape.Format == schema.IntegerText:
		return exampleIntegers[shape.Width]
	case shape.Embedded != nil:
		return example(&edit.Body{}, shape.Embedded)
	case shape.Format == "" && shape.EmptyString:
		return "" // it has never been anything else
	}
	if layout, isDate := shape.Format.Layout(); isDate {
		return time.Date(2026, time.January, 5, 10, 0, 0, 0, time.UTC).Format(layout)
	}
	return cmp.Or(exampleTexts[shape.Format], "example")
}

func exampleObject(body *edit.Body, shape *schema.Node) string {
	var members []string
	for step, child := range shape.Children {
		key := step.Key
		if step == schema.AnyValue {
			key = "example"
		}
		isAttribute := body.XML && strings.HasPrefix(key, schema.AttributePrefix)
		if key != "" && !isAttribute {
			members = append(members, body.SpellMember(key, example(body, child)))
		}
	}
	if body.XML {
		return strings.Join(members, "")
	}
	return "{" + strings.Join(members, ",") + "}"
}
