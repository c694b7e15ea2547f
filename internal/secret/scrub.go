package secret

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/lazy"
)

const redacted = "[redacted]"

// Redact replaces each of the secrets in a text that drift wrote.
func Redact(text string, secrets []string) string { return replaceAll(text, secrets, redacted) }

func replaceAll(text string, secrets []string, with string) string {
	var pairs []string
	for _, secret := range slices.SortedFunc(slices.Values(secrets), longestFirst) {
		if strings.Contains(text, secret) {
			pairs = append(pairs, secret, with)
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func longestFirst(a, b string) int { return len(b) - len(a) }

// hole marks a place that is already redacted. It counts as a word, and is nobody's own.
const hole = "\uE000"

var (
	wordPattern = lazy.Regexp(`[\pL\pN]+|` + hole)
	// encodedRun may be a value in base64 or hex.
	encodedRun = lazy.Regexp(`[A-Za-z0-9+=_-]{16,}`)
	// byteList is how Go prints a []byte, under %v, %#v and "% x".
	byteList = lazy.Regexp(`\b(?:(?:0x[0-9a-f]{1,2}|[0-9a-f]{2}|\d{1,3}),? ){3,}(?:0x)?[0-9a-f]{1,3}\b`)
)

// Scrub makes one short line of what a provider said, in which only its own wording is left.
// values are all that it was given: configuration, state and answers.
//
// A word stays if it is in the provider's vocabulary. So a value goes however it was encoded, and even if
// drift never saw it. A word that is also in a value stays only within a phrase of the provider's own:
// "Failed" stays in "Failed to morph manifest", and goes in "its phase is Failed".
func Scrub(text string, values []string, own *Vocabulary) string {
	const longestRead, longestShown = 8000, 500
	text = shorten(unescape(text), longestRead)
	text = replaceAll(text, withSymbols(values), hole)
	text = byteList().ReplaceAllString(text, hole)
	text = encodedRun().ReplaceAllStringFunc(text, func(run string) string {
		if naming.IsData(run) {
			return hole
		}
		return run
	})
	m := newMessage(text)
	for _, value := range values {
		m.markQuotes(value)
		m.markQuotes(unescape(value))
		m.markQuotes(fromBase64(value))
	}
	m.markOwn(own)
	return shorten(m.String(), longestShown)
}

// shorten makes one line of text, and cuts it between words.
func shorten(text string, longest int) string {
	isBlank := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	text = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, " "), isBlank), " ")
	if len(text) <= longest {
		return text
	}
	return text[:max(0, strings.LastIndexByte(text[:longest], ' '))] + "…"
}

// withSymbols returns the values that, like a password, would give something away by their punctuation alone.
func withSymbols(values []string) []string {
	var chosen []string
	for _, value := range values {
		if len(value) >= Shortest && !strings.Contains(value, " ") && strings.ContainsAny(value, "!#$%&*+<=>?@^|~") {
			chosen = append(chosen, value)
		}
	}
	return chosen
}

// fromBase64 returns the text that a value encodes, or "".
func fromBase64(value string) string {
	decoded, err := base64.StdEncoding.DecodeString(value)
	if err != nil || !utf8.Valid(decoded) {
		return ""
	}
	return string(decoded)
}

// message is a text as words, with what is known of each.
type message struct {
	text  string
	words []word
	// places has the indexes of each word, by its lower case.
	places map[string][]int
}

type word struct {
	start, end int
	lower      string
	// inValue is set if some value has the word, and pairInValue if the next word follows it there too.
	inValue, pairInValue bool
	// own is set if the provider has the word, and inOwnPhrase if it has it beside a neighbour that no value explains.
	own, inOwnPhrase bool
}

func newMessage(text string) *message {
	m := &message{text: text, places: map[string][]int{}}
	for i, span := range wordPattern().FindAllStringIndex(text, -1) {
		lower := strings.ToLower(text[span[0]:span[1]])
		m.words = append(m.words, word{start: span[0], end: span[1], lower: lower})
		m.places[lower] = append(m.places[lower], i)
	}
	return m
}

// markQuotes notes the words, and pairs of words, that a value has too.
func (m *message) markQuotes(value string) {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }
	previous := ""
	for lower := range strings.FieldsFuncSeq(strings.ToLower(value), isSeparator) {
		for _, i := range m.places[lower] {
			m.words[i].inValue = true
			if i > 0 && m.words[i-1].lower == previous {
				m.words[i-1].pairInValue = true
			}
		}
		previous = lower
	}
}

func (m *message) markOwn(own *Vocabulary) {
	var sought []string
	for i := range m.words {
		sought = append(sought, m.words[i].lower, m.pairAt(i))
	}
	own.LookUp(sought)
	// Without the executable, a word counts as the provider's unless it looks like an encoding.
	complete := own.Complete()
	for i, w := range m.words {
		m.words[i].own = w.lower != hole && (own.Has(w.lower) || !complete && isPlainWord(m.text[w.start:w.end]))
	}
	// A phrase is a run of words of which each pair is in the executable.
	for first := 0; first < len(m.words); {
		last := first
		explainedByValues := true
		for last+1 < len(m.words) && own.Has(m.pairAt(last)) {
			explainedByValues = explainedByValues && m.words[last].pairInValue
			last++
		}
		for ; first <= last; first++ {
			m.words[first].inOwnPhrase = !explainedByValues
		}
	}
}

var isPlainWord = regexp.MustCompile(`^(?:[A-Z]{2,5}|[A-Za-z][a-z]*(?:[A-Z][a-z]{2,})*)$`).MatchString

// pairAt returns a word and the next, with what lies between them.
func (m *message) pairAt(i int) string {
	return m.text[m.words[i].start:m.words[min(i+1, len(m.words)-1)].end]
}

var isSmallNumber = regexp.MustCompile(`^\d{1,3}$`).MatchString

// shows reports whether a word may stay.
func (m *message) shows(i int) bool {
	// A shorter word, such as "to" or a status, is in some value by chance.
	const shortestQuote = 4
	w := m.words[i]
	inQuotedPair := w.pairInValue || i > 0 && m.words[i-1].pairInValue
	isQuoted := inQuotedPair || w.inValue && len(w.lower) >= shortestQuote
	if isDigits(w.lower) {
		return isSmallNumber(w.lower) && !isQuoted
	}
	return w.own && (!isQuoted || w.inOwnPhrase)
}

func isDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }

// String puts one mark in the place of each run of words that may not stay.
func (m *message) String() string {
	var shown strings.Builder
	at, hiding := 0, false
	for i, w := range m.words {
		switch {
		case m.shows(i):
			shown.WriteString(m.text[at:w.end])
			hiding = false
		case !hiding:
			shown.WriteString(m.text[at:w.start] + redacted)
			hiding = true
		}
		at = w.end
	}
	return shown.String() + m.text[at:]
}

// Shortest is the length from which a known secret is sought in other text. A shorter one would be found by chance.
const Shortest = 6
