package terraform

import (
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/drift/drift/internal/secret"
)

// Vocabulary returns the words of the running provider: those of its executable, and of the schema that it gave.
func (p *Provider) Vocabulary(declared *tfjson.ProviderSchema) *secret.Vocabulary {
	names := map[string]bool{}
	addNames(names, declared.ConfigSchema.Block)
	for _, schemas := range []map[string]*tfjson.Schema{declared.ResourceSchemas, declared.DataSourceSchemas} {
		for name, schema := range schemas {
			names[name] = true
			addNames(names, schema.Block)
		}
	}
	return secret.NewVocabulary(p.executable(), handshake.MagicCookieKey, slices.Collect(maps.Keys(names)))
}

// VocabularyOf returns the words of a binary that did not get as far as its schema.
func VocabularyOf(binary string) *secret.Vocabulary {
	return secret.NewVocabulary(binary, handshake.MagicCookieKey, nil)
}

func addNames(names map[string]bool, block *tfjson.SchemaBlock) {
	for name, attribute := range block.Attributes {
		names[name] = true
		if nested := attribute.AttributeNestedType; nested != nil {
			addNames(names, &tfjson.SchemaBlock{Attributes: nested.Attributes})
		}
	}
	for name, nested := range block.NestedBlocks {
		names[name] = true
		addNames(names, nested.Block)
	}
}
