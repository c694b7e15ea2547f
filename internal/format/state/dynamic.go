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
		options := append(slices.Clip(stream.Lenient), json.Deterministic(true))
		value, _ = json.Marshal(members, options...) // just decoded from JSON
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
		mayHoldOne := bytes.Contains(value, []byte(`"value"`)) && bytes.Contains(value, []byte(`"type"`))
		if len(path) > deepest || !mayHoldOne {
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

// The names of types in a wrapper. A compound one is written as a list, such as ["list", "string"].
var (
	primitiveTypes = []string{"string", "number", "bool", "dynamic"}
	compoundTypes  = []string{"object", "tuple", "list", "set", "map"}
)

// dynamicValue returns what a wrapper holds, or nil.
//
// A provider's own block can look like one: {"type": "string", "value": "x"}. Terraform sorts the keys of a block,
// but writes a wrapper's value first, and that tells them apart.
func dynamicValue(value jsontext.Value) jsontext.Value {
	var wrapper dynamic
	if value.Kind() != '{' || stream.Unmarshal(value, &wrapper, json.RejectUnknownMembers(true)) != nil {
		return nil
	}
	valueFirst := bytes.HasPrefix(bytes.TrimLeft(value, "{ \t\r\n"), []byte(`"value"`))
	if valueFirst && isOneOf(wrapper.Type, primitiveTypes) {
		return wrapper.Value
	}
	var compound []jsontext.Value
	if json.Unmarshal(wrapper.Type, &compound) != nil || len(compound) < 2 || !isOneOf(compound[0], compoundTypes) {
		return nil
	}
	couldBeListOfStrings := compound[1].Kind() == '"'
	if couldBeListOfStrings && !valueFirst {
		return nil
	}
	return wrapper.Value
}

func isOneOf(value jsontext.Value, names []string) bool {
	var name string
	return json.Unmarshal(value, &name) == nil && slices.Contains(names, name)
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
			nestedType := attribute.AttributeNestedType
			return wrapNested(member, nestedType.NestingMode, &tfjson.SchemaBlock{Attributes: nestedType.Attributes})
		}
		return wrapValue(member, attribute.AttributeType)
	})
}

func wrapNested(value jsontext.Value, mode tfjson.SchemaNestingMode, block *tfjson.SchemaBlock) jsontext.Value {
	if mode == tfjson.SchemaNestingModeSingle || mode == tfjson.SchemaNestingModeGroup {
		return wrapBlock(value, block)
	}
	return mapChildren(value, func(_ schema.Step, object jsontext.Value) jsontext.Value {
		return wrapBlock(object, block)
	})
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
		spelled, _ := implied.MarshalJSON()                              // only a capsule fails
		wrapped, _ := json.Marshal(dynamic{Value: value, Type: spelled}) // both are JSON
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
