package naming

import (
	"github.com/drift/drift/internal/support/ascii"
)

// LooksRandom spots generated ids by their long numbers, or by how often letters, digits and cases
// alternate within one word.
func LooksRandom(text string) bool {
	const (
		shortestNumber  = 4 // names have shorter ones, as in ipv4 or sha256
		longestStandard = 5 // as in ed25519
	)
	var word wordMix
	var digitRun, longestRun int
	for i := range len(text) {
		c := text[i]
		if ascii.IsDigit(c) {
			digitRun++
			longestRun = max(longestRun, digitRun)
		} else {
			digitRun = 0
		}
		word.add(c)
		if word.isRandom() {
			return true
		}
	}
	if longestRun < shortestNumber {
		return false
	}
	withoutStandards := standardNumber().ReplaceAllString(text, "_")
	return longestRun > longestStandard || withoutStandards == text || LooksRandom(withoutStandards)
}

// wordMix counts how the kinds of character alternate in a run of letters and digits.
type wordMix struct {
	length, capitals              int
	letterToDigit, smallToCapital int
	previous                      byte
}

// add takes the next character. Any but a letter or digit starts a new word.
func (w *wordMix) add(c byte) {
	switch {
	case ascii.IsDigit(c):
		if ascii.IsLetter(w.previous) {
			w.letterToDigit++
		}
	case ascii.IsUpper(c):
		w.capitals++
		if isSmall(w.previous) {
			w.smallToCapital++
		}
	case !ascii.IsLetter(c):
		*w = wordMix{}
		return
	}
	w.length++
	w.previous = c
}

// isRandom holds for hex such as a1b2c3, and for a long word of which two fifths are capitals.
// A camelCase name, even one like isDnsForIpV6OnByDefault, has fewer.
func (w *wordMix) isRandom() bool {
	mixesCases := w.length >= 20 && w.smallToCapital >= 4 && w.capitals*5 >= w.length*2
	return w.letterToDigit >= 3 || mixesCases
}
