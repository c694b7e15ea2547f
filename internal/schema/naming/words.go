// Package naming judges a key or a URL segment by its spelling alone.
//
// It takes one name, and says which words it has, whether it is data such as an id or an address, and what role
// the value under it plays in its object. It assumes that APIs name things in English. Every answer is a guess,
// so callers prefer evidence from the samples wherever they have some.
package naming

import (
	"slices"
	"strings"
	"unicode"

	"github.com/drift/drift/internal/support/ascii"
)

// Words splits a snake_case, kebab-case or camelCase name into lower-case words.
func Words(name string) []string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	var words []string
	for _, part := range strings.FieldsFunc(name, isSeparator) {
		start := 0
		for i := 1; i < len(part); i++ {
			if startsWord(part, i) {
				words = append(words, strings.ToLower(part[start:i]))
				start = i
			}
		}
		words = append(words, strings.ToLower(part[start:]))
	}
	return words
}

// startsWord reports whether a camelCase name has a new word at i: at the N of "hostName" and of "DNSName",
// but not at the D of "IDs".
func startsWord(name string, i int) bool {
	if !ascii.IsUpper(name[i]) {
		return false
	}
	return isSmall(name[i-1]) || i+2 < len(name) && isSmall(name[i+1])
}

// isSmall takes a byte of a letter or digit. Letters beyond ASCII count as small ones.
func isSmall(c byte) bool { return c > 'Z' }

// WordList is a set of lower-case words.
type WordList map[string]bool

// NewWordList makes a list of the words in text.
func NewWordList(text string) WordList {
	list := WordList{}
	for word := range strings.FieldsSeq(text) {
		list[word] = true
	}
	return list
}

// Ends reports whether the last word of name is in the list.
func (l WordList) Ends(name string) bool {
	words := Words(name)
	return len(words) > 0 && l[words[len(words)-1]]
}

// In reports whether any word of name is in the list.
func (l WordList) In(name string) bool {
	return slices.ContainsFunc(Words(name), func(word string) bool { return l[word] })
}

// Covers reports whether every word of name is in the list. It does for a name with no words.
func (l WordList) Covers(name string) bool {
	return !slices.ContainsFunc(Words(name), func(word string) bool { return !l[word] })
}
