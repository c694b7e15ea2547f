package tfconfig

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/drift/drift/internal/schema"
)

// form is what can be told of a value without evaluating it.
type form uint8

const (
	unknown form = iota
	null
	scalar
	list
	object
)

// spelling is how a value is written. JSON spells blocks and attributes alike.
type spelling uint8

const (
	asAttribute spelling = iota
	asBlock
	asJSON
)

// position is a line of a file.
type position struct {
	file string
	line int
}

func positionOf(r hcl.Range) position { return position{r.Filename, r.Start.Line} }

// value is a block or an expression, in either syntax.
type value struct {
	position
	form     form
	spelling spelling
	// members has several values for a key if it has several blocks, or if it is one of several by a condition.
	members map[string][]*value
	items   []*value
	literal cty.Value
	// open means that there may be more of it than is written: a dynamic block, a loop's list, or an object with a computed key.
	open     bool
	labelled bool
	// expressions are those of its own arguments, or the one that it is.
	expressions []expression
}

// expression has a position of its own, since one in a JSON string knows only its place in that.
type expression struct {
	hclsyntax.Expression
	pinned *position
}

func (v *value) member(name string) (found []*value) {
	for _, item := range v.items {
		found = append(found, item.member(name)...) // JSON may put even a single block in a list
	}
	return append(found, v.members[name]...)
}

// text returns a member that is a literal string, or "".
func (v *value) text(name string) string {
	for _, m := range v.members[name] {
		if m.form == scalar && m.literal.Type() == cty.String && m.literal.IsKnown() {
			return m.literal.AsString()
		}
	}
	return ""
}

func bodyOf(body hcl.Body, header hcl.Range) (*value, hcl.Diagnostics) {
	if native, ok := body.(*hclsyntax.Body); ok {
		return nativeBody(native, header), nil
	}
	v := &value{position: positionOf(header), form: object, spelling: asJSON, members: map[string][]*value{}}
	attributes, diagnostics := body.JustAttributes()
	for name, attribute := range attributes {
		v.addJSON(name, jsonValue(attribute.Expr, positionOf(attribute.NameRange)))
	}
	return v, diagnostics
}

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

// addDynamic adds the content of a dynamic block, once for each item that is written out for it.
func (v *value) addDynamic(name string, dynamic *value) {
	loops := dynamic.members["for_each"]
	for _, loop := range loops {
		v.expressions = append(v.expressions, loop.allExpressions()...)
	}
	for _, content := range dynamic.members["content"] {
		content.position = dynamic.position
		content.labelled = dynamic.members["labels"] != nil
		content.open = len(loops) != 1 || loops[0].form != list || loops[0].open || len(loops[0].items) == 0
		v.members[name] = append(v.members[name], content)
		for i := 1; !content.open && i < len(loops[0].items); i++ {
			v.members[name] = append(v.members[name], &value{position: dynamic.position, spelling: content.spelling})
		}
	}
}

func (v *value) allExpressions() []expression {
	all := slices.Clip(v.expressions)
	for _, item := range v.items {
		all = append(all, item.allExpressions()...)
	}
	for _, values := range v.members {
		for _, member := range values {
			all = append(all, member.allExpressions()...)
		}
	}
	return all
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
			v.members = map[string][]*value{"": nativeValues(e.ValExpr, positionOf(e.ValExpr.Range()))}
		}
	case *hclsyntax.ObjectConsExpr:
		v.form = object
		v.members = map[string][]*value{}
		for _, item := range e.Items {
			key := keyOf(item.KeyExpr)
			v.open = v.open || key == ""
			v.members[key] = append(v.members[key], nativeValues(item.ValueExpr, positionOf(item.KeyExpr.Range()))...)
		}
	}
	return []*value{v}
}

// keyOf is empty for a key that is computed.
func keyOf(key hclsyntax.Expression) string {
	wrapper, ok := key.(*hclsyntax.ObjectConsKeyExpr)
	if !ok || wrapper.ForceNonLiteral {
		return ""
	}
	if template, quoted := wrapper.Wrapped.(*hclsyntax.TemplateExpr); quoted && template.IsStringLiteral() {
		text, _ := template.Value(nil) // a literal has no error
		return text.AsString()
	}
	return hcl.ExprAsKeyword(wrapper.Wrapped)
}

func (v *value) setLiteral(literal cty.Value) {
	v.form = scalar
	v.literal = literal
	if literal.IsNull() {
		v.form = null
	}
}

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
	if literal.Type() != cty.String {
		return v
	}
	if template, diagnostics := hclsyntax.ParseTemplate([]byte(literal.AsString()), at.file, hcl.InitialPos); !diagnostics.HasErrors() {
		if possible := nativeValues(template, at); len(possible) == 1 && possible[0].form == scalar {
			v.literal = possible[0].literal
		} else {
			v.form = unknown
		}
		v.expressions = []expression{{template, new(positionOf(expr.Range()))}}
	}
	return v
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

// elements are the items of a list. A block is itself an element of the list that its like make up.
func (v *value) elements() []*value {
	if v.form == object {
		return []*value{v}
	}
	return v.items
}

// at returns the values that are written at a path.
func (v *value) at(path schema.Path) (found []*value) {
	if len(path) == 0 {
		return []*value{v}
	}
	var below []*value
	switch step := path[0]; {
	case step.Kind == schema.FieldStep:
		below = v.member(step.Key)
	case step == schema.AnyElem || v.spelling == asBlock:
		below = v.elements()
	default:
		for _, members := range v.members {
			below = append(below, members...)
		}
	}
	for _, child := range below {
		found = append(found, child.at(path[1:])...)
	}
	return found
}

var primitives = map[schema.Types]cty.Type{schema.String: cty.String, schema.Number: cty.Number, schema.Bool: cty.Bool}

// fits reports whether Terraform may be able to convert v to a type. What is not written out is taken to have the old type, which may be nil.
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
