package codec

import (
	"bytes"
	"strings"

	"github.com/drift/drift/internal/support/ascii"
)

// What a scan returns in place of a length.
const (
	malformed  = -1
	unfinished = 0
)

// textLength measures the string that data starts with, quotes included.
func textLength(data []byte) int {
	for i := 1; i < len(data); i++ {
		c := data[i]
		switch {
		case c > '"' && c != '\\': // most bytes
		case c == '"':
			return i + 1
		case c < ' ':
			return malformed
		case c == '\\':
			length := escapeLength(data[i:])
			if length <= 0 {
				return length
			}
			i += length - 1
		}
	}
	return unfinished
}

func escapeLength(data []byte) int {
	const long = len(`\u0000`)
	switch {
	case len(data) < 2:
		return unfinished
	case strings.IndexByte(`"\/bfnrt`, data[1]) >= 0:
		return 2
	case data[1] != 'u' || len(bytes.TrimLeft(data[2:min(len(data), long)], "0123456789abcdefABCDEF")) > 0:
		return malformed
	case len(data) < long:
		return unfinished
	}
	return long
}

// scalar measures the number or literal that data starts with.
func scalar(data []byte) (Token, int) {
	switch data[0] {
	case 't':
		return BoolToken, literalLength(data, "true")
	case 'f':
		return BoolToken, literalLength(data, "false")
	case 'n':
		return NullToken, literalLength(data, "null")
	}
	return NumberToken, numberLength(data)
}

func literalLength(data []byte, literal string) int {
	switch {
	case len(data) >= len(literal) && string(data[:len(literal)]) == literal:
		return len(literal)
	case len(data) < len(literal) && string(data) == literal[:len(data)]:
		return unfinished
	}
	return malformed
}

// numberLength skips its later steps once one has given malformed or unfinished.
func numberLength(data []byte) int {
	i := 0
	if data[0] == '-' {
		i++
	}
	if i < len(data) && data[i] == '0' {
		i++
	} else {
		i = digitsEnd(data, i)
	}
	if i > 0 && i < len(data) && data[i] == '.' {
		i = digitsEnd(data, i+1)
	}
	if i > 0 && i < len(data) && ascii.Lower(data[i]) == 'e' {
		i++
		if i < len(data) && (data[i] == '+' || data[i] == '-') {
			i++
		}
		i = digitsEnd(data, i)
	}
	return i
}

// digitsEnd returns the end of the digits at start, of which there must be one.
func digitsEnd(data []byte, start int) int {
	end := start
	for end < len(data) && ascii.IsDigit(data[end]) {
		end++
	}
	switch {
	case end > start:
		return end
	case end == len(data):
		return unfinished
	}
	return malformed
}
