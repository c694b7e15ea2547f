package report

import (
	"strconv"
	"strings"
	"unicode"
)

// Printable makes outside text inert on a terminal and in a workflow's log,
// where the runner obeys a leading :: and ##[ anywhere.
func Printable(text string) string {
	var safe strings.Builder
	for _, r := range strings.ToValidUTF8(text, "\uFFFD") {
		if unicode.IsGraphic(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	text = strings.ReplaceAll(safe.String(), "##[", `##\[`)
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		return strings.Replace(text, "::", `\::`, 1)
	}
	return text
}

// truncate cuts text to a number of bytes, and drops a character that this would split.
func truncate(text string, length int) string {
	return strings.ToValidUTF8(text[:min(len(text), length)], "")
}
