package codec

// Token is one step through a value. An object's members come as a TextToken for
// the key, and then the value.
type Token uint8

// The tokens.
const (
	OpenObject Token = iota
	OpenArray
	// Close ends the innermost object or array.
	Close
	TextToken
	NumberToken
	BoolToken
	NullToken
)

// Opens reports whether the token starts an object or an array.
func (t Token) Opens() bool { return t == OpenObject || t == OpenArray }

// Tokens is a body, read one token at a time.
type Tokens interface {
	// Next returns the next token. A text or number comes with its spelling,
	// escapes and all, which is valid until the next call.
	Next() (Token, []byte, error)
	// Unescape returns the text that a spelling stands for.
	Unescape(spelling []byte) []byte
	// Inside returns the tokens of the JSON that a text holds, or nil if it holds none.
	Inside(spelling []byte) Tokens
	// Markup reports whether all values are text, and a list is a key that repeats.
	Markup() bool
}
