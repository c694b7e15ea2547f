package secret

import (
	"bytes"
	"encoding/binary"
	"strings"
	"sync"
)

// Vocabulary knows which words are a provider's own: those in its executable's constants, in any letter case.
// Go stores strings with nothing between them, so a part of a word counts too. It is safe for concurrent use.
type Vocabulary struct {
	// text is in lower case, and is read on first use.
	text func() []byte
	// marker is in the text if the executable really is the provider.
	marker string

	mutex sync.Mutex
	known map[string]bool
}

// NewVocabulary takes the words of an executable.
// Every such provider has the marker among its constants; a script or a packed executable has not.
func NewVocabulary(executable, marker string) *Vocabulary {
	return newVocabulary(marker, func() []byte {
		text := constantsOf(executable)
		if !bytes.Contains(text, []byte(strings.ToLower(marker))) {
			return nil
		}
		return text
	})
}

func newVocabulary(marker string, read func() []byte) *Vocabulary {
	return &Vocabulary{text: sync.OnceValue(read), marker: marker, known: map[string]bool{}}
}

// Declaring returns a vocabulary that also has the words which the provider has declared, as in its schema.
func (v *Vocabulary) Declaring(words []string) *Vocabulary {
	return v.With(newVocabulary("", func() []byte { return []byte(strings.ToLower(strings.Join(words, "\n"))) }))
}

// With returns a vocabulary that also has the words of others.
func (v *Vocabulary) With(others ...*Vocabulary) *Vocabulary {
	return newVocabulary(v.marker, func() []byte {
		texts := [][]byte{v.text()}
		for _, other := range others {
			texts = append(texts, other.text())
		}
		return bytes.Join(texts, []byte("\n"))
	})
}

// Learn adds words that are not in the executable, as those of a script that it runs.
func (v *Vocabulary) Learn(words []string) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	for _, word := range words {
		v.known[strings.ToLower(word)] = true
	}
}

// Complete reports whether the executable could be read. If not, only the declared words are known.
func (v *Vocabulary) Complete() bool { return v.Has(v.marker) }

// Has reports whether a word or phrase is the provider's own.
func (v *Vocabulary) Has(word string) bool {
	v.LookUp([]string{word})
	v.mutex.Lock()
	defer v.mutex.Unlock()
	return v.known[strings.ToLower(word)]
}

// LookUp searches for many words in one pass, after which Has answers for them at once.
func (v *Vocabulary) LookUp(words []string) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	var unknown []string
	for _, word := range words {
		word = strings.ToLower(word)
		if _, isKnown := v.known[word]; !isKnown {
			v.known[word] = false
			unknown = append(unknown, word)
		}
	}
	if len(unknown) == 0 {
		return
	}
	for _, word := range wordsIn(v.text(), unknown) {
		v.known[word] = true
	}
}

// wordsIn returns those of the words that text contains. A large provider has tens of megabytes of text,
// so it is read once, and each position is compared only with the words that have a like start.
func wordsIn(text []byte, words []string) []string {
	const startLength, bucketBits = 4, 16
	bucketOf := func(start []byte) uint32 {
		const goldenRatio = 2654435761 // Knuth's multiplicative hash
		return binary.LittleEndian.Uint32(start) * goldenRatio >> (32 - bucketBits)
	}
	var found []string
	buckets := make([][]string, 1<<bucketBits)
	sought := 0
	for _, word := range words {
		switch {
		case len(word) >= startLength && len(words) > 1:
			bucket := bucketOf([]byte(word))
			buckets[bucket] = append(buckets[bucket], word)
			sought++
		case bytes.Contains(text, []byte(word)):
			found = append(found, word)
		}
	}
	for at := 0; sought > 0 && at+startLength <= len(text); at++ {
		bucket := &buckets[bucketOf(text[at:])]
		for i := len(*bucket) - 1; i >= 0; i-- {
			word := (*bucket)[i]
			if len(word) <= len(text)-at && string(text[at:at+len(word)]) == word {
				found = append(found, word)
				*bucket = append((*bucket)[:i], (*bucket)[i+1:]...)
				sought--
			}
		}
	}
	return found
}
