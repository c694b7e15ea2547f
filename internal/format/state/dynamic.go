package state

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/stream"
)

// dynamic is how raw state holds a value whose type the schema leaves open.
// `show -json` prints only the value.
type dynamic struct {
	Value jsontext.Value `json:"value"`
	Type  jsontext.Value `json:"type"`
}

// mapChildren replaces each member of an object, or element of an array.
func mapChildren(value jsontext.Value, change func(schema.Step, jsontext.Value) jsontext.Value) jsontext.Value {
	var members map[string]jsontext.Value
	var elements []jsontext.Value
	switch {
	case value.Kind() == '{' && stream.Unmarshal(value, &members) == nil:
		for key, member := range members {
			members[key] = change(schema.Field(key), member)
		}
		value, _ = json.Marshal(members, append(slices.Clip(stream.Lenient), json.Deterministic(true))...) // just decoded from JSON
	case value.Kind() == '[' && stream.Unmarshal(value, &elements) == nil:
		for i, element := range elements {
			elements[i] = change(schema.AnyElem, element)
		}
		value, _ = json.Marshal(elements, stream.Lenient...) // likewise
	}
	return value
}

// unwrap spells raw attributes as `show -json` would, and lists where that made a difference.
func unwrap(attributes jsontext.Value) (plain jsontext.Value, paths []schema.Path) {
	const deepest = 20 // no schema nests deeper, and each level is parsed anew
	var visit func(schema.Path, jsontext.Value) jsontext.Value
	visit = func(path schema.Path, value jsontext.Value) jsontext.Value {
		if len(path) > deepest || !bytes.Contains(value, []byte(`"value"`)) || !bytes.Contains(value, []byte(`"type"`)) {
			return value
		}
		if inner := dynamicValue(value); inner != nil && len(path) > 0 {
			paths = append(paths, path)
			return inner
		}
		return mapChildren(value, func(step schema.Step, child jsontext.Value) jsontext.Value {
			return visit(append(slices.Clip(path), step), child)
		})
	}
	plain = visit(nil, attributes)
	return plain, paths
}

// dynamicValue returns what a wrapper holds, or nil. A block may also have just a
// value and the type "string", but Terraform sorts its keys, and not a wrapper's.
func dynamicValue(value jsontext.Value) jsontext.Value {
	var wrapper dynamic
	if value.Kind() != '{' || stream.Unmarshal(value, &wrapper, json.RejectUnknownMembers(true)) != nil {
		return nil
	}
	valueFirst := bytes.HasPrefix(bytes.TrimLeft(value, "{ \t\r\n"), []byte(`"value"`))
	var name string
	var compound []jsontext.Value
	switch {
	case valueFirst && json.Unmarshal(wrapper.Type, &name) == nil && slices.Contains([]string{"string", "number", "bool", "dynamic"}, name):
	case json.Unmarshal(wrapper.Type, &compound) == nil && len(compound) >= 2 && json.Unmarshal(compound[0], &name) == nil &&
		slices.Contains([]string{"object", "tuple", "list", "set", "map"}, name) && (valueFirst || compound[1].Kind() != '"'):
	default:
		return nil
	}
	return wrapper.Value
}

// Stored returns the attributes as Terraform would send them to a provider with this schema.
func (i Instance) Stored(block *tfjson.SchemaBlock) jsontext.Value {
	if !i.shown || block == nil {
		return i.Attributes
	}
	return wrapBlock(i.Attributes, block)
}

func wrapBlock(object jsontext.Value, block *tfjson.SchemaBlock) jsontext.Value {
	return mapChildren(object, func(step schema.Step, member jsontext.Value) jsontext.Value {
		attribute := block.Attributes[step.Key]
		nested := block.NestedBlocks[step.Key]
		switch {
		case nested != nil && nested.Block != nil:
			return wrapNested(member, nested.NestingMode, nested.Block)
		case attribute == nil:
			return member
		case attribute.AttributeNestedType != nil:
			return wrapNested(member, attribute.AttributeNestedType.NestingMode, &tfjson.SchemaBlock{Attributes: attribute.AttributeNestedType.Attributes})
		}
		return wrapValue(member, attribute.AttributeType)
	})
}

func wrapNested(value jsontext.Value, mode tfjson.SchemaNestingMode, block *tfjson.SchemaBlock) jsontext.Value {
	if mode == tfjson.SchemaNestingModeSingle || mode == tfjson.SchemaNestingModeGroup {
		return wrapBlock(value, block)
	}
	return mapChildren(value, func(_ schema.Step, object jsontext.Value) jsontext.Value { return wrapBlock(object, block) })
}

func wrapValue(value jsontext.Value, declared cty.Type) jsontext.Value {
	if declared == cty.NilType || value.Kind() == 'n' || !declared.HasDynamicTypes() {
		return value
	}
	if declared == cty.DynamicPseudoType {
		implied, err := ctyjson.ImpliedType(value)
		if err != nil {
			return value
		}
		spelled, _ := implied.MarshalJSON()                 // only a capsule fails
		wrapped, _ := json.Marshal(dynamic{value, spelled}) // both are JSON
		return wrapped
	}
	return mapChildren(value, func(step schema.Step, child jsontext.Value) jsontext.Value {
		switch {
		case declared.IsCollectionType():
			return wrapValue(child, declared.ElementType())
		case declared.IsObjectType() && declared.HasAttribute(step.Key):
			return wrapValue(child, declared.AttributeType(step.Key))
		}
		return child
	})
}
