package jsonschema

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/support/stream"
)

// Properties are the schemas of an object's members.
type Properties map[string]*Schema

// sharedPropertiesKey is the key of a reference that stands for the properties
// themselves, as bundlers allow. No JSON text can spell it.
const sharedPropertiesKey = "\xff$ref"

// UnmarshalJSONFrom tells such a reference from a property that is called $ref.
func (p *Properties) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '{' {
		return json.UnmarshalDecode(decoder, (*map[string]*Schema)(p))
	}
	*p = Properties{}
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != '}' {
		var name string
		if err := json.UnmarshalDecode(decoder, &name); err != nil {
			return err
		}
		property := &Schema{}
		if name == "$ref" && decoder.PeekKind() == '"' {
			name = sharedPropertiesKey
			err = json.UnmarshalDecode(decoder, &property.Ref)
		} else {
			err = json.UnmarshalDecode(decoder, &property)
		}
		(*p)[name] = property
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return err
}

// Discriminator marks a schema that stands for its subtypes too.
type Discriminator struct {
	Mapping map[string]jsontext.Value `json:"mapping"`
}

// UnmarshalJSONFrom also takes the bare property name of OpenAPI 2.0.
func (d *Discriminator) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	type keywords Discriminator
	if decoder.PeekKind() != '{' {
		return decoder.SkipValue()
	}
	return json.UnmarshalDecode(decoder, (*keywords)(d))
}

// Targets returns the references or names that the mapping leads to, sorted.
func (d *Discriminator) Targets() []string {
	var targets []string
	for _, target := range d.Mapping {
		if target.Kind() == '"' {
			targets = append(targets, text(target))
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

// Names is a list of strings, or one. Published documents also put a boolean
// where a list belongs, which names nothing.
type Names []string

// UnmarshalJSONFrom reads either form.
func (n *Names) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	value, err := decoder.ReadValue()
	items := []jsontext.Value{value}
	if value.Kind() == '[' {
		items = nil
		err = json.Unmarshal(value, &items, stream.Lenient...)
	}
	for _, item := range items {
		if item.Kind() != 't' && item.Kind() != 'f' {
			*n = append(*n, text(item))
		}
	}
	return err
}

// Flag is true, or a message that stands for true.
type Flag bool

// UnmarshalJSONFrom reads either form.
func (f *Flag) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	value, err := decoder.ReadValue()
	*f = Flag(!slices.Contains([]string{"false", "null", ""}, text(value)))
	return err
}

func text(value jsontext.Value) string {
	if value.Kind() != '"' {
		return string(value)
	}
	unquoted, _ := jsontext.AppendUnquote(nil, value) // bad UTF-8 is replaced
	return string(unquoted)
}

// The keywords that all dialects share, for a document.Keywords.
const (
	NameKeywords  = `properties patternProperties definitions $defs dependentSchemas`
	ShapeKeywords = `$ref $dynamicRef type format properties patternProperties definitions $defs required items
		prefixItems additionalProperties enum const allOf oneOf anyOf nullable x-nullable deprecated`
	ProseKeywords = `description title example examples $comment`
	TypeNames     = `object array string integer number boolean null`
)
