package jsonschema_test

import (
	"strings"
	"testing"

	"github.com/drift/drift/internal/format/jsonschema"
	"github.com/drift/drift/internal/support/formattest"
)

// answer is an OpenAPI description whose one response has a schema. It may refer to the schemas Named and Cat.
func answer(body string) string {
	return `{"openapi":"3.1.0","paths":{"/vms":{"get":{"responses":{"200":{"content":{"application/json":{"schema":` + body + `}}}}}}},
"components":{"schemas":{
"Named":{"type":"object","required":["name"],"properties":{"name":{"type":"string"}},
"discriminator":{"propertyName":"name"}},
"Cat":{"allOf":[{"$ref":"#/components/schemas/Named"},{"properties":{"lives":{"type":"integer"}}}]}}}}`
}

const named = `{"$ref":"#/components/schemas/Named"}`

func TestChanges(t *testing.T) {
	formattest.Run(t, map[string]formattest.Case{
		"three ways to say nullable": {
			Document: answer(`{"properties":{"a":«{"type":"string","nullable":true}¦{"type":["string","null"]}»,"b":«{"type":"string","x-nullable":true}¦{"anyOf":[{"type":"string"},{"type":"null"}]}»}}`),
		},
		"nullable": {
			Document: answer(`{"properties":{"a":{"type":«"string"¦["string","null"]»}}}`),
			Want:     "became-null $.a",
		},
		"a reference is written out": {
			Document: answer(`«{"$ref":"#/components/schemas/Cat"}¦{"required":["name"],"properties":{"name":{"type":"string"},"lives":{"type":"integer"}}}»`),
		},
		"allOf requires what any part does": {
			Document: answer(`{"allOf":[{"properties":{"a":{}}},{"required":[«"a"¦»]}]}`),
			Want:     "became-optional $.a",
		},
		"oneOf requires what every part does": {
			Document: answer(`{"oneOf":[` + named + `,{"properties":{«"name":{"type":"string"}¦»},"required":["name"]}]}`),
			Want:     "became-optional $.name",
		},
		"oneOf joins enums": {
			Document: answer(`{"properties":{"a":{"oneOf":[{"const":"x"}«¦,{"const":"y"}»]}}}`),
			Want:     "enum-value-added $.a",
		},
		"a subtype has the field": {
			Document: strings.Replace(answer(named), `"integer"`, `"«integer¦string»"`, 1),
			Want:     "type-changed $.lives",
		},
		"the values of a map": {
			Document: answer(`{"additionalProperties":{"type":"«string¦boolean»"}}`),
			Want:     "type-changed $.*",
		},
		"a tuple": {
			Document: answer(`{"prefixItems":[{"type":"«string¦boolean»"}]}`),
			Want:     "type-changed $[*]",
		},
	})
}

func TestWhatIsRefused(t *testing.T) {
	formattest.Refused(t, map[string]string{
		answer(`{"$ref":"#/components/schemas/Lost"}`): "points to nothing",

		answer(`{"properties":[]}`): `the value at "/schema/properties"`,
	})
}

func TestResolveFile(t *testing.T) {
	for _, test := range []struct{ base, file, want string }{
		{"", "a.yaml", "a.yaml"},
		{"parts/a.yaml", "", "parts/a.yaml"},
		{"parts/a.yaml", "../b.yaml", "b.yaml"},
		{"https://a.test/v1/a.yaml", "b.yaml", "https://a.test/v1/b.yaml"},
		{"a.yaml", "https://user:secret@a.test/b.yaml?key=secret", "https://a.test/b.yaml"},
	} {
		if got := jsonschema.WithoutCredentials(jsonschema.ResolveFile(test.base, test.file)); got != test.want {
			t.Errorf("%q from %q: got %q, want %q", test.file, test.base, got, test.want)
		}
	}
}
