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

// XMLValue reads an XML document. The result has no kind if the document is not well formed.
func XMLValue(document []byte) Value {
	tokens := NewXML(bytes.NewReader(document))
	var out bytes.Buffer
	encoder := jsontext.NewEncoder(&out, stream.Lenient...)
	for {
		token, spelling, err := tokens.Next()
		if err != nil {
			return Value{}
		}
		if err := encoder.WriteToken(jsonToken(token, spelling)); err != nil {
			return Value{}
		}
		if encoder.StackDepth() == 0 {
			return Value{Value: out.Bytes(), markup: true}
		}
	}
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
	decoder := jsontext.NewDecoder(bytes.NewBuffer(v.Value), stream.Lenient...)
	s := selector{decoder: decoder, limit: limit, markup: v.markup}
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

// descend reads the next value, and collects what lies at path below it.
func (s *selector) descend(path schema.Path) error {
	if s.markup && len(path) > 0 && path[0] == schema.AnyElem {
		path = path[1:] // each repeat of the key is an element
	}
	kind := s.decoder.PeekKind()
	if len(path) == 0 {
		return s.collect(kind)
	}
	wanted := jsontext.KindBeginObject
	if path[0] == schema.AnyElem {
		wanted = jsontext.KindBeginArray
	}
	if kind != wanted {
		return s.decoder.SkipValue()
	}
	if _, err := s.decoder.ReadToken(); err != nil {
		return err
	}
	for s.decoder.PeekKind() != jsontext.KindEndObject && s.decoder.PeekKind() != jsontext.KindEndArray {
		if err := s.descendIntoChild(path); err != nil {
			return err
		}
	}
	_, err := s.decoder.ReadToken()
	return err
}

// descendIntoChild reads one element or member, and follows it if it is the first step of path.
func (s *selector) descendIntoChild(path schema.Path) error {
	step := path[0]
	if step != schema.AnyElem {
		key, err := s.decoder.ReadToken()
		if err != nil {
			return err
		}
		if step.Kind == schema.FieldStep && key.String() != step.Key {
			return s.decoder.SkipValue()
		}
	}
	return s.descend(path[1:])
}

func (s *selector) collect(kind jsontext.Kind) error {
	if kind == jsontext.KindNull || len(s.values) >= s.limit {
		return s.decoder.SkipValue()
	}
	value, err := s.decoder.ReadValue()
	s.values = append(s.values, Value{Value: value.Clone(), markup: s.markup})
	return err
}
