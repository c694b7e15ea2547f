package infer

import (
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/codec"
)

// ReadSent adds the members of a request's body to sent. A body that breaks off has sent what came before.
func ReadSent(sent *schema.Sent, body codec.Tokens) {
	token, _, err := body.Next()
	if err == nil && token.Opens() {
		reader := sentReader{sent: sent, tokens: body}
		reader.readValue(schema.SentKey{}, token, nil, 1)
	}
}

type sentReader struct {
	sent   *schema.Sent
	tokens codec.Tokens
}

// readValue reads the value that starts with token, and returns its shape.
func (r sentReader) readValue(at schema.SentKey, token codec.Token, spelling []byte, depth int) schema.Observation {
	var value schema.Observation
	switch token {
	case codec.OpenObject:
		value.Type = schema.Object
		value.Empty = r.readMembers(at, depth) == 0
	case codec.OpenArray:
		value.Type = schema.Array
		value.Empty = r.readElements(at, depth) == 0
	case codec.TextToken:
		value = sentText(spelling)
		r.readEmbedded(at, spelling, depth)
	case codec.NumberToken:
		value.Shape = numberShape(spelling).unpack()
	case codec.BoolToken:
		value.Type = schema.Bool
	case codec.NullToken:
		value.Type = schema.Null
	}
	return value
}

func (r sentReader) readMembers(at schema.SentKey, depth int) (count int) {
	r.sent.AddObject(at)
	for ; depth <= schema.MaxDepth; count++ {
		_, key, more := r.next()
		if !more {
			break
		}
		member := at.Member(string(key))
		token, spelling, more := r.next()
		if !more {
			break
		}
		value := r.readValue(member, token, spelling, depth+1)
		r.sent.AddMember(member, value)
		r.sent.AddElement(at.AnyMember(), schema.Observation{Shape: value.Shape})
	}
	return count
}

func (r sentReader) readElements(at schema.SentKey, depth int) (count int) {
	for ; depth <= schema.MaxDepth; count++ {
		token, spelling, more := r.next()
		if !more {
			break
		}
		r.sent.AddElement(at, r.readValue(at, token, spelling, depth+1))
	}
	return count
}

// readEmbedded adds the members of the JSON that a string holds, if it holds some.
func (r sentReader) readEmbedded(at schema.SentKey, text []byte, depth int) {
	if len(text) == 0 || !mayHoldJSON(text) {
		return
	}
	inside := sentReader{sent: r.sent, tokens: r.tokens.Inside(text)}
	if inside.tokens == nil {
		return
	}
	if token, _, more := inside.next(); more && token.Opens() {
		inside.readValue(at, token, nil, depth+1)
	}
}

// next returns the next token, unless the object or array has ended or the body has broken off.
func (r sentReader) next() (token codec.Token, spelling []byte, more bool) {
	token, spelling, err := r.tokens.Next()
	return token, spelling, err == nil && token != codec.Close
}

func sentText(text []byte) (value schema.Observation) {
	value.Type = schema.String
	if len(text) == 0 {
		value.Empty = true
		return value
	}
	value.Code = schema.Classify(text)
	if isWord(text) || isTypeName(text) {
		value.Word = string(text)
	}
	return value
}
