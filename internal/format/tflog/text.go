package tflog

import (
	"errors"
	"strings"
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
			if entry[lastKey], rest, found = cutValue(value); !found {
				return nil, errors.New("a quoted value never ends, so the log is cut short; capture it again")
			}
		}
	}
	return entry, nil
}

// cutValue cannot use strconv.Unquote: the logger escapes quotes, but not backslashes.
func cutValue(text string) (value, rest string, ok bool) {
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
