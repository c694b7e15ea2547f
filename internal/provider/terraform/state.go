package terraform

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/drift/drift/internal/provider"
)

// neutralValue converts a value of a state. declared is its type in the schema.
func neutralValue(v cty.Value, declared cty.Type) any {
	switch t := v.Type(); {
	case !v.IsKnown():
		return provider.Unknown{}
	case v.IsNull():
		return nil
	case t == cty.String:
		return v.AsString()
	case t == cty.Number:
		return provider.Number(v.AsBigFloat().Text('f', -1))
	case t == cty.Bool:
		return v.True()
	case declared.IsObjectType():
		object := provider.Object{}
		for name, attribute := range v.AsValueMap() {
			object[name] = neutralValue(attribute, declared.AttributeType(name))
		}
		return object
	case t.IsMapType() || t.IsObjectType():
		entries := provider.Map{}
		for key, entry := range v.AsValueMap() {
			entries[key] = neutralValue(entry, elementType(declared))
		}
		return entries
	}
	elements := []any{}
	for _, element := range v.AsValueSlice() {
		elements = append(elements, neutralValue(element, elementType(declared)))
	}
	return elements
}

// elementType is dynamic where the schema does not say.
func elementType(t cty.Type) cty.Type {
	if t.IsCollectionType() {
		return t.ElementType()
	}
	return cty.DynamicPseudoType
}
