package codec

import "github.com/drift/drift/internal/schema"

// A body as tokens.
type (
	Token  = schema.Token
	Tokens = schema.Tokens
)

// The tokens.
const (
	OpenObject  = schema.OpenObject
	OpenArray   = schema.OpenArray
	Close       = schema.Close
	TextToken   = schema.TextToken
	NumberToken = schema.NumberToken
	BoolToken   = schema.BoolToken
	NullToken   = schema.NullToken
)
