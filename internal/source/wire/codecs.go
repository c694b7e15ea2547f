package wire

import (
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
)

// Codec is one way of filling Go values from a body.
type Codec interface {
	// Field reads field i of a struct; ok is false if it is never filled.
	Field(owner types.Type, i int) (field Field, ok bool)
	// Packaging returns what a key that the type t does not declare stands for, if the codec unwraps it.
	Packaging(t types.Type, key string) (as schema.Path, ok bool)
	Traits() Traits
}

// Traits are what else is known of a codec.
type Traits struct {
	// Tag is the struct tag that it reads.
	Tag string
	// JSON and XML say which bodies it takes.
	JSON, XML bool
	// Exact means that it is known which values fail to decode.
	Exact bool
	// Scattered is a key at the top whose contents it spreads over other fields.
	Scattered string
}

func tagOf(owner types.Type, i int, name string) []string {
	return strings.Split(reflect.StructTag(structOf(owner).Tag(i)).Get(name), ",")
}

// tagged reads a field whose tag starts with its key, and which is promoted if it is embedded and has none.
func tagged(owner types.Type, i int, tag []string) (field Field, ok bool) {
	field = Field{Var: structOf(owner).Field(i), Key: tag[0], tagged: tag[0] != ""}
	switch {
	case len(tag) == 1 && tag[0] == "-":
		return field, false
	case field.Key == "" && field.Embedded() && structOf(field.Type()) != nil:
		return field, true
	case field.Key == "":
		field.Key = field.Name()
	}
	return field, field.Exported()
}

// unpackaged is a part of each codec in which every key has a counterpart in the Go value.
type unpackaged struct{}

func (unpackaged) Packaging(types.Type, string) (schema.Path, bool) { return nil, false }

// jsonCodec is encoding/json, and the libraries that follow it. A map or an interface takes any key.
type jsonCodec struct{ unpackaged }

func (jsonCodec) Traits() Traits { return Traits{Tag: "json", JSON: true, Exact: true} }

func (jsonCodec) Field(owner types.Type, i int) (Field, bool) {
	tag := tagOf(owner, i, "json")
	field, ok := tagged(owner, i, tag)
	_, isScalar := Deref(field.Type()).Underlying().(*types.Basic)
	field.Quoted = isScalar && slices.Contains(tag[1:], "string")
	return field, ok
}

// xmlCodec is encoding/xml.
type xmlCodec struct{}

func (xmlCodec) Traits() Traits { return Traits{Tag: "xml", XML: true} }

func (xmlCodec) Field(owner types.Type, i int) (Field, bool) {
	tag := tagOf(owner, i, "xml")
	tag[0] = tag[0][strings.LastIndexAny(tag[0], "> ")+1:] // after its parents, or its namespace
	field, ok := tagged(owner, i, tag)
	switch {
	case slices.Contains(tag[1:], "attr"):
		field.Key = "@" + field.Key
	case slices.Contains(tag[1:], "chardata") || slices.Contains(tag[1:], "innerxml") || slices.Contains(tag[1:], "any"):
		field.Key = ""
		field.takesRest = true
	}
	return field, ok && field.Name() != "XMLName"
}

// Packaging takes the parents in a tag such as "disks>disk".
func (xmlCodec) Packaging(t types.Type, key string) (schema.Path, bool) {
	for i := range fieldsOf(t) {
		if parents := strings.Split(tagOf(t, i, "xml")[0], ">"); slices.Contains(parents[:len(parents)-1], key) {
			return nil, true
		}
	}
	return nil, false
}

// jsonAPICodec flattens a resource object: its id, attributes and relationships are fields of one struct.
type jsonAPICodec struct{}

func (jsonAPICodec) Traits() Traits { return Traits{Tag: "jsonapi", JSON: true, Scattered: "included"} }

func (jsonAPICodec) Field(owner types.Type, i int) (Field, bool) {
	switch tag := tagOf(owner, i, "jsonapi"); {
	case tag[0] == "":
		return jsonCodec{}.Field(owner, i)
	case tag[0] == "primary":
		return tagged(owner, i, []string{"id"})
	case len(tag) > 1 && tag[1] != "omitempty":
		return tagged(owner, i, tag[1:])
	default:
		return tagged(owner, i, tag[:1])
	}
}

func (jsonAPICodec) Packaging(t types.Type, key string) (schema.Path, bool) {
	if key != "data" {
		return nil, key == "attributes" || key == "relationships"
	}
	// A page of a list keeps its data in its one slice.
	for i, field := range fieldsOf(t) {
		if structOf(t).Tag(i) == "" && Natural(field.Type()) == schema.Array {
			return schema.Path{schema.Field(field.Name())}, true
		}
	}
	return nil, true
}

// mapstructureCodec fills a struct from a map that was decoded before.
type mapstructureCodec struct{ unpackaged }

func (mapstructureCodec) Traits() Traits { return Traits{Tag: "mapstructure", JSON: true} }

func (mapstructureCodec) Field(owner types.Type, i int) (Field, bool) {
	tag := tagOf(owner, i, "mapstructure")
	if len(tag) == 1 && tag[0] == "" {
		tag = tagOf(owner, i, "json") // a decoder may be configured to read that instead
	}
	field, ok := tagged(owner, i, tag)
	field.takesRest = slices.Contains(tag[1:], "remain")
	if field.takesRest || slices.Contains(tag[1:], "squash") {
		field.Key = ""
	}
	return field, ok
}

// protoJSONCodec takes a field under its name in lower camel case, or as the .proto file spells it.
type protoJSONCodec struct{}

func (protoJSONCodec) Traits() Traits { return Traits{Tag: "protobuf", JSON: true} }

func (protoJSONCodec) Field(owner types.Type, i int) (Field, bool) {
	field := Field{Var: structOf(owner).Field(i)}
	for _, option := range tagOf(owner, i, "protobuf") {
		if name, value, _ := strings.Cut(option, "="); name == "name" || name == "json" {
			field.Key = value
		}
	}
	field.takesRest = tagOf(owner, i, "protobuf_oneof")[0] != ""
	return field, field.Key != "" || field.takesRest
}

func (c protoJSONCodec) Packaging(t types.Type, key string) (schema.Path, bool) {
	for i := range fieldsOf(t) {
		if field, _ := c.Field(t, i); slices.Contains(tagOf(t, i, "protobuf"), "name="+key) {
			return schema.Path{schema.Field(field.Key)}, true
		}
	}
	return nil, false
}
