package terraform

import (
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/schema"
)

// providerSchema is what a provider declares. It implements provider.Description.
type providerSchema struct {
	*tfjson.ProviderSchema
	// mustBeAsked is set unless the provider says that it works without being asked for its schema.
	// Some only set themselves up then.
	mustBeAsked bool
	// encoded is the provider's answer, which a relay gives to the engine.
	encoded [][]byte
}

// NameOf tells a provider's type, such as aws, by the prefix of its resources.
func NameOf(declared *tfjson.ProviderSchema) string {
	for _, schemas := range []map[string]*tfjson.Schema{declared.ResourceSchemas, declared.DataSourceSchemas} {
		if len(schemas) > 0 {
			prefix, _, _ := strings.Cut(slices.Min(slices.Collect(maps.Keys(schemas))), "_")
			return prefix
		}
	}
	return "provider"
}

func (s *providerSchema) Name() string { return NameOf(s.ProviderSchema) }

func (s *providerSchema) Config() provider.Attributes { return attributesOf(s.ConfigSchema.Block) }

func (s *providerSchema) Types() []schema.ID {
	var types []schema.ID
	for _, name := range slices.Sorted(maps.Keys(s.ResourceSchemas)) {
		types = append(types, schema.ResourceSort.Of(name))
	}
	for _, name := range slices.Sorted(maps.Keys(s.DataSourceSchemas)) {
		types = append(types, schema.DataSort.Of(name))
	}
	return types
}

func (s *providerSchema) Type(id schema.ID) *provider.Type {
	declared := s.of(id)
	if declared == nil {
		return nil
	}
	return &provider.Type{
		Version:       int64(declared.Version),
		Attributes:    attributesOf(declared.Block),
		NeedsArgument: needsArgument(declared.Block),
	}
}

// of returns nil if the provider has no such type.
func (s *providerSchema) of(id schema.ID) *tfjson.Schema {
	if id.Sort == schema.DataSort {
		return s.DataSourceSchemas[id.Subject]
	}
	return s.ResourceSchemas[id.Subject]
}

func needsArgument(block *tfjson.SchemaBlock) bool {
	for _, attribute := range block.Attributes {
		if attribute.Required {
			return true
		}
	}
	for _, nested := range block.NestedBlocks {
		if nested.MinItems > 0 {
			return true
		}
	}
	return false
}

func attributesOf(block *tfjson.SchemaBlock) provider.Attributes {
	attributes := provider.Attributes{}
	for name, declared := range block.Attributes {
		var attribute provider.Attribute
		if declared.AttributeNestedType == nil {
			attribute = attributeOfType(declared.AttributeType)
		} else {
			attribute = nestedAttribute(declared.AttributeNestedType.NestingMode, blockOf(declared))
		}
		attribute.Sensitive = declared.Sensitive || declared.WriteOnly
		attribute.Computed = declared.Computed
		attribute.IsText = declared.AttributeType == cty.String
		attributes[name] = attribute
	}
	for name, nested := range block.NestedBlocks {
		attributes[name] = nestedAttribute(nested.NestingMode, nested.Block)
	}
	return attributes
}

func nestedAttribute(mode tfjson.SchemaNestingMode, block *tfjson.SchemaBlock) provider.Attribute {
	return provider.Attribute{FreeForm: mode == tfjson.SchemaNestingModeMap, Nested: attributesOf(block)}
}

func attributeOfType(t cty.Type) provider.Attribute {
	switch {
	case t == cty.NilType:
		return provider.Attribute{}
	case t.IsMapType() || t == cty.DynamicPseudoType:
		return provider.Attribute{FreeForm: true}
	case t.IsCollectionType():
		return attributeOfType(t.ElementType())
	case !t.IsObjectType():
		return provider.Attribute{}
	}
	nested := provider.Attributes{}
	for name, member := range t.AttributeTypes() {
		nested[name] = attributeOfType(member)
	}
	return provider.Attribute{Nested: nested}
}

// words returns the names of the provider's types and attributes.
func (s *providerSchema) words() []string {
	names := map[string]bool{}
	addNames(names, s.ConfigSchema.Block)
	for _, schemas := range []map[string]*tfjson.Schema{s.ResourceSchemas, s.DataSourceSchemas} {
		for name, declared := range schemas {
			names[name] = true
			addNames(names, declared.Block)
		}
	}
	return slices.Collect(maps.Keys(names))
}

func addNames(names map[string]bool, block *tfjson.SchemaBlock) {
	for name, attribute := range block.Attributes {
		names[name] = true
		if attribute.AttributeNestedType != nil {
			addNames(names, blockOf(attribute))
		}
	}
	for name, nested := range block.NestedBlocks {
		names[name] = true
		addNames(names, nested.Block)
	}
}
