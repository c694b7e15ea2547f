// Package codec turns the bytes of a body into the tokens that inference takes.
package codec

import (
	"bytes"
	"net/url"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/stream"
)

// JSON yields the tokens of a decoder's values.
type JSON struct{ *jsontext.Decoder }

// JSONOf returns the tokens of the JSON in data.
func JSONOf(data []byte) JSON {
	return JSON{jsontext.NewDecoder(bytes.NewBuffer(data), stream.Lenient...)}
}

// Next implements schema.Tokens.
func (j JSON) Next() (schema.Token, []byte, error) {
	token := schema.BoolToken
	switch j.PeekKind() {
	case '"':
		quoted, err := j.ReadValue()
		if err != nil {
			return 0, nil, err
		}
		return schema.TextToken, quoted[1 : len(quoted)-1], nil
	case '0':
		digits, err := j.ReadValue()
		return schema.NumberToken, digits, err
	case '{':
		token = schema.OpenObject
	case '[':
		token = schema.OpenArray
	case '}', ']':
		token = schema.Close
	case 'n':
		token = schema.NullToken
	}
	_, err := j.ReadToken()
	return token, nil, err
}

// Unescape implements schema.Tokens. Bad UTF-8 is replaced.
func (JSON) Unescape(spelling []byte) []byte {
	if bytes.IndexByte(spelling, '\\') < 0 && utf8.Valid(spelling) {
		return spelling
	}
	text, _ := jsontext.AppendUnquote(nil, `"`+string(spelling)+`"`)
	return text
}

// Inside implements schema.Tokens.
func (j JSON) Inside(spelling []byte) schema.Tokens { return jsonInside(j.Unescape(spelling)) }

// Markup implements schema.Tokens.
func (JSON) Markup() bool { return false }

// jsonInside also reads JSON that is URL-encoded, as IAM's policies are.
func jsonInside(text []byte) schema.Tokens {
	if text[0] == '%' {
		decoded, _ := url.QueryUnescape(string(text)) // empty on failure, which is no JSON
		text = []byte(decoded)
	}
	if !jsontext.Value(text).IsValid(stream.Lenient...) {
		return nil
	}
	return JSONOf(text)
}
