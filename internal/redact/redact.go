// Package redact is the last line of defence for text that drift did not write.
package redact

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/drift/drift/internal/schema"
)

// Text replaces each secret in text.
func Text(text string, secrets []string) string {
	var pairs []string
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) }) {
		if strings.Contains(text, secret) {
			pairs = append(pairs, secret, "[redacted]")
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// encoded matches a long word, which may be a value in some encoding.
var encoded = regexp.MustCompile(`[A-Za-z0-9+=_-]{16,}`)

// Said takes values out of what a provider said, in each spelling that Go or JSON
// would print, and makes one short line of it. Very short values would match
// ordinary words, and are left.
func Said(text string, values []string) string {
	const shortest, longestText = 4, 500
	var spellings []string
	for _, value := range values {
		if len(value) < shortest {
			continue
		}
		quoted := strconv.Quote(value)
		spellings = append(spellings, value, quoted[1:len(quoted)-1], url.QueryEscape(value), base64.RawStdEncoding.EncodeToString([]byte(value)), hex.EncodeToString([]byte(value)))
		spellings = append(spellings, strings.Split(value, "\n")...)
	}
	text = Text(text, slices.DeleteFunc(spellings, func(spelling string) bool { return len(spelling) < shortest }))
	text = encoded.ReplaceAllStringFunc(text, func(word string) string {
		if schema.IsData(word) {
			return "[redacted]"
		}
		return word
	})
	if text = strings.Join(strings.Fields(text), " "); len(text) > longestText {
		text = strings.ToValidUTF8(text[:longestText], "") + "…"
	}
	return text
}
