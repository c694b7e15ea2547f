package program

import (
	"bytes"
	"iter"
	"unicode"
)

// wordSet is a Bloom filter of a file's identifiers, which saves searching most files for a name.
type wordSet []uint64

func hashWord[T string | []byte](word T) uint32 {
	hash := uint32(2166136261) // FNV-1a
	for i := range len(word) {
		hash = (hash ^ uint32(word[i])) * 16777619
	}
	return hash
}

func wordsOf(text []byte) wordSet {
	const bytesPerElement = 128 // half a bit for each byte of source leaves the filter sparse
	set := make(wordSet, len(text)/bytesPerElement+1)
	for start, end := 0, 0; start < len(text); start = end + 1 {
		for end = start; end < len(text) && isWordByte(text[end]); {
			end++
		}
		if end > start {
			index, bit := set.position(hashWord(text[start:end]))
			set[index] |= bit
		}
	}
	return set
}

func (s wordSet) position(hash uint32) (index int, bit uint64) {
	return int(hash>>6) % len(s), 1 << (hash & 63)
}

func (s wordSet) mayHave(word string) bool {
	index, bit := s.position(hashWord(word))
	return s[index]&bit != 0
}

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// nextWord returns the first word of text, and what follows it.
func nextWord(text []byte) (word string, rest []byte) {
	start := 0
	for start < len(text) && !isWordByte(text[start]) {
		start++
	}
	end := start
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	return string(text[start:end]), text[end:]
}

func isWordAt(text []byte, start, end int) bool {
	return (start == 0 || !isWordByte(text[start-1])) && (end == len(text) || !isWordByte(text[end]))
}

func separatesWords(r rune) bool { return r > unicode.MaxASCII || !isWordByte(byte(r)) }

// occurrences yields the offset of each occurrence of needle in text.
func occurrences(text []byte, needle string) iter.Seq[int] {
	return func(yield func(int) bool) {
		wanted := []byte(needle)
		for from := 0; ; {
			n := bytes.Index(text[from:], wanted)
			if n < 0 || !yield(from+n) {
				return
			}
			from += n + 1
		}
	}
}
