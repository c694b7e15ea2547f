package terraform

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/edit"
)

// typeOf returns the type that a block has on the wire.
func typeOf(block *tfjson.SchemaBlock) cty.Type {
	types := map[string]cty.Type{}
	for name, attribute := range block.Attributes {
		types[name] = attribute.AttributeType
		if attribute.AttributeNestedType != nil {
			types[name] = nest(attribute.AttributeNestedType.NestingMode, typeOf(blockOf(attribute)))
		}
	}
	for name, nested := range block.NestedBlocks {
		types[name] = nest(nested.NestingMode, typeOf(nested.Block))
	}
	return cty.Object(types)
}

func blockOf(nested *tfjson.SchemaAttribute) *tfjson.SchemaBlock {
	return &tfjson.SchemaBlock{Attributes: nested.AttributeNestedType.Attributes}
}

func nest(mode tfjson.SchemaNestingMode, object cty.Type) cty.Type {
	switch mode {
	case tfjson.SchemaNestingModeList:
		return cty.List(object)
	case tfjson.SchemaNestingModeSet:
		return cty.Set(object)
	case tfjson.SchemaNestingModeMap:
		return cty.Map(object)
	default:
		return object
	}
}

// decodeConfig returns a block's arguments as Terraform would send them: every
// attribute is there, null if unset, and a list of blocks is empty if there are none.
func decodeConfig(text []byte, block *tfjson.SchemaBlock) (cty.Value, error) {
	written := &edit.Value{Type: schema.Object}
	if len(text) > 0 {
		body := edit.Parse(text)
		if body == nil || body.XML {
			return cty.NilVal, errors.New("it takes keys with values, such as `key: value` on indented lines")
		}
		written = body.Root
	}
	return blockValue(written, block, "")
}

// blockValue's errors name a place and a type, and never a value.
func blockValue(written *edit.Value, block *tfjson.SchemaBlock, at string) (cty.Value, error) {
	if written.Type != schema.Object {
		return cty.NilVal, fmt.Errorf("%s takes keys with values", cmp.Or(strings.TrimSuffix(at, "."), "it"))
	}
	types := typeOf(block).AttributeTypes()
	values := map[string]cty.Value{}
	for _, member := range written.Children {
		want, known := types[member.Key]
		// A recorded configuration has every argument of its own release, and most are unset.
		isUnset := member.Type == schema.Null || member.Type == schema.Array && len(member.Children) == 0
		if !known && isUnset {
			continue
		}
		if !known {
			advice := config.Suggest(member.Key, slices.Sorted(maps.Keys(types)), "check the provider's documentation")
			return cty.NilVal, fmt.Errorf("there is no argument %q; %s", at+member.Key, advice)
		}
		var err error
		values[member.Key], err = memberValue(member, block, want, at+member.Key)
		if err != nil {
			return cty.NilVal, err
		}
	}
	for name, want := range types {
		if given, set := values[name]; !set || given.IsNull() {
			values[name] = unset(block.NestedBlocks[name], want)
		}
	}
	return cty.ObjectVal(values), nil
}

func unset(nested *tfjson.SchemaBlockType, want cty.Type) cty.Value {
	switch {
	case nested == nil || nested.NestingMode == tfjson.SchemaNestingModeSingle:
		return cty.NullVal(want)
	case want.IsListType():
		return cty.ListValEmpty(want.ElementType())
	case want.IsSetType():
		return cty.SetValEmpty(want.ElementType())
	case want.IsMapType():
		return cty.MapValEmpty(want.ElementType())
	}
	group, _ := blockValue(&edit.Value{Type: schema.Object}, nested.Block, "") // nothing is written that could be wrong
	return group
}

func memberValue(written *edit.Value, block *tfjson.SchemaBlock, want cty.Type, at string) (cty.Value, error) {
	var value cty.Value
	var err error
	attribute := block.Attributes[written.Key]
	switch {
	case written.Type == schema.Null:
		return cty.NullVal(want), nil
	case attribute == nil:
		value, err = nestedValue(written, block.NestedBlocks[written.Key].Block, want, at)
	case attribute.AttributeNestedType != nil:
		value, err = nestedValue(written, blockOf(attribute), want, at)
	default:
		value = literal(written)
	}
	if err != nil {
		return cty.NilVal, err
	}
	value, err = convert.Convert(value, want)
	if err != nil {
		return cty.NilVal, fmt.Errorf("%s takes a %s", at, want.FriendlyName())
	}
	return value, nil
}

// nestedValue also takes a single block, written without its list.
func nestedValue(written *edit.Value, block *tfjson.SchemaBlock, want cty.Type, at string) (cty.Value, error) {
	if want.IsObjectType() {
		return blockValue(written, block, at+".")
	}
	items := written.Children
	if written.Type != schema.Array && !want.IsMapType() {
		items = []*edit.Value{written}
	}
	var list []cty.Value
	byKey := map[string]cty.Value{}
	for _, item := range items {
		value, err := blockValue(item, block, at+".")
		if err != nil {
			return cty.NilVal, err
		}
		list = append(list, value)
		byKey[item.Key] = value
	}
	if want.IsMapType() {
		return cty.ObjectVal(byKey), nil
	}
	return cty.TupleVal(list), nil
}

func literal(written *edit.Value) cty.Value {
	var list []cty.Value
	byKey := map[string]cty.Value{}
	for _, child := range written.Children {
		byKey[child.Key] = literal(child)
		list = append(list, byKey[child.Key])
	}
	switch written.Type {
	case schema.Object:
		return cty.ObjectVal(byKey)
	case schema.Array:
		return cty.TupleVal(list)
	case schema.String:
		return cty.StringVal(written.Text)
	case schema.Bool:
		return cty.BoolVal(written.Text == "true")
	case schema.Null:
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return cty.MustParseNumberVal(written.Text)
}
