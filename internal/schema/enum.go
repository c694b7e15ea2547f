package schema

import (
	"slices"
	"strings"
)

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

func (t *Tally) sawWord(s []byte, options *Options) {
	for i := range t.words {
		if t.words[i].word == string(s) {
			t.words[i].count++
			return
		}
	}
	if isWord(s) && !options.holdsSecret(string(s)) {
		t.addWord(string(s), 1)
	} else {
		t.openEnum()
	}
}

func (t *Tally) addWord(word string, count int) {
	i := slices.IndexFunc(t.words, func(w wordCount) bool { return w.word == word })
	switch {
	case t.open:
	case i >= 0:
		t.words[i].count += count
	case len(t.words) < maxEnumSize:
		t.words = append(t.words, wordCount{word, count})
	default:
		t.openEnum()
	}
}

func (t *Tally) openEnum() { t.open, t.words = true, nil }

// Words returns the node's strings if they could all be members of an enum.
// A few samples may not prove an enum, yet still add to a known one.
func (n *Node) Words() []string {
	if n.Enum != nil || n.Seen == nil {
		return n.Enum
	}
	var words []string
	for _, w := range n.Seen.words {
		words = append(words, w.word)
	}
	slices.Sort(words)
	return words
}

// Outside counts the strings that are not members of enum.
func (t *Tally) Outside(enum []string) int {
	total := 0
	for _, w := range t.words {
		if !slices.Contains(enum, w.word) {
			total += w.count
		}
	}
	return total
}

// isEnum decides whether the words under key may be stored. Repetition alone
// is no proof, since an account's one user name repeats too: it takes a key
// that announces an enum, or several repeated values spelled like codes.
func (t *Tally) isEnum(key string, parent *Node) bool {
	if len(t.words) == 0 || key == "" {
		return false
	}
	if enumWords.Ends(key) {
		return !strings.EqualFold(key, "state") || !slices.ContainsFunc(parent.FieldNames(), addressWords.In)
	}
	const longestCode = 2
	return len(t.words) > 1 && !personalWords.In(key) && !slices.ContainsFunc(t.words, func(w wordCount) bool {
		constant := w.word == strings.ToUpper(w.word) && strings.Contains(w.word, "_")
		return w.count < 2 || len(w.word) > longestCode && !constant
	})
}

func unionEnums(a, b []string) []string {
	if a == nil || b == nil {
		return nil
	}
	union := slices.Concat(a, b)
	slices.Sort(union)
	return slices.Compact(union)
}
