package pulumi

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/lazy"
)

// A dynamic provider's code is in its resources: JavaScript as text, and Python as a pickle in base64. Either also
// holds the values that the provider has captured from its program, and nothing marks the secrets among those.

var (
	quoted = lazy.Regexp(`"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'`)
	// printable matches the strings of a pickle.
	printable = lazy.Regexp(`[ -~]{2,}`)
	anyWord   = lazy.Regexp(`\w+`)
	// identifier matches a word that is spelled like a name in code, and not like a token or a password.
	identifier = lazy.Regexp(`^(?:[A-Za-z_]+|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)$`)
)

// readable returns the text of some code, and the strings in it.
func readable(code string) (text string, literals []string) {
	if pickle, err := base64.StdEncoding.DecodeString(code); err == nil {
		literals = printable().FindAllString(string(pickle), -1)
		return strings.Join(literals, "\n"), literals
	}
	for _, match := range quoted().FindAllStringSubmatch(code, -1) {
		literals = append(literals, match[1]+match[2])
	}
	return code, literals
}

// wordsOfCode returns the names that it uses, among which are the variables and the fields that it reads.
func wordsOfCode(code string) []string {
	text, _ := readable(code)
	return slices.DeleteFunc(collect.SortedUnion(anyWord().FindAllString(text, -1)), func(word string) bool {
		return !identifier().MatchString(word) || naming.LooksRandom(word)
	})
}

// withoutCaptured takes out of an error each string that the code may have captured.
// One that stands in the failing statement is part of the source.
func withoutCaptured(text, code string, sites []finding.Site) string {
	_, literals := readable(code)
	return secret.Redact(text, slices.DeleteFunc(literals, func(literal string) bool {
		return len(literal) <= secret.Shortest || len(sites) > 0 && strings.Contains(sites[0].Code, literal)
	}))
}
