package stream

import (
	"bytes"
	"encoding"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/schema"
)

// ErrNotJSON is a fault of syntax.
var ErrNotJSON = errors.New("this is not valid JSON; correct it, or save the file again")

// Unmarshal decodes a whole JSON document, with errors as ExplainJSON gives them.
func Unmarshal[T any](data []byte, into *T, options ...json.Options) error {
	err := json.Unmarshal(data, into, append(options, Lenient...)...)
	if err == nil {
		return nil
	}
	return ExplainJSON(err, placeOf(err, data))
}

func placeOf(err error, data []byte) Place {
	offset := int(min(errorOffset(err), int64(len(data))))
	return Place{Text: data, Offset: offset, Line: 1 + bytes.Count(data[:offset], []byte("\n"))}
}

func errorOffset(err error) int64 {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return syntax.ByteOffset
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return semantic.ByteOffset
	}
	return 0
}

// ExplainJSON gives an error its line, and drops the library's wording, which quotes keys and values.
func ExplainJSON(err error, at Place) error {
	semantic, isSemantic := errors.AsType[*json.SemanticError](err)
	switch {
	case errors.As(err, new(schema.LimitError)):
		err = Cause(err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the JSON is cut short; save or download it again")
	case errors.As(err, new(*jsontext.SyntacticError)) || errors.Is(err, ErrNotJSON):
		err = ErrNotJSON
		if advice := at.jsonSlip(); advice != "" {
			err = errors.New("this is not valid JSON: " + advice)
		}
	case errors.Is(err, json.ErrUnknownName):
		err = errors.New("a key here is not part of the format")
	case isSemantic:
		err = errors.New("a value here " + Mismatch(semantic))
	}
	return &LineError{Line: at.Line, Err: err}
}

var kindNames = map[jsontext.Kind]string{
	jsontext.KindString:      "text",
	jsontext.KindNumber:      "a number",
	jsontext.KindTrue:        "a boolean",
	jsontext.KindFalse:       "a boolean",
	jsontext.KindBeginObject: "an object",
	jsontext.KindBeginArray:  "a list",
}

// Mismatch says how a value differs from what its format requires, without quoting it.
func Mismatch(err *json.SemanticError) string {
	found := kindNames[err.JSONKind]
	wanted := wantedKind(err.GoType)
	// Such an error comes from a type that decodes itself, or from a value of the right kind.
	hasOwnCause := err.Err != nil && err.JSONKind != jsontext.KindNumber
	if found == "" || wanted == "" || found == wanted || hasOwnCause {
		return "is not one that the format allows; correct it, or write the file again"
	}
	return fmt.Sprintf("is %s, where the format requires %s; correct it", found, wanted)
}

func wantedKind(t reflect.Type) string {
	if t == nil {
		return ""
	}
	zero := reflect.Zero(t)
	readsText := reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
	switch {
	case t.Kind() == reflect.String || readsText:
		return "text"
	case zero.CanInt() || zero.CanUint():
		return "a whole number"
	case zero.CanFloat():
		return "a number"
	case t.Kind() == reflect.Bool:
		return "a boolean"
	case t.Kind() == reflect.Slice:
		return "a list"
	case t.Kind() == reflect.Map || t.Kind() == reflect.Struct:
		return "an object"
	}
	return ""
}

// Lenient options make a decoder as lenient as encoding/json, which providers use.
var Lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
