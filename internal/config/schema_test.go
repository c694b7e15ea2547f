package config

import (
	"bytes"
	"encoding"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/support/stream"
)

var update = flag.Bool("update", false, "rewrite drift.schema.json")

const schemaFile = "../../drift.schema.json"

type object = map[string]any

// describe writes the JSON Schema of a type, with each struct among definitions.
func describe(t reflect.Type, definitions object) object {
	switch reflect.New(t).Interface().(type) {
	case *Body:
		return object{}
	case *finding.Severity:
		return object{"enum": []string{"breaking", "warning", "info", "never"}}
	case *Duration:
		return object{"type": "string", "pattern": `^([0-9.]+(ms|s|m|h|d))+$|\$\{`}
	case encoding.TextUnmarshaler:
		return object{"type": "string"}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem(), definitions)
	case reflect.Slice:
		item := describe(t.Elem(), definitions)
		return object{"anyOf": []object{{"type": "array", "items": item}, item}}
	case reflect.Map:
		return object{"type": "object", "additionalProperties": describe(t.Elem(), definitions)}
	case reflect.String:
		return object{"type": []string{"string", "number", "boolean"}}
	case reflect.Struct:
		if definitions[t.Name()] == nil {
			properties := object{}
			definitions[t.Name()] = object{"type": "object", "properties": properties, "additionalProperties": false}
			for key, field := range keysOf(t) {
				property := describe(field.Type, definitions)
				property["description"] = field.Tag.Get("help")
				properties[key] = property
			}
		}
		return object{"$ref": "#/$defs/" + t.Name()}
	}
	plain := map[reflect.Kind]string{reflect.Int: "integer", reflect.Float64: "number", reflect.Bool: "boolean"}[t.Kind()]
	return object{"anyOf": []object{{"type": plain}, {"type": "string", "pattern": `\$\{`}}}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestPublishedSchemaAndManualAreInStep(t *testing.T) {
	definitions := object{}
	describe(reflect.TypeFor[Config](), definitions)
	manual := string(must(os.ReadFile("../../docs/configuration.md"))) + string(must(os.ReadFile("../../docs/source.md")))
	for name, definition := range definitions {
		for key, property := range definition.(object)["properties"].(object) {
			if property.(object)["description"] == "" || !strings.Contains(manual, key) {
				t.Errorf("%s.%s lacks its help tag, or its place in the manual", name, key)
			}
		}
	}
	root := definitions["Config"].(object)
	delete(definitions, "Config")
	root["$schema"] = "https://json-schema.org/draft/2020-12/schema"
	root["title"] = "drift.yaml"
	root["$defs"] = definitions
	root["patternProperties"] = object{"^x-": true}
	generated := append(must(json.Marshal(root, json.Deterministic(true), jsontext.WithIndent("  "))), '\n')
	if *update {
		must(0, os.WriteFile(schemaFile, generated, 0o644))
	}
	if !bytes.Equal(must(os.ReadFile(schemaFile)), generated) {
		t.Error("drift.schema.json is out of date; `go test ./internal/config -update` rewrites it")
	}
}

func TestPublishedSchemaTakesOurConfigurationsAndNoTypo(t *testing.T) {
	schema := must(jsonschema.NewCompiler().Compile(schemaFile))
	validate := func(yaml []byte) error {
		return schema.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(must(stream.AsJSON(yaml))[0]))))
	}
	for _, name := range must(filepath.Glob("../../configs/*.yaml")) {
		if err := validate(must(os.ReadFile(name))); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if validate([]byte("probes: [{name: a, http: {header: {}}}]")) == nil {
		t.Error("an unknown key passed")
	}
}
