package program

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
	const bytesPerWord = 128
	set := make(wordSet, len(text)/bytesPerWord+1)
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
