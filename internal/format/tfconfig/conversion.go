package tfconfig

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/drift/drift/internal/schema"
)

var primitives = map[schema.Types]cty.Type{
	schema.String: cty.String, schema.Number: cty.Number, schema.Bool: cty.Bool,
}

// fits reports whether Terraform may be able to convert v to a type.
// What is not written out is taken to have the old type, which may be nil.
func (v *value) fits(old, n *schema.Node) bool {
	if n == nil || n.Types.IsAny() || v.form == null {
		return true
	}
	switch v.form {
	case scalar:
		primitive, isPrimitive := primitives[n.Types]
		if !isPrimitive {
			return false
		}
		_, err := convert.Convert(v.literal, primitive)
		return err == nil
	case list:
		return n.Types == schema.Array && allFit(v.items, old.Child(schema.AnyElem), n.Elem)
	case object:
		for key, members := range v.members {
			if !allFit(members, memberType(old, key), memberType(n, key)) {
				return false
			}
		}
		return n.Types == schema.Object
	}
	return converts(old, n)
}

func memberType(n *schema.Node, key string) *schema.Node {
	if field := n.Child(schema.Field(key)); field != nil {
		return field
	}
	return n.Child(schema.AnyValue)
}

func allFit(values []*value, old, n *schema.Node) bool {
	for _, v := range values {
		if !v.fits(old, n) {
			return false
		}
	}
	return true
}

// converts reports whether some value of one type converts to another.
func converts(from, to *schema.Node) bool {
	if from == nil || to == nil || from.Types.IsAny() || to.Types.IsAny() {
		return true
	}
	a, fromPrimitive := primitives[from.Types]
	b, toPrimitive := primitives[to.Types]
	if fromPrimitive && toPrimitive {
		return a == b || convert.GetConversionUnsafe(a, b) != nil
	}
	return from.Types == to.Types && converts(from.Elem, to.Elem) && converts(from.Values, to.Values)
}
