package traffic

import (
	"cmp"
	"strings"

	"github.com/drift/drift/internal/support/lazy"
)

var (
	// graphQLStart captures an operation's name, if any, and its first field or fragment.
	graphQLStart = lazy.Regexp(`^\s*(?:(?:query|mutation)\s*(\w*)[^{]*)?\{\s*(?:\.\.\.\s*|\w+\s*:\s*)?(\w+)`)
	// graphQLProse matches strings and comments, which may hold braces.
	graphQLProse    = lazy.Regexp(`(?s)""".*?"""|"(?:[^"\\\n]|\\.)*"|#[^\r\n]*|\x{FEFF}`)
	graphQLFragment = lazy.Regexp(`^[\s,]*fragment\s+\w+\s+on\s`)
)

// graphQLOperation names the first operation of a GraphQL document, and is empty for any other text.
func graphQLOperation(document string) string {
	document = graphQLProse().ReplaceAllString(document, " ")
	for graphQLFragment().MatchString(document) {
		document = afterBraces(document)
	}
	if match := graphQLStart().FindStringSubmatch(strings.TrimLeft(document, ", \t\r\n")); match != nil {
		return cmp.Or(match[1], match[2])
	}
	return ""
}

// afterBraces returns what follows the first balanced pair of braces.
func afterBraces(text string) string {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				return text[i+1:]
			}
		}
	}
	return ""
}
