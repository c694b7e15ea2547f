package codec

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/stream"
)

// Value is a body that is known to be well formed, or a part of one, as JSON.
type Value struct {
	jsontext.Value
	// markup means that it came from XML, where a list is a key that repeats.
	markup bool
}

// XMLValue reads an XML document.
func XMLValue(document []byte) Value {
	tokens := NewXML(bytes.NewReader(document))
	var out bytes.Buffer
	encoder := jsontext.NewEncoder(&out, stream.Lenient...)
	for first := true; first || encoder.StackDepth() > 0; first = false {
		token, spelling, err := tokens.Next()
		if err != nil || encoder.WriteToken(jsonToken(token, spelling)) != nil {
			return Value{}
		}
	}
	return Value{out.Bytes(), true}
}

// jsonToken spells the tokens that XML has.
func jsonToken(token Token, text []byte) jsontext.Token {
	switch token {
	case OpenObject:
		return jsontext.BeginObject
	case Close:
		return jsontext.EndObject
	case TextToken:
		return jsontext.String(string(text))
	}
	return jsontext.Null
}

// IsMarkup reports whether the value came from XML.
func (v Value) IsMarkup() bool { return v.markup }

// Text returns a string's content or a number's digits, and otherwise "".
func (v Value) Text() string {
	switch v.Kind() {
	case '"':
		text, _ := jsontext.AppendUnquote(nil, v.Value) // bad UTF-8 is replaced
		return string(text)
	case '0':
		return string(v.Value)
	}
	return ""
}

// Select returns up to limit values at path, other than null.
func (v Value) Select(path schema.Path, limit int) []Value {
	s := selector{decoder: jsontext.NewDecoder(bytes.NewBuffer(v.Value), stream.Lenient...), limit: limit, markup: v.markup}
	_ = s.descend(path) // the body has been read once already
	return s.values
}

// Last returns the last value at path, which has no kind if there is none.
func (v Value) Last(path schema.Path) Value {
	values := v.Select(path, len(v.Value))
	if len(values) == 0 {
		return Value{}
	}
	return values[len(values)-1]
}

type selector struct {
	decoder *jsontext.Decoder
	values  []Value
	limit   int
	markup  bool
}

func (s *selector) descend(path schema.Path) error {
	if s.markup && len(path) > 0 && path[0] == schema.AnyElem {
		path = path[1:]
	}
	kind := s.decoder.PeekKind()
	if len(path) == 0 && kind != 'n' && len(s.values) < s.limit {
		value, err := s.decoder.ReadValue()
		s.values = append(s.values, Value{value.Clone(), s.markup})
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
