package stream

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/schema"
)

// LineError is a fault at a line of some text.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

// ErrNotJSON is a fault of syntax.
var ErrNotJSON = errors.New("this is not valid JSON; correct it, or save the file again")

// Unmarshal decodes a whole JSON document, with errors as ExplainJSON gives them.
func Unmarshal[T any](data []byte, into *T, options ...json.Options) error {
	err := json.Unmarshal(data, into, append(options, Lenient...)...)
	if err == nil {
		return nil
	}
	return ExplainJSON(err, lineOf(err, data))
}

func lineOf(err error, data []byte) int {
	return 1 + bytes.Count(data[:min(errorOffset(err), int64(len(data)))], []byte("\n"))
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

// ExplainJSON drops the library's wording, which quotes keys and values.
func ExplainJSON(err error, line int) error {
	switch {
	case errors.As(err, new(schema.LimitError)):
		err = Cause(err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the JSON is cut short; save or download it again")
	case errors.As(err, new(*jsontext.SyntacticError)):
		err = ErrNotJSON
	case errors.Is(err, json.ErrUnknownName):
		err = errors.New("a key here is not part of the format")
	case errors.As(err, new(*json.SemanticError)):
		err = errors.New("a value here is not of the type that the format requires")
	}
	return &LineError{Line: line, Err: err}
}

// Cause returns the limit behind err, if there is one, and otherwise err.
func Cause(err error) error {
	if limit, ok := errors.AsType[schema.LimitError](err); ok {
		return limit
	}
	return err
}

// Lenient options make a decoder as lenient as encoding/json, which providers use.
var Lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
