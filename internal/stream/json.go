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

// maxToken is the longest string or run of white space, which a streaming
// decoder has to hold whole.
const maxToken = 32 * MiB

// LineError is a fault at a line of some text.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

// JSON is a decoder that knows which line it is on.
type JSON struct {
	*jsontext.Decoder
	source   io.Reader
	read     int64
	newlines int
}

// NewJSON returns a decoder of the JSON values in source.
func NewJSON(source io.Reader) *JSON {
	j := &JSON{source: source}
	j.Decoder = jsontext.NewDecoder(readerFunc(j.fill), Lenient...)
	return j
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func (j *JSON) fill(p []byte) (int, error) {
	if j.read-j.InputOffset() > int64(maxToken) {
		return 0, schema.LimitError(fmt.Sprintf("one JSON value is longer than the limit of %s", maxToken))
	}
	n, err := j.source.Read(p)
	j.read += int64(n)
	j.newlines += bytes.Count(p[:n], []byte("\n"))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		// The decoder would take this for a clean end between two values.
		err = fmt.Errorf("%w", err)
	}
	return n, err
}

// More reports whether another top-level value follows.
func (j *JSON) More() (bool, error) {
	if j.PeekKind() != jsontext.KindInvalid {
		return true, nil
	}
	_, err := j.ReadToken()
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	return false, err
}

// Explain rewrites one of the decoder's errors for a person.
func (j *JSON) Explain(err error) error {
	unread := j.UnreadBuffer()
	unread = unread[min(max(0, errorOffset(err)-j.InputOffset()), int64(len(unread))):]
	return explainJSON(err, 1+j.newlines-bytes.Count(unread, []byte("\n")))
}

// Unmarshal decodes a whole JSON document, with errors as Explain gives them.
func Unmarshal[T any](data []byte, into *T, options ...json.Options) error {
	err := json.Unmarshal(data, into, append(options, Lenient...)...)
	if err == nil {
		return nil
	}
	return explainJSON(err, 1+bytes.Count(data[:min(errorOffset(err), int64(len(data)))], []byte("\n")))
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

// explainJSON drops the library's wording, which quotes keys and values.
func explainJSON(err error, line int) error {
	switch {
	case errors.As(err, new(schema.LimitError)):
		err = Cause(err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the JSON is cut short; save or download it again")
	case errors.As(err, new(*jsontext.SyntacticError)):
		err = errors.New("this is not valid JSON; correct it, or save the file again")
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
