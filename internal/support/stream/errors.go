package stream

import (
	"errors"
	"fmt"

	"github.com/drift/drift/internal/schema"
)

// LineError is a fault at a line of some text.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

// Locate puts a file's name, and the line if err has one, in front of err.
func Locate(name string, err error) error {
	if at, ok := err.(*LineError); ok { //nolint:errorlint // a wrapped one already reads "line N"
		return fmt.Errorf("%s:%d: %w", name, at.Line, at.Err)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// Cause returns the limit behind err, if there is one, and otherwise err.
func Cause(err error) error {
	if limit, ok := errors.AsType[schema.LimitError](err); ok {
		return limit
	}
	return err
}
