package terraform

import (
	"math"
	"strconv"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/drift/drift/internal/schema"
)

func newObject() *schema.Node {
	n := &schema.Node{}
	n.Types = schema.Object
	n.Nesting = "single"
	return n
}

func (c *converter) schema(s *tfjson.Schema) (*schema.Node, uint64) {
	return c.block(s.Block), s.Version
}

func (c *converter) action(a *tfjson.ActionSchema) (*schema.Node, uint64) { return c.block(a.Block), 0 }

func (c *converter) block(block *tfjson.SchemaBlock) *schema.Node {
	if block == nil {
		return newObject()
	}
	n := c.attributes(block.Attributes)
	n.Deprecated = block.Deprecated
	for name, nested := range block.NestedBlocks {
		if nested == nil {
			c.fail("the block " + name + " is null")
			continue
		}
		field := c.nest(c.block(nested.Block), nested.NestingMode, nested.MinItems, nested.MaxItems)
		field.Syntax = schema.Block
		field.Optional = nested.MinItems == 0
		n.SetChild(schema.Field(name), field)
	}
	return n
}

func (c *converter) attributes(attributes map[string]*tfjson.SchemaAttribute) *schema.Node {
	n := newObject()
	for name, a := range attributes {
		if a == nil {
			c.fail("the attribute " + name + " is null")
			continue
		}
		var field *schema.Node
		if nested := a.AttributeNestedType; nested != nil {
			field = c.nest(c.attributes(nested.Attributes), nested.NestingMode, nested.MinItems, nested.MaxItems)
			field.Syntax = schema.NestedType
		} else {
			field = c.value(a.AttributeType)
		}
		field.Optional = !a.Required
		field.ReadOnly = !a.Required && !a.Optional
		field.Computed = a.Computed
		field.Sensitive = a.Sensitive
		field.WriteOnly = a.WriteOnly
		field.Deprecated = a.Deprecated
		n.SetChild(schema.Field(name), field)
	}
	return n
}

func (c *converter) nest(item *schema.Node, mode tfjson.SchemaNestingMode, least, most uint64) *schema.Node {
	switch mode {
	case tfjson.SchemaNestingModeSingle, tfjson.SchemaNestingModeGroup:
		return item
	case tfjson.SchemaNestingModeList, tfjson.SchemaNestingModeSet, tfjson.SchemaNestingModeMap:
	default:
		c.fail("it has the unknown nesting mode " + strconv.Quote(string(mode)))
	}
	n := collection(schema.Nesting(mode), item)
	n.MinItems = int32(min(least, math.MaxInt32))
	n.MaxItems = int32(min(most, math.MaxInt32))
	n.Deprecated = item.Deprecated
	item.Deprecated = false
	return n
}

func collection(nesting schema.Nesting, item *schema.Node) *schema.Node {
	n := &schema.Node{}
	n.Nesting = nesting
	if nesting == "map" {
		n.Types = schema.Object
		n.Values = item
	} else {
		n.Types = schema.Array
		n.Elem = item
	}
	return n
}

var primitives = map[string]schema.Types{
	"string": schema.String, "number": schema.Number, "bool": schema.Bool, "dynamic": schema.Any,
}

func (c *converter) value(t cty.Type) *schema.Node {
	n := &schema.Node{}
	switch {
	case t == cty.NilType:
		c.fail("a value has no type")
	case t.IsListType():
		n = collection("list", c.value(t.ElementType()))
	case t.IsSetType():
		n = collection("set", c.value(t.ElementType()))
	case t.IsMapType():
		n = collection("map", c.value(t.ElementType()))
	case t.IsObjectType():
		n = newObject()
		for name, member := range t.AttributeTypes() {
			field := c.value(member)
			field.Syntax = schema.Member
			field.Optional = true
			n.SetChild(schema.Field(name), field)
		}
	case t.IsTupleType():
		n = collection("tuple", nil)
		for i, member := range t.TupleElementTypes() {
			n.SetChild(schema.Field(strconv.Itoa(i)), c.value(member))
		}
	default:
		n.Types = primitives[t.FriendlyName()]
	}
	return n
}

func (c *converter) identity(identity *tfjson.IdentitySchema) (*schema.Node, uint64) {
	attributes := map[string]*tfjson.SchemaAttribute{}
	for name, a := range identity.Attributes {
		attributes[name] = nil
		if a != nil {
			attributes[name] = &tfjson.SchemaAttribute{
				AttributeType: a.IdentityType,
				Required:      a.RequiredForImport,
				Optional:      !a.RequiredForImport,
			}
		}
	}
	return c.attributes(attributes), identity.Version
}

// function names parameters by position, since callers never write their names.
func (c *converter) function(f *tfjson.FunctionSignature) (*schema.Node, uint64) {
	n := newObject()
	n.Deprecated = f.DeprecationMessage != ""
	parameter := func(name string, p *tfjson.FunctionParameter) {
		if p == nil {
			return
		}
		field := c.value(p.Type)
		field.Optional = p == f.VariadicParameter
		if p.IsNullable {
			field.Types |= schema.Null
		}
		n.SetChild(schema.Field(name), field)
	}
	for i, p := range f.Parameters {
		parameter("parameter_"+strconv.Itoa(i+1), p)
	}
	parameter("variadic_parameter", f.VariadicParameter)
	result := c.value(f.ReturnType)
	result.Output = true
	n.SetChild(schema.Field("return"), result)
	return n, 0
}
