package secret

import (
	"html"
	"net/url"
	"strconv"
	"strings"

	"github.com/drift/drift/internal/support/lazy"
)

var (
	backslashEscape = lazy.Regexp(`\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|x[0-9a-fA-F]{2}|[abfnrtv"'/\\])`)
	percentEscapes  = lazy.Regexp(`(?:%[0-9a-fA-F]{2})+`)
)

// unescape undoes the escapes of Go, JSON, URLs and HTML, wherever they stand in a text.
func unescape(text string) string {
	// An error that quotes JSON, which holds JSON in a string, has three layers.
	const mostLayers = 4
	for range mostLayers {
		if !strings.ContainsAny(text, `\%&`) {
			break
		}
		text = backslashEscape().ReplaceAllStringFunc(text, unescapeBackslash)
		text = percentEscapes().ReplaceAllStringFunc(text, func(escapes string) string {
			plain, _ := url.PathUnescape(escapes) // the pattern matches only what it takes
			return plain
		})
		text = html.UnescapeString(text)
	}
	return text
}

func unescapeBackslash(escape string) string {
	plain, err := strconv.Unquote(`"` + escape + `"`)
	switch {
	case err == nil:
		return plain
	case len(escape) == 2:
		return escape[1:]
	}
	return " " // half of a surrogate pair
}
