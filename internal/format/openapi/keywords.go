package openapi

import (
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/jsonschema"
	"github.com/drift/drift/internal/schema/naming"
)

var keywords = &document.Keywords{
	Names: naming.NewWordList(jsonschema.NameKeywords + ` paths x-ms-paths additionalOperations responses content schemas
		pathItems parameters requestBodies headers callbacks webhooks links securitySchemes mapping variables`),
	Compared: naming.NewWordList(jsonschema.ShapeKeywords + ` openapi swagger basePath servers url components schemas
		pathItems paths x-ms-paths get put post delete options head patch trace query additionalOperations
		responses content schema itemSchema discriminator mapping`),
	Prose: naming.NewWordList(jsonschema.ProseKeywords + ` info summary externalDocs tags`),
	Types: naming.NewWordList(jsonschema.TypeNames),
}
