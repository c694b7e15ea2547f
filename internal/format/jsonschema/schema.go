// Package jsonschema reads JSON Schema, in the dialects of OpenAPI, Kubernetes, Pulumi and CloudFormation.
//
// A Reader takes decoded schemas, and a Lookup that follows their references. It gives a node for each schema, and
// adds the types that they share to a set's definitions. It assumes that published schemas bend the rules, so it
// takes a keyword in any form that is met in practice. What it does not compare, it names in the set's notes.
package jsonschema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/stream"
)

// Schema holds the keywords that bear on shape, in any of the dialects.
type Schema struct {
	Ref                  string           `json:"$ref"`
	Type                 Names            `json:"type"`
	Format               string           `json:"format"`
	Properties           Properties       `json:"properties"`
	Required             Names            `json:"required"`
	AdditionalProperties *Schema          `json:"additionalProperties"`
	Items                *Schema          `json:"items"`
	MinItems             float64          `json:"minItems"`
	MaxItems             float64          `json:"maxItems"`
	Enum                 []jsontext.Value `json:"enum"`
	Const                jsontext.Value   `json:"const"`
	Default              jsontext.Value   `json:"default"`
	AllOf                []*Schema        `json:"allOf"`
	OneOf                []*Schema        `json:"oneOf"`
	AnyOf                []*Schema        `json:"anyOf"`
	Nullable             Flag             `json:"nullable"`
	Deprecated           Flag             `json:"deprecated"`
	WriteOnly            Flag             `json:"writeOnly"`

	PatternProperties     map[string]*Schema `json:"patternProperties"`
	UnevaluatedProperties *Schema            `json:"unevaluatedProperties"`
	PrefixItems           []*Schema          `json:"prefixItems"`
	DynamicRef            string             `json:"$dynamicRef"`
	Discriminator         *Discriminator     `json:"discriminator"`

	// These can add to a shape, and are only noted.
	Then             Flag `json:"then"`
	Else             Flag `json:"else"`
	DependentSchemas Flag `json:"dependentSchemas"`
	ContentSchema    Flag `json:"contentSchema"`

	constraintKeywords

	SwaggerNullable Flag `json:"x-nullable"`

	IntOrString     Flag `json:"x-kubernetes-int-or-string"`
	PreserveUnknown Flag `json:"x-kubernetes-preserve-unknown-fields"`

	Secret             Flag `json:"secret"`
	DeprecationMessage Flag `json:"deprecationMessage"`
	// The provider replaces a resource for the first, and the SDK asks the engine to for the second.
	WillReplaceOnChanges Flag `json:"willReplaceOnChanges"`
	ReplaceOnChanges     Flag `json:"replaceOnChanges"`

	// boolean marks the schemas true and false, which say nothing of shape.
	boolean bool
	// allowsNothing tells false from true.
	allowsNothing bool
}

// UnmarshalJSONFrom also takes a boolean, and a tuple's list of schemas.
func (s *Schema) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	type keywords Schema
	switch decoder.PeekKind() {
	case 't', 'f':
		s.boolean = true
		s.allowsNothing = decoder.PeekKind() == 'f'
		return decoder.SkipValue()
	case '[':
		return json.UnmarshalDecode(decoder, &s.AnyOf)
	}
	return json.UnmarshalDecode(decoder, (*keywords)(s))
}

var (
	typesByName = map[string]schema.Types{
		"object": schema.Object, "array": schema.Array, "string": schema.String, "file": schema.String,
		"integer": schema.Integer, "number": schema.Number, "boolean": schema.Bool, "null": schema.Null,
	}
	typesByKind = map[jsontext.Kind]schema.Types{
		'"': schema.String, '0': schema.Number, 't': schema.Bool, 'f': schema.Bool, 'n': schema.Null,
	}
	// formats are spelled as inference spells them, so that responses can be held against a spec.
	formats = map[string]schema.Format{
		"": schema.Text, "password": schema.Text, "date-time": schema.Timestamp,
		"uri": schema.URL, "ipv4": schema.IP, "ipv6": schema.IP,
	}
)

// members returns the enum's values. Pulumi wraps each in an object.
func (s *Schema) members() []jsontext.Value {
	if s.Const != nil {
		return []jsontext.Value{s.Const}
	}
	members := slices.Clone(s.Enum)
	for i, member := range members {
		var wrapped struct {
			Value jsontext.Value `json:"value"`
		}
		if member.Kind() == '{' && json.Unmarshal(member, &wrapped) == nil && wrapped.Value != nil {
			members[i] = wrapped.Value
		}
	}
	return members
}

// canonicalDefault spells equal values alike, such as 1 and 1.0.
func (s *Schema) canonicalDefault() schema.Default {
	value := s.Default.Clone()
	if len(value) == 0 || value.Kind() == 'n' {
		return ""
	}
	_ = value.Canonicalize() // what it refuses stays as it was written
	return schema.Default(value)
}

// wrapped returns the one schema that s is composed of, if it adds no shape of
// its own. That is how a reference is made nullable, or given a description.
func (s *Schema) wrapped() *Schema {
	parts := slices.DeleteFunc(slices.Concat(s.AllOf, s.OneOf, s.AnyOf), (*Schema).isNull)
	isOneReference := len(parts) == 1 && parts[0] != nil && parts[0].Ref != ""
	if !isOneReference || s.addsShape() {
		return nil
	}
	return parts[0]
}

func (s *Schema) addsShape() bool {
	return s.Ref != "" || s.Items != nil || len(s.Properties)+len(s.Required)+len(s.members()) > 0
}

func (s *Schema) isNull() bool { return s != nil && slices.Equal(s.Type, Names{"null"}) }

func (s *Schema) nullAlternative() schema.Types {
	if slices.ContainsFunc(slices.Concat(s.OneOf, s.AnyOf), (*Schema).isNull) {
		return schema.Null
	}
	return 0
}

// types goes by the other keywords where type is left out.
func (s *Schema) types() schema.Types {
	var types schema.Types
	for _, name := range s.Type {
		types |= typesByName[name]
	}
	switch {
	case types != 0:
	case bool(s.IntOrString):
		types = schema.Integer | schema.String
	case s.Properties != nil || s.AdditionalProperties != nil:
		types = schema.Object
	case s.Items != nil:
		types = schema.Array
	default:
		for _, member := range s.members() {
			types |= typesByKind[member.Kind()]
		}
	}
	if types == 0 {
		return schema.Any
	}
	return types.Normal()
}

// impliedTypes are those that only the keywords of 3.1 give away.
func (s *Schema) impliedTypes() schema.Types {
	switch {
	case s.PatternProperties != nil:
		return schema.Object
	case s.PrefixItems != nil:
		return schema.Array
	}
	return 0
}

// anyOf returns a schema that allows what any of the given ones does.
func anyOf(schemas []*Schema) *Schema {
	schemas = slices.DeleteFunc(schemas, func(s *Schema) bool { return s == nil || s.boolean })
	if len(schemas) == 1 {
		return schemas[0]
	}
	return &Schema{AnyOf: schemas}
}

// Decode decodes one part of a document. Its error gives a pointer rather than
// a line, since the part may have been YAML.
func Decode[T any](raw jsontext.Value, what string) (*T, error) {
	value := new(T)
	err := json.Unmarshal(raw, value, stream.Lenient...)
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		pointer := cmp.Or(semantic.JSONPointer, "/")
		return nil, fmt.Errorf("in %s, the value at %q %s", what, pointer, stream.Mismatch(semantic))
	}
	return value, err
}
