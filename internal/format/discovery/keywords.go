package discovery

import (
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema/naming"
)

var keywords = &document.Keywords{
	Names: naming.NewWordList(`schemas properties resources methods parameters scopes`),
	Compared: naming.NewWordList(`name version servicePath basePath schemas resources methods id httpMethod path flatPath
		parameters location request response $ref type properties additionalProperties items enum readOnly
		deprecated required repeated`),
	Prose: naming.NewWordList(`description enumDescriptions title revision etag documentationLink icons`),
	Types: naming.NewWordList(`object array string integer number boolean any`),
}
