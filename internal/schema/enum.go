package schema

import (
	"bytes"
	"slices"
	"strings"
)

// LongestWord is the length of the longest string that can be kept, which is the name of a type.
const LongestWord = 80

const (
	maxEnumSize   = 24
	maxWordLength = 40
	maxWordDigits = 3
)

var (
	enumWords = NewVocabulary(`status statuses state states type types kind mode phase stage tier level severity
		priority health visibility protocol role permission policy strategy direction category class
		arch architecture algorithm method scheme lifecycle action effect operator unit`)
	personalWords = NewVocabulary(`name names user username login owner author by initials id ids code slug
		city country host region zone location value values alias label labels tag tags ref branch`)
	addressWords = NewVocabulary(`city street zip zipcode postal postcode`)
)

// isWord reports whether s is spelled like a constant in an SDK.
func isWord(s []byte) bool {
	if len(s) > maxWordLength || !isLetter(s[0]) {
		return false
	}
	digits := 0
	for _, c := range s {
		if isDigit(c) {
			digits++
		} else if !isLetter(c) && c != '_' && c != '-' {
			return false
		}
	}
	return digits <= maxWordDigits && !looksRandom(string(s))
}

// isTypeName also takes the spaces, dots and slashes that the names of types have.
func isTypeName(s []byte) bool {
	parts := bytes.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(" ./:#", r) })
	return len(s) <= LongestWord && len(parts) > 0 && !slices.ContainsFunc(parts, func(part []byte) bool { return !isWord(part) })
}

// word is one of the few strings that a node has had.
type word struct {
	text string
	// label stands for the word together with its key.
	label Digest
	// typeName marks one that is kept only if it turns out to name a variant.
	typeName bool
	look     packedLook
}

// sawWord returns the number of s among the words, from 1, or else 0.
func (t *Tally) sawWord(s []byte, options *Options) uint8 {
	if number := t.numberOf(string(s)); number > 0 {
		return number
	}
	text := string(s)
	plain := isWord(s)
	t.open = !plain && (t.role != kindRole || !isTypeName(s)) || options.HoldsSecret(text)
	if t.open {
		return 0
	}
	if options.isUsers(text) {
		text = Withheld
		plain = true
	}
	t.addWord(word{text: text, label: DigestOf(t.key)*3 ^ DigestOf(text), typeName: !plain})
	return t.numberOf(text)
}

func (t *Tally) numberOf(text string) uint8 {
	for i := range t.words {
		if t.words[i].text == text {
			return uint8(i + 1)
		}
	}
	return 0
}

func (t *Tally) addWord(w word) {
	switch {
	case t.open || slices.ContainsFunc(t.words, func(known word) bool { return known.text == w.text }):
	case len(t.words) < maxEnumSize:
		t.words = append(t.words, w)
	default:
		t.open = true
	}
}

// Words returns the node's strings if they could all be members of an enum.
// A few samples may not prove an enum, yet still add to a known one.
func (n *Node) Words() []string {
	if n.Enum == nil && n.Seen != nil && n.Seen.hasTypeNames() {
		return nil
	}
	return n.AllWords()
}

// AllWords also returns strings that are spelled like the names of types.
func (n *Node) AllWords() []string {
	if n.Enum != nil || n.Seen == nil || n.Seen.open {
		return n.Enum
	}
	var words []string
	for _, w := range n.Seen.words {
		words = append(words, w.text)
	}
	slices.Sort(words)
	return words
}

func (t *Tally) hasTypeNames() bool {
	return slices.ContainsFunc(t.words, func(w word) bool { return w.typeName })
}

// isEnum decides whether the words under key may be stored. Repetition alone
// is no proof, since an account's one user name repeats too: it takes a key
// that announces an enum, or several repeated values spelled like codes.
func (t *Tally) isEnum(key string, parent *Node) bool {
	if t.open || len(t.words) == 0 || t.hasTypeNames() || key == "" {
		return false
	}
	if enumWords.Ends(key) {
		return !strings.EqualFold(key, "state") || !slices.ContainsFunc(parent.FieldNames(), addressWords.In)
	}
	const longestCode = 2
	return len(t.words) > 1 && !personalWords.In(key) && !slices.ContainsFunc(t.words, func(w word) bool {
		constant := w.text == strings.ToUpper(w.text) && strings.Contains(w.text, "_")
		return len(w.text) > longestCode && !constant || t.Count(func(s Observation) bool { return s.Word == w.text }) < 2
	})
}

func unionEnums(a, b []string) []string {
	if a == nil || b == nil {
		return nil
	}
	return sortedUnion(a, b)
}
