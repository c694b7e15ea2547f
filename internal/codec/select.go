package codec

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/stream"
)

// Select returns up to limit values at path in a valid JSON body.
func Select(body []byte, path schema.Path, limit int) []jsontext.Value {
	s := selector{decoder: jsontext.NewDecoder(bytes.NewBuffer(body), stream.Lenient...), limit: limit}
	_ = s.descend(path) // the body has been read once already
	return s.values
}

type selector struct {
	decoder *jsontext.Decoder
	values  []jsontext.Value
	limit   int
}

func (s *selector) descend(path schema.Path) error {
	kind := s.decoder.PeekKind()
	if len(path) == 0 && kind != 'n' && len(s.values) < s.limit {
		value, err := s.decoder.ReadValue()
		s.values = append(s.values, value.Clone())
		return err
	}
	if len(path) == 0 || kind != '{' && kind != '[' || (kind == '[') != (path[0] == schema.AnyElem) {
		return s.decoder.SkipValue()
	}
	_, err := s.decoder.ReadToken()
	for err == nil && s.decoder.PeekKind() != '}' && s.decoder.PeekKind() != ']' {
		var key jsontext.Token
		if kind == '{' {
			key, err = s.decoder.ReadToken()
		}
		switch {
		case err != nil:
		case path[0].Kind == schema.FieldStep && key.String() != path[0].Key:
			err = s.decoder.SkipValue()
		default:
			err = s.descend(path[1:])
		}
	}
	if err == nil {
		_, err = s.decoder.ReadToken()
	}
	return err
}
