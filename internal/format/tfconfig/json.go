package tfconfig

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

func jsonValue(expr hcl.Expression, at position) *value {
	v := &value{position: at, spelling: asJSON}
	if pairs, diagnostics := hcl.ExprMap(expr); !diagnostics.HasErrors() {
		v.form = object
		v.members = map[string][]*value{}
		for _, pair := range pairs {
			key, _ := pair.Key.Value(nil) // a key of JSON is a string
			v.addJSON(key.AsString(), jsonValue(pair.Value, positionOf(pair.Key.Range())))
		}
		return v
	}
	if items, diagnostics := hcl.ExprList(expr); !diagnostics.HasErrors() {
		v.form = list
		for _, item := range items {
			v.items = append(v.items, jsonValue(item, positionOf(item.Range())))
		}
		return v
	}
	literal, _ := expr.Value(nil) // without a context, a string is taken as it is
	v.setLiteral(literal)
	if literal.Type() == cty.String {
		v.setTemplate(literal.AsString(), positionOf(expr.Range()))
	}
	return v
}

// setTemplate reads a JSON string as Terraform does, for which "${var.name}" is an expression.
func (v *value) setTemplate(text string, at position) {
	template, diagnostics := hclsyntax.ParseTemplate([]byte(text), at.file, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return
	}
	possible := nativeValues(template, at)
	if len(possible) == 1 && possible[0].form == scalar {
		v.literal = possible[0].literal
	} else {
		v.form = unknown
	}
	v.expressions = []expression{{Expression: template, pinned: &at}}
}

func (v *value) addJSON(name string, member *value) {
	switch {
	case name == "//": // a comment
	case name == "dynamic" && member.form == object:
		for label, blocks := range member.members {
			for _, b := range blocks {
				for _, dynamic := range b.elements() {
					v.addDynamic(label, dynamic)
				}
			}
		}
	default:
		v.members[name] = append(v.members[name], member)
	}
}
