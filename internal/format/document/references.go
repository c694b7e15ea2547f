package document

import (
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/support/stream"
)

// MaxParts bounds how many other documents one document may pull in.
const MaxParts = 5000

// ErrOutside is for a reference that only follow_refs allows.
var ErrOutside = errors.New("it lies outside the description's own folder or repository, so it was not read; " +
	"if you trust the description, pass --follow-refs or set `follow_refs: true`")

// Opener reads what a reference names.
type Opener func(reference string) ([]byte, error)

// JSON returns the JSON or YAML that a reference names, as JSON.
func (open Opener) JSON(reference string) (jsontext.Value, error) {
	if open == nil {
		return nil, ErrOutside
	}
	data, err := open(reference)
	if err != nil {
		return nil, err
	}
	values, err := stream.AsJSON(data)
	if err != nil {
		return nil, err
	}
	if len(values) == 0 {
		return nil, errors.New("it is empty; get it again")
	}
	return values[0], nil
}
