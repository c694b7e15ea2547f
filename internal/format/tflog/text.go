package tflog

import (
	"errors"
	"strings"

	"github.com/drift/drift/internal/support/lazy"
)

// parseText reads the pairs of one text entry. A value with newlines is
// written as "key=", then lines that start "  | ".
func parseText(lines []string) (fields, error) {
	entry := fields{}
	lastKey := ""
	var block strings.Builder
	for _, line := range lines {
		if text, inBlock := strings.CutPrefix(line, "  |"); inBlock {
			block.WriteString(strings.TrimPrefix(text, " "))
			block.WriteByte('\n')
			entry[lastKey] = block.String()
			continue
		}
		block.Reset()
		for rest := strings.TrimSpace(line); rest != ""; rest = strings.TrimSpace(rest) {
			key, value, found := strings.Cut(rest, "=")
			if !found {
				break
			}
			lastKey = key[strings.LastIndexByte(key, ' ')+1:]
			entry[lastKey], rest, found = cutValue(value)
			if !found {
				return nil, errors.New("a quoted value never ends, so the log is cut short; capture it again")
			}
		}
	}
	for _, l := range loggers {
		for _, key := range []string{l.requestBody, l.body} {
			if body, logged := entry[key]; logged {
				entry[key] = unescape(body)
			}
		}
	}
	return entry, nil
}

var markupSpace = strings.NewReplacer(`\t`, "\t", `\r`, "\r")

// unescape undoes what the logger did to characters that do not print. The logger does not escape backslashes, so
// a \t inside a JSON string is the body's own. Only one outside a string, or a \U, which JSON lacks, is the logger's.
func unescape(body string) string {
	if !strings.Contains(body, `\`) {
		return body
	}
	if strings.HasPrefix(strings.TrimSpace(markupSpace.Replace(body[:min(len(body), 100)])), "<") {
		return markupSpace.Replace(body)
	}
	plain := make([]byte, 0, len(body))
	inString := false
	for i := 0; i < len(body); i++ {
		if body[i] != '\\' || i+1 == len(body) {
			inString = inString != (body[i] == '"')
			plain = append(plain, body[i])
			continue
		}
		i++
		switch {
		case !inString && (body[i] == 't' || body[i] == 'r'):
			plain = append(plain, ' ')
		case inString && body[i] == 'U':
			plain = append(plain, `\u`...) // some other character, which makes the same shape
		default:
			plain = append(plain, '\\', body[i])
		}
	}
	return string(plain)
}

// stringList is how the logger writes a header that came several times.
var stringList = lazy.Regexp(`^\[(?:"(?:[^"\\]|\\.)*"(?:, )?)+\]`)

// cutValue cannot use strconv.Unquote: the logger escapes quotes, but not backslashes.
func cutValue(text string) (value, rest string, ok bool) {
	if list := stringList().FindString(text); list != "" {
		return list, text[len(list):], true
	}
	if !strings.HasPrefix(text, `"`) {
		value, rest, _ = strings.Cut(text, " ")
		return value, rest, true
	}
	for i := 1; i < len(text); i++ {
		if text[i] == '"' && text[i-1] != '\\' {
			return strings.ReplaceAll(text[1:i], `\"`, `"`), text[i+1:], true
		}
	}
	return "", "", false
}
