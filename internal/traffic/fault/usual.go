package fault

import (
	"cmp"
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/traffic"
)

// IsUsual reports whether an answer that looks like an error has just the shape of a known contract, which may be nil.
func IsUsual(answer traffic.Exchange, known *schema.Contract) bool {
	body := Parse(answer)
	if known == nil || known.Root == nil || body == nil {
		return false
	}
	if body.XML {
		isKnown := func(top *edit.Value) bool { return known.Root.Fields[top.Key] != nil }
		return slices.ContainsFunc(body.Root.Children, isKnown)
	}
	return fits(body.Root, known.Root)
}

// fits reports whether a value has only the types, words and keys of a known node, and all the keys that it requires.
func fits(value *edit.Value, known *schema.Node) bool {
	if known == nil || !hasType(known, value.Type) {
		return false
	}
	if value.Type == schema.String && known.Enum != nil {
		return slices.Contains(known.Enum, value.Text)
	}
	present := map[string]bool{}
	for _, child := range value.Children {
		present[child.Key] = true
		expected := known.Elem
		if value.Type == schema.Object {
			expected = cmp.Or(known.Fields[child.Key], known.Values)
		}
		if !fits(child, expected) {
			return false
		}
	}
	isMissing := func(key string) bool { return !known.Fields[key].Optional && !present[key] }
	return value.Type != schema.Object || !slices.ContainsFunc(known.FieldNames(), isMissing)
}

// hasType takes an integer and a fraction for one type.
func hasType(known *schema.Node, of schema.Types) bool {
	return known.Types.Has(of) || known.Types.Kinds().Has(of.Kinds())
}
