// Package codec turns the bytes of a JSON or XML body into [Tokens], which look the same for both. It holds only one
// token at a time, so a body may be larger than memory. [Value] picks values out of a body that is held whole.
package codec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/stream"
)

// maxToken is the longest string or number, which has to be held whole.
const maxToken = 32 * stream.MiB

// JSON yields the tokens of any number of JSON values, and is as lenient as
// encoding/json about duplicate keys and bad UTF-8.
//
// It scans by itself because every byte of every sample passes through it. With jsontext in its place,
// `drift diff` of two 50 to 60 MB files of JSON Lines took 26% to 33% more CPU time. That is the median of 17 paired
// runs on one core of a busy machine; the fastest runs differed by 16% to 22%. Indented JSON and cassettes showed
// little difference. A fuzz test holds this scanner to jsontext's verdicts.
type JSON struct {
	// source is nil once all of it is in buffer, and failure is why it ended early.
	source  io.Reader
	failure error
	buffer  []byte
	at      int
	// dropped and droppedLines count what has left the buffer.
	dropped      int64
	droppedLines int

	// closers has the bracket that ends each open object or array.
	closers []byte
	expect  expectation
}

// expectation is what may come next. The order counts: a string may come up to aKeyOrEnd, and any value
// up to aValueOrEnd.
type expectation uint8

const (
	aValue expectation = iota
	aValueOrEnd
	aKey
	aKeyOrEnd
	aColon
	aCommaOrEnd
)

// NewJSON returns the tokens of the JSON in source.
func NewJSON(source io.Reader) *JSON { return &JSON{source: source} }

// JSONOf returns the tokens of the JSON in data.
func JSONOf(data []byte) *JSON { return &JSON{buffer: data} }

// Offset counts the bytes that have been read.
func (j *JSON) Offset() int64 { return j.dropped + int64(j.at) }

// Line returns the line that has been reached.
func (j *JSON) Line() int { return 1 + j.droppedLines + bytes.Count(j.buffer[:j.at], []byte("\n")) }

// Place returns where the scan has stopped.
func (j *JSON) Place() stream.Place {
	return stream.Place{Text: j.buffer, Offset: j.at, Line: j.Line()}
}

// More reports whether another top-level value follows.
func (j *JSON) More() (bool, error) {
	for {
		for ; j.at < len(j.buffer); j.at++ {
			if !isSpace(j.buffer[j.at]) {
				return true, nil
			}
		}
		if !j.fill() {
			return false, j.failure
		}
	}
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

// Next implements Tokens.
func (j *JSON) Next() (Token, []byte, error) {
	for j.at < len(j.buffer) || j.fill() {
		c := j.buffer[j.at]
		switch {
		case c == '"' && j.expect <= aKeyOrEnd:
			return j.text()
		case c == ':' && j.expect == aColon:
			j.expect = aValue
		case c == ',' && j.expect == aCommaOrEnd:
			j.expect = aValue
			if j.closers[len(j.closers)-1] == '}' {
				j.expect = aKey
			}
		case !isSpace(c):
			return j.other(c)
		}
		j.at++
	}
	return 0, nil, j.ended()
}

func (j *JSON) ended() error { return cmp.Or(j.failure, io.ErrUnexpectedEOF) }

func (j *JSON) valueEnded() {
	j.expect = aCommaOrEnd
	if len(j.closers) == 0 {
		j.expect = aValue
	}
}

func (j *JSON) text() (Token, []byte, error) {
	length := textLength(j.buffer[j.at:])
	for length == unfinished && j.fill() {
		length = textLength(j.buffer[j.at:])
	}
	if length <= 0 {
		return 0, nil, j.fault(length)
	}
	spelling := j.buffer[j.at+1 : j.at+length-1]
	j.at += length
	if j.expect >= aKey {
		j.expect = aColon
	} else {
		j.valueEnded()
	}
	return TextToken, spelling, nil
}

// fault returns the error for a scan that gave no length.
func (j *JSON) fault(length int) error {
	if length == unfinished {
		return j.ended()
	}
	return stream.ErrNotJSON
}

// other reads a bracket, a number or a literal, which starts with c.
func (j *JSON) other(c byte) (Token, []byte, error) {
	mayEnd := j.expect == aValueOrEnd || j.expect == aKeyOrEnd || j.expect == aCommaOrEnd
	switch {
	case mayEnd && c == j.closers[len(j.closers)-1]:
		j.at++
		j.closers = j.closers[:len(j.closers)-1]
		j.valueEnded()
		return Close, nil, nil
	case j.expect > aValueOrEnd:
		return 0, nil, stream.ErrNotJSON
	case c == '{':
		j.at++
		j.closers = append(j.closers, '}')
		j.expect = aKeyOrEnd
		return OpenObject, nil, nil
	case c == '[':
		j.at++
		j.closers = append(j.closers, ']')
		j.expect = aValueOrEnd
		return OpenArray, nil, nil
	}
	token, length := scalar(j.buffer[j.at:])
	// A number that reaches the end of the buffer may go on.
	for (length == unfinished || j.at+length == len(j.buffer)) && j.fill() {
		token, length = scalar(j.buffer[j.at:])
	}
	if length <= 0 {
		return 0, nil, j.fault(length)
	}
	j.at += length
	j.valueEnded()
	return token, j.buffer[j.at-length : j.at], nil
}

// fill reads on, keeping what is not yet scanned, and reports whether it got anything.
// It at least doubles that, so that a long token is not scanned over and over.
func (j *JSON) fill() bool {
	const (
		smallest = 1 << 10 // most bodies are short
		usual    = 64 << 10
	)
	pending := j.buffer[j.at:]
	if len(pending) > int(maxToken) {
		j.source = nil
		j.failure = schema.LimitError(fmt.Sprintf("one JSON value is longer than the limit of %s", maxToken))
	}
	if j.source == nil {
		return false
	}
	j.droppedLines = j.Line() - 1
	j.dropped = j.Offset()
	space := j.buffer[:cap(j.buffer)]
	size := max(smallest, 2*len(pending), min(4*len(space), usual))
	if size > len(space) {
		space = make([]byte, min(size, int(maxToken)+usual))
	}
	filled := copy(space, pending)
	for filled < min(2*len(pending)+1, len(space)) && j.source != nil {
		n, err := j.source.Read(space[filled:])
		filled += n
		if errors.Is(err, io.EOF) {
			j.source = nil
		} else if err != nil {
			j.source = nil
			j.failure = err
		}
	}
	j.buffer = space[:filled]
	j.at = 0
	return filled > len(pending)
}

// Unescape implements Tokens. Bad UTF-8 is replaced.
func (*JSON) Unescape(spelling []byte) []byte {
	if bytes.IndexByte(spelling, '\\') < 0 && utf8.Valid(spelling) {
		return spelling
	}
	text, _ := jsontext.AppendUnquote(nil, `"`+string(spelling)+`"`)
	return text
}

// Inside implements Tokens.
func (j *JSON) Inside(spelling []byte) Tokens { return jsonInside(j.Unescape(spelling)) }

// Markup implements Tokens.
func (*JSON) Markup() bool { return false }

// jsonInside also reads JSON that is URL-encoded, as IAM's policies are.
func jsonInside(text []byte) Tokens {
	if text[0] == '%' {
		decoded, _ := url.QueryUnescape(string(text)) // empty on failure, which is no JSON
		text = []byte(decoded)
	}
	if !jsontext.Value(text).IsValid(stream.Lenient...) {
		return nil
	}
	return JSONOf(text)
}
