package cloudformation

import (
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/jsonschema"
	"github.com/drift/drift/internal/schema/naming"
)

var keywords = &document.Keywords{
	Names: naming.NewWordList(jsonschema.NameKeywords),
	Compared: naming.NewWordList(jsonschema.ShapeKeywords + ` typeName primaryIdentifier minItems maxItems
		readOnlyProperties writeOnlyProperties createOnlyProperties deprecatedProperties`),
	Prose: naming.NewWordList(jsonschema.ProseKeywords + ` sourceUrl documentationUrl`),
	Types: naming.NewWordList(jsonschema.TypeNames),
}
