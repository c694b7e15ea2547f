package edit

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
)

// Change is one thing that can be done to a value.
type Change string

// The changes.
const (
	Null        Change = "null"
	Absent      Change = "absent"
	Empty       Change = "empty"
	Retyped     Change = "type"
	NullElement Change = "null-element"
	Reversed    Change = "reversed"
)

// Changes lists them all.
var Changes = []Change{Null, Absent, Empty, Retyped, NullElement, Reversed}

// Apply returns the splices that make a change to v, or none if it would change nothing there.
func (b *Body) Apply(change Change, v *Value) []Splice {
	if b.XML {
		return b.applyToXML(change, v)
	}
	replace := func(spelling string) []Splice { return []Splice{b.Replace(v, spelling)} }
	switch {
	case change == Null && v.Type != schema.Null:
		return replace("null")
	case change == Absent && v.Parent != nil && v.Parent.Type == schema.Object:
		return []Splice{b.Remove(v)}
	case change == Empty && v.Type == schema.String && v.Text != "":
		return replace(`""`)
	case change == Empty && len(v.Children) > 0:
		return replace(map[schema.Types]string{schema.Object: "{}", schema.Array: "[]"}[v.Type])
	case change == Retyped && v.Type.Has(schema.Object|schema.Array|schema.String):
		return replace(map[schema.Types]string{schema.Object: "[]", schema.Array: "{}", schema.String: "1"}[v.Type])
	case change == Retyped && v.Type != schema.Null:
		return replace(b.Quote(v.Text))
	case change == NullElement && v.Type == schema.Array:
		return []Splice{b.Insert(v, "", "null")}
	case change == Reversed && v.Type == schema.Array:
		return b.reversal(v.Children)
	}
	return nil
}

// OtherType returns the type that Retyped gives a value of JSON.
func OtherType(t schema.Types) schema.Types {
	switch t &^ schema.Null {
	case schema.Object:
		return schema.Array
	case schema.Array:
		return schema.Object
	case schema.String:
		return schema.Integer
	}
	return schema.String
}

// XML has no null, and no types but those that its text is parsed as.
func (b *Body) applyToXML(change Change, v *Value) []Splice {
	switch {
	case v.Parent == nil || v.Parent.Parent == nil:
	case change == Absent:
		return []Splice{b.Remove(v)}
	case change == Empty && v.inner.end > v.inner.start:
		return []Splice{b.Replace(v, "")}
	case change == Retyped && v.Type == schema.String && isParsed(v.Text):
		return []Splice{b.Replace(v, "text")}
	case change == Reversed && !strings.HasPrefix(v.Key, schema.AttributePrefix):
		return b.reversal(slices.DeleteFunc(slices.Clone(v.Parent.Children), func(sibling *Value) bool { return sibling.Key != v.Key }))
	}
	return nil
}

func (b *Body) reversal(values []*Value) []Splice {
	if !slices.ContainsFunc(values, func(v *Value) bool { return b.text(v.outer) != b.text(values[0].outer) }) {
		return nil
	}
	return b.Reverse(values)
}

// isParsed reports whether an element's text is a number, a truth value or a time.
func isParsed(text string) bool {
	format := schema.FormatOf(text, true)
	return format == schema.IntegerText || format == schema.Numeric || format == schema.BoolText || format.IsTime()
}
