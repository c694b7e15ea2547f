package vcr

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/drift/drift/internal/traffic"
)

// This file is only for speed. With the YAML library alone, `drift diff` of the corpus's 66 Scaleway cassettes takes
// 1.64 s of CPU, against 1.15 s with it: 43% more. Those are medians of nine runs in turn, of two builds that differ
// only in the call of thin. Delete it if the library comes within a quarter.

// liftedTag marks a body that thin has read itself, by its number.
const liftedTag = "!lifted"

var usedKeys = []string{
	"version", "interactions", "request", "response", "method", "url", "body", "code", "headers", "content_length",
}

// thin cuts a cassette down before the YAML library parses it. It drops unused keys with all that is indented below
// them. It reads single-quoted bodies itself, and leaves "!lifted 3" in the place of bodies[3]. Any other line is
// passed on as it is.
func thin(data []byte) (kept []byte, bodies [][]byte) {
	for len(data) > 0 {
		line := firstLine(data)
		indent, key, value := splitKey(line)
		startsItem := bytes.Contains(line[:indent], []byte("-"))
		end := len(line)
		isUsed := slices.Contains(usedKeys, key) || traffic.UsesHeader(key)
		switch {
		case key == "":
			if content := bytes.TrimLeft(line, " "); bytes.HasPrefix(content, []byte("- ")) {
				end = blockEnd(data, len(line)-len(content))
			}
		case !startsItem && !isUsed:
			data = data[blockEnd(data, indent):]
			continue
		case key == "body" && bytes.HasPrefix(value, []byte("'")):
			start := bytes.IndexByte(line, '\'')
			if body, length := unquote(data[start:]); length > 0 {
				kept = append(kept, line[:start]...)
				kept = append(kept, liftedTag+" "+strconv.Itoa(len(bodies))...)
				bodies = append(bodies, body)
				data = data[start+length:]
				end = len(firstLine(data))
			}
		case len(value) > 0:
			end = blockEnd(data, indent) // a scalar's further lines can look like keys
		}
		kept = append(kept, data[:end]...)
		data = data[end:]
	}
	return kept, bodies
}

func firstLine(data []byte) []byte {
	if end := bytes.IndexByte(data, '\n'); end >= 0 {
		return data[:end+1]
	}
	return data
}

// splitKey reads "  - key: value". key is empty for any other line.
func splitKey(line []byte) (indent int, key string, value []byte) {
	rest := bytes.TrimPrefix(bytes.TrimLeft(line, " "), []byte("- "))
	end := bytes.IndexFunc(rest, endsKey)
	if end < 1 || rest[end] != ':' {
		return 0, "", nil
	}
	if end+1 < len(rest) && rest[end+1] > ' ' {
		return 0, "", nil // a colon within a word, as in a URL
	}
	return len(line) - len(rest), string(rest[:end]), bytes.TrimSpace(rest[end+1:])
}

func endsKey(r rune) bool {
	isLetter := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
	isDigit := '0' <= r && r <= '9'
	return !isLetter && !isDigit && r != '-' && r != '_'
}

// blockEnd returns where the value of the key on data's first line ends.
func blockEnd(data []byte, indent int) int {
	end := len(firstLine(data))
	for end < len(data) {
		line := firstLine(data[end:])
		content := bytes.TrimLeft(line, " ")
		depth := len(line) - len(content)
		if depth < indent && hasContent(content) {
			break
		}
		// The items of a list may be indented no further than its key.
		if depth == indent && hasContent(content) && !bytes.HasPrefix(content, []byte("- ")) {
			break
		}
		end += len(line)
	}
	return end
}

// hasContent is false for a blank line, a comment, and the lone quote that closes a text after a line break.
// None of those need be indented.
func hasContent(line []byte) bool { return len(bytes.Trim(line, "' \t\r\n")) > 0 && line[0] != '#' }

// unquote reads a single-quoted scalar; length is 0 if it never ends.
func unquote(data []byte) (text []byte, length int) {
	for at := 1; ; {
		quote := bytes.IndexByte(data[at:], '\'')
		if quote < 0 {
			return nil, 0
		}
		at += quote + 1
		if at == len(data) || data[at] != '\'' {
			return fold(bytes.ReplaceAll(data[1:at-1], []byte("''"), []byte("'"))), at
		}
		at++
	}
}

// fold joins a quoted scalar's lines: one break is a space, and each further one a newline.
func fold(text []byte) []byte {
	lines := bytes.Split(text, []byte("\n"))
	if len(lines) == 1 {
		return text
	}
	folded := append(make([]byte, 0, len(text)), bytes.TrimRight(lines[0], " \t\r")...)
	blanks := 0
	for i, line := range lines[1:] {
		line = bytes.TrimLeft(line, " \t\r")
		if i < len(lines)-2 {
			line = bytes.TrimRight(line, " \t\r")
			if len(line) == 0 {
				folded = append(folded, '\n')
				blanks++
				continue
			}
		}
		if blanks == 0 {
			folded = append(folded, ' ')
		}
		folded = append(folded, line...)
		blanks = 0
	}
	return folded
}
