package tfconfig

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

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

func positionOf(r hcl.Range) position { return position{file: r.Filename, line: r.Start.Line} }

// value is a block or an expression, in either syntax.
type value struct {
	position
	form     form
	spelling spelling
	// members has several values for a key if it has several blocks, or if it is one of several by a condition.
	members map[string][]*value
	items   []*value
	literal cty.Value
	// open means that there may be more of it than is written, as of a dynamic block, a loop's list, or an object
	// with a computed key.
	open bool
	// repeats is set for a further block that a dynamic one makes, which has nothing of its own to look at.
	repeats bool
	// labelled is set for a block with a label.
	labelled bool
	// expressions are those of its own arguments, or the one that it is.
	expressions []expression
}

// computedKey is the key among members of those whose own key is an expression.
const computedKey = ""

// expression is pinned to a line if it is inside a JSON string, since it then knows only its place in the string.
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

func (v *value) isText() bool {
	return v.form == scalar && v.literal.Type() == cty.String && v.literal.IsKnown()
}

// text returns a member that is a literal string, or "".
func (v *value) text(name string) string {
	for _, m := range v.members[name] {
		if m.isText() {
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

// addDynamic adds the content of a dynamic block, once for each item that is written out for it.
func (v *value) addDynamic(name string, dynamic *value) {
	loops := dynamic.members["for_each"]
	for _, loop := range loops {
		v.expressions = append(v.expressions, loop.allExpressions()...)
	}
	for _, content := range dynamic.members["content"] {
		content.position = dynamic.position
		content.labelled = dynamic.members["labels"] != nil
		isWrittenOut := len(loops) == 1 && loops[0].form == list && !loops[0].open && len(loops[0].items) > 0
		content.open = !isWrittenOut
		v.members[name] = append(v.members[name], content)
		for i := 1; !content.open && i < len(loops[0].items); i++ {
			further := &value{position: dynamic.position, spelling: content.spelling, repeats: true}
			v.members[name] = append(v.members[name], further)
		}
	}
}

func (v *value) setLiteral(literal cty.Value) {
	v.form = scalar
	v.literal = literal
	if literal.IsNull() {
		v.form = null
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

// elements are the items of a list. A block is its own only element, since the schema has a list of such blocks.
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
	step := path[0]
	switch {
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
