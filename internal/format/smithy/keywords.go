package smithy

import (
	"strings"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema/naming"
)

var keywords = &document.Keywords{
	Names: naming.NewWordList(`shapes members identifiers properties`),
	Compared: naming.NewWordList(`smithy shapes type target traits mixins members member key value input output operations
		collectionOperations resources create put read update delete list method uri ` + strings.Join([]string{
		required, clientOptional, sparse, mixin, enumValue, timestampFormat, jsonName, xmlName, xmlFlattened,
		xmlAttribute, httpBinding, httpPayload, httpQuery,
	}, " ")),
	Prose: naming.NewWordList(`documentation smithy.api#documentation smithy.api#externalDocumentation smithy.api#examples
		smithy.api#title smithy.api#since smithy.api#suppress smithy.rules#endpointTests smithy.test#smokeTests`),
	Types: naming.NewWordList(`service resource operation apply structure union list map enum string boolean timestamp
		integer long double`),
}
