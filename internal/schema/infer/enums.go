package infer

import (
	"bytes"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/ascii"
)

// LongestWord is the length of the longest string that can be kept, which is the name of a type.
const LongestWord = 80

// A constant in an SDK stays within these bounds. Ids and tokens mostly do not.
const (
	longestConstant    = 40
	mostConstantDigits = 3
)

var (
	// enumWords end the keys that announce an enum.
	enumWords = naming.NewWordList(`status statuses state states type types kind mode phase stage tier level severity
		priority health visibility protocol role permission policy strategy direction category class
		arch architecture algorithm method scheme lifecycle action effect operator unit`)
	// addressWords are in the keys of a postal address, whose "state" is where somebody lives.
	addressWords = naming.NewWordList(`city street zip zipcode postal postcode`)
)

// isWord reports whether text, which is not empty, is spelled like a constant in an SDK.
func isWord(text []byte) bool {
	if len(text) > longestConstant || !ascii.IsLetter(text[0]) {
		return false
	}
	digits := 0
	for _, c := range text {
		if ascii.IsDigit(c) {
			digits++
		} else if !ascii.IsLetter(c) && c != '_' && c != '-' {
			return false
		}
	}
	return digits <= mostConstantDigits && !naming.LooksRandom(string(text))
}

// isTypeName reports whether text is made of words, as "log alert" and "Microsoft.Compute/disks" are.
func isTypeName(text []byte) bool {
	if len(text) > LongestWord {
		return false
	}
	parts := bytes.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ./:#", r) })
	return len(parts) > 0 && !slices.ContainsFunc(parts, func(part []byte) bool { return !isWord(part) })
}

func decideEnum(n *schema.Node, at place) {
	if n.Seen == nil {
		if at.noWords {
			n.Enum = nil
		}
		return
	}
	n.Seen.Open = n.Seen.Open || at.noWords
	n.Enum = nil
	if isEnum(n.Seen, at.path.Key(), at.parent) {
		n.Enum = n.Words()
	}
}

// isEnum decides whether the words under key may be stored. Repetition alone is no proof, since an account's one
// user name repeats too. It takes a key that announces an enum, or several repeated values spelled like codes.
func isEnum(seen *schema.Tally, key string, parent *schema.Node) bool {
	if seen.Open || len(seen.Words) == 0 || seen.HasTypeNames() || key == "" {
		return false
	}
	if enumWords.Ends(key) {
		isPostal := strings.EqualFold(key, "state") && slices.ContainsFunc(parent.FieldNames(), addressWords.In)
		return !isPostal
	}
	if len(seen.Words) == 1 || naming.IsPersonal(key) {
		return false
	}
	for _, word := range seen.Words {
		count := seen.Count(func(o schema.Observation) bool { return o.Word == word.Text })
		if count < 2 || !isCode(word.Text) {
			return false
		}
	}
	return true
}

// isCode reports whether a word is spelled as no person would spell a name, like "rw" or "IN_PROGRESS".
func isCode(word string) bool {
	const longestShortCode = 2
	isConstant := word == strings.ToUpper(word) && strings.Contains(word, "_")
	return len(word) <= longestShortCode || isConstant
}
