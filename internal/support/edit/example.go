package edit

import (
	"cmp"
	"strings"

	"github.com/drift/drift/internal/schema"
)

var exampleTexts = map[schema.Format]string{
	schema.Timestamp: "2026-01-05T10:00:00Z", schema.LocalTime: "2026-01-05T10:00:00", schema.BasicZoneTime: "2026-01-05T10:00:00+0000",
	schema.SpacedTime: "2026-01-05 10:00:00", schema.HTTPTime: "Mon, 05 Jan 2026 10:00:00 GMT", schema.Date: "2026-01-05",
	schema.UUID: "00000000-0000-4000-8000-000000000001", schema.Numeric: "1", schema.IntegerText: "1", schema.BoolText: "true",
	schema.IP: "192.0.2.1", schema.CIDR: "192.0.2.0/24", schema.URL: "https://example.invalid/", schema.JSONText: "{}",
	schema.ARN: "arn:aws:example:us-east-1:000000000000:example/example", schema.URN: "urn:example:example",
	schema.ResourcePath: "/subscriptions/example/resourceGroups/example", schema.LowerPath: "projects/example/locations/example",
}

// Example spells a value of the given shape, as the body would. It is never a
// zero value, so that state shows whether it was read.
func (b *Body) Example(shape *schema.Node) string {
	switch {
	case shape == nil:
		return b.Quote("example")
	case shape.Types.Has(schema.Object):
		return b.exampleObject(shape)
	case shape.Types.Has(schema.Array) && b.XML:
		return b.Example(shape.Elem)
	case shape.Types.Has(schema.Array) && shape.Elem == nil:
		return "[]"
	case shape.Types.Has(schema.Array):
		return "[" + b.Example(shape.Elem) + "]"
	case shape.Types.Has(schema.String) && len(shape.Enum) > 0:
		return b.Quote(shape.Enum[0])
	case shape.Types.Has(schema.String) && shape.Embedded != nil:
		return b.Quote((&Body{}).Example(shape.Embedded))
	case shape.Types.Has(schema.String) && shape.Format == "" && shape.EmptyString:
		return b.Quote("") // it has never been anything else
	case shape.Types.Has(schema.String):
		return b.Quote(cmp.Or(exampleTexts[shape.Format], "example"))
	case shape.Types.Has(schema.Integer):
		return map[schema.Width]string{schema.Int32: "1", schema.Int64: "4294967297", schema.BigInt: "18446744073709551617"}[shape.Width]
	case shape.Types.Has(schema.Number):
		return "1.5"
	case shape.Types.Has(schema.Bool):
		return "true"
	}
	return "null"
}

func (b *Body) exampleObject(shape *schema.Node) string {
	var members []string
	for step, child := range shape.Children {
		key := step.Key
		if step == schema.AnyValue {
			key = "example"
		}
		if key != "" && (!b.XML || !strings.HasPrefix(key, schema.AttributePrefix)) {
			members = append(members, b.member(key, b.Example(child)))
		}
	}
	if b.XML {
		return strings.Join(members, "")
	}
	return "{" + strings.Join(members, ",") + "}"
}
