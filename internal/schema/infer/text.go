package infer

import (
	"bytes"
	"strings"
	"time"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/ascii"
	"github.com/drift/drift/internal/support/codec"
)

// Hidden is the string that stands in, in a sample, for a value whose type must not be looked at.
const Hidden = "\x00hidden"

// escapedHidden is how JSON spells Hidden.
const escapedHidden = `\u0000hidden`

// wordInfo is worked out once for each word of a node.
type wordInfo struct {
	shape packedShape
	// label stands for the word together with its key.
	label schema.Digest
}

func (in *Inferrer) readText(at *cursor, text []byte, repeat packedShape) error {
	shape := packedShape(schema.String) | repeat
	switch {
	case len(text) == 0:
		in.tape.write(at, shape|emptyBit)
		return nil
	case string(text) == escapedHidden:
		at.node.Sensitive = true
		in.tape.write(at, repeat)
		return nil
	}
	in.noteName(at, text)
	if !at.seen.Open {
		if number := in.numberWord(at, text); number > 0 {
			in.writeWord(at, text, number, shape)
			return nil
		}
	}
	if mayHoldJSON(text) && !in.options.NoEmbedded {
		if inside := in.tokens.Inside(text); inside != nil {
			at.seen.AddFormatted(schema.DigestOfBytes(text))
			in.tape.write(at, shape|packFormat(schema.JSONCode))
			return in.readEmbedded(at, inside)
		}
	}
	in.tape.write(at, shape|in.shapeOfText(at, text))
	return nil
}

// numberWord adds text to the node's words, and returns its number among them, from 1.
// It returns 0, and opens the tally, if the node's strings can no longer be an enum.
func (in *Inferrer) numberWord(at *cursor, text []byte) uint8 {
	if number := numberOf(at.seen, string(text)); number > 0 {
		return number
	}
	word := schema.Word{Text: string(text), IsTypeName: !isWord(text)}
	mayBeKept := !word.IsTypeName || at.role == naming.Kind && isTypeName(text)
	if !mayBeKept || in.options.HoldsSecret(word.Text) {
		at.seen.Open = true
		return 0
	}
	if in.options.isUsers(word.Text) {
		word = schema.Word{Text: Withheld}
	}
	at.seen.AddWord(word)
	return numberOf(at.seen, word.Text)
}

func numberOf(seen *schema.Tally, text string) uint8 {
	for i := range seen.Words {
		if seen.Words[i].Text == text {
			return uint8(i + 1)
		}
	}
	return 0
}

func (in *Inferrer) writeWord(at *cursor, text []byte, number uint8, shape packedShape) {
	for len(at.words) < int(number) {
		word := at.seen.Words[len(at.words)].Text
		// The factor keeps "a": "b" apart from "b": "a".
		at.words = append(at.words, wordInfo{label: schema.DigestOf(at.key)*3 ^ schema.DigestOf(word)})
	}
	info := &at.words[number-1]
	// Withheld stands for many strings, whose formats may differ.
	if info.shape == 0 || at.seen.Words[number-1].Text == Withheld {
		info.shape = packedShape(schema.String) | in.shapeOfText(at, text)
	}
	if at.role == naming.Label || at.role == naming.Kind {
		in.tape.addLabel(at, number)
	}
	in.tape.write(at, shape|info.shape|packedShape(number)<<wordShift)
}

func (in *Inferrer) shapeOfText(at *cursor, text []byte) packedShape {
	format := in.formatOf(text)
	if format != schema.TextCode && !at.seen.Varied {
		at.seen.AddFormatted(schema.DigestOfBytes(text))
	}
	width := packedShape(format.WidthInMarkup(text)) << widthShift
	return packFormat(format) | width | bitIf(isMasked(text), maskedBit)
}

func (in *Inferrer) formatOf(text []byte) schema.FormatCode {
	format := schema.Classify(text)
	switch {
	case format == schema.TextCode && mayHideFormat(text):
		return schema.Classify(in.tokens.Unescape(text))
	case in.markup:
		return format.InMarkup(text)
	}
	return format
}

// mayHideFormat reports whether escapes may disguise a time or a path. Some encoders escape every + and /,
// or the no-break spaces of a date.
func mayHideFormat(text []byte) bool {
	const longestDate = 80
	startsLikeOne := ascii.IsDigit(text[0]) || text[0] == '\\' || len(text) <= longestDate && ascii.IsUpper(text[0])
	return len(text) > len(time.DateOnly) && startsLikeOne && bytes.IndexByte(text, '\\') >= 0
}

// maskWords are what APIs write, in brackets or in capitals, in the place of a value that they withhold.
var maskWords = naming.NewWordList(`redacted masked hidden sensitive filtered`)

// isMasked reports whether text, which is not empty, stands in for a value that the API withholds.
// It runs on every string, so a look at single bytes comes first.
func isMasked(text []byte) bool {
	const (
		shortestXs      = len("xxxx")
		longestMaskWord = 12
	)
	first := text[0]
	switch {
	case first == '*' || text[len(text)/2] == '*' || text[len(text)-1] == '*':
		return bytes.Contains(text, []byte("***")) && bytes.IndexByte(text, ' ') < 0
	case first == "•"[0]:
		return bytes.HasPrefix(text, []byte("•••"))
	case ascii.Lower(first) == 'x':
		return len(text) >= shortestXs && len(bytes.Trim(text, "xX-")) == 0
	case len(text) <= longestMaskWord && (first == '[' || first == '<' || first == '(' || first == 'R'):
		return maskWords[strings.ToLower(string(bytes.Trim(text, "[]<>()")))]
	}
	return false
}

// mayHoldJSON also takes an object that is URL-encoded.
func mayHoldJSON(text []byte) bool {
	return text[0] == '{' || text[0] == '[' || text[0] == '%' && bytes.HasPrefix(text, []byte("%7B"))
}

// readEmbedded reads the JSON inside a string.
func (in *Inferrer) readEmbedded(at *cursor, inside codec.Tokens) error {
	if format := at.node.Format; format != "" && format != schema.JSONText {
		return nil // not every sample holds some
	}
	outer := in.tokens
	markup := in.markup
	in.tokens = inside
	in.markup = false
	in.lists++ // its names are not those of the response
	err := in.readNext(in.child(at, schema.Embedded))
	in.lists--
	in.tokens = outer
	in.markup = markup
	return err
}
