package tfconfig

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

func nativeBody(body *hclsyntax.Body, header hcl.Range) *value {
	v := &value{position: positionOf(header), form: object, spelling: asBlock, members: map[string][]*value{}}
	for name, attribute := range body.Attributes {
		v.members[name] = nativeValues(attribute.Expr, positionOf(attribute.NameRange))
		v.members[name][0].expressions = []expression{{Expression: attribute.Expr}}
	}
	for _, b := range body.Blocks {
		inner := nativeBody(b.Body, b.DefRange())
		if b.Type == "dynamic" && len(b.Labels) == 1 {
			v.addDynamic(b.Labels[0], inner)
		} else {
			inner.labelled = len(b.Labels) > 0
			v.members[b.Type] = append(v.members[b.Type], inner)
		}
	}
	return v
}

// nativeValues returns at least one value: all that the expression may be.
func nativeValues(expr hclsyntax.Expression, at position) []*value {
	v := &value{position: at}
	switch e := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return nativeValues(e.Expression, at)
	case *hclsyntax.TemplateWrapExpr:
		return nativeValues(e.Wrapped, at)
	case *hclsyntax.ConditionalExpr:
		return append(nativeValues(e.TrueResult, at), nativeValues(e.FalseResult, at)...)
	case *hclsyntax.LiteralValueExpr:
		v.setLiteral(e.Val)
	case *hclsyntax.TemplateExpr:
		v.setLiteral(cty.UnknownVal(cty.String))
		if len(e.Parts) == 0 || e.IsStringLiteral() {
			v.literal, _ = e.Value(nil) // a literal has no error
		}
	case *hclsyntax.TupleConsExpr:
		v.form = list
		for _, item := range e.Exprs {
			v.items = append(v.items, nativeValues(item, positionOf(item.Range()))...)
		}
		v.open = len(v.items) > len(e.Exprs)
	case *hclsyntax.ForExpr:
		if e.KeyExpr == nil {
			v.form = list
			v.open = true
			v.items = nativeValues(e.ValExpr, positionOf(e.ValExpr.Range()))
		} else {
			v.form = object
			v.open = true
			v.members = map[string][]*value{computedKey: nativeValues(e.ValExpr, positionOf(e.ValExpr.Range()))}
		}
	case *hclsyntax.ObjectConsExpr:
		v.form = object
		v.members = map[string][]*value{}
		for _, item := range e.Items {
			key := keyOf(item.KeyExpr)
			v.open = v.open || key == computedKey
			v.members[key] = append(v.members[key], nativeValues(item.ValueExpr, positionOf(item.KeyExpr.Range()))...)
		}
	}
	return []*value{v}
}

// keyOf returns the name that a key is written as, or computedKey.
func keyOf(key hclsyntax.Expression) string {
	wrapper, ok := key.(*hclsyntax.ObjectConsKeyExpr)
	if !ok || wrapper.ForceNonLiteral {
		return computedKey
	}
	if template, quoted := wrapper.Wrapped.(*hclsyntax.TemplateExpr); quoted && template.IsStringLiteral() {
		text, _ := template.Value(nil) // a literal has no error
		return text.AsString()
	}
	return hcl.ExprAsKeyword(wrapper.Wrapped)
}
