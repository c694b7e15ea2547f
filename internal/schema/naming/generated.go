package naming

import (
	"math"
	"strings"

	"github.com/drift/drift/internal/support/ascii"
	"github.com/drift/drift/internal/support/lazy"
)

// letterShares are the frequencies of the letters in English text, in percent, from a to z.
var letterShares = [26]float64{
	8.2, 1.5, 3.8, 4.3, 12.7, 2.2, 2.0, 3.0, 7.0, 0.2, 0.8, 4.0, 2.6,
	6.7, 7.5, 2.9, 0.15, 6.0, 6.3, 9.1, 2.8, 1.2, 1.4, 0.3, 1.6, 0.15,
}

type characterClass uint8

const (
	separator characterClass = iota
	small
	capital
	// laterCapital is a capital after another.
	laterCapital
	digit
)

// follows holds how often, in a name, a small letter, a capital and a digit come after each class.
var follows = [...]struct{ small, capital, digit float64 }{
	separator:    {small: 0.75, capital: 0.2, digit: 0.05},
	small:        {small: 0.87, capital: 0.11, digit: 0.02},
	capital:      {small: 0.7, capital: 0.25, digit: 0.05},
	laterCapital: {small: 0.12, capital: 0.85, digit: 0.03},
	digit:        {small: 0.25, capital: 0.35, digit: 0.4},
}

// prefixedID matches an id such as cus_NffrFeUfNV2Hib.
var prefixedID = lazy.Regexp(`^[a-z]+_[a-z0-9]*[A-Z][A-Za-z0-9]*$`)

// LooksGenerated reports whether text, after any prefix such as sk_live_, is far likelier to have been drawn at
// random from letters and digits than to be a name. Its score is the logarithm of the ratio of those two chances.
func LooksGenerated(text string) bool {
	const (
		shortest  = 12  // fewer characters are too little evidence
		threshold = 4.5 // odds of 90 to 1
		alphabet  = 62
		// Names seldom have three consonants in a row, and half of all random letters complete such a run.
		consonantRunScore = 0.9
	)
	if len(text) < shortest {
		return false
	}
	var score float64
	var start, consonants int
	previous := separator
	for i := range len(text) {
		c := text[i]
		consonants++
		if !isConsonant(c) {
			consonants = 0
		}
		if !ascii.IsLetter(c) && !ascii.IsDigit(c) {
			// A separator speaks for a name. If all before it reads as one, that is a prefix and scoring starts anew.
			previous = separator
			score = max(0, score-1)
			if score == 0 {
				start = i + 1
			}
			continue
		}
		if consonants > 2 {
			score += consonantRunScore
		}
		chance, class := chanceInName(previous, c)
		score -= math.Log(alphabet * chance)
		previous = class
	}
	if len(text)-start < shortest {
		return false
	}
	// A name seldom mixes snake_case with capitals, so there less will do.
	return score >= threshold || score > 0 && prefixedID().MatchString(text)
}

// chanceInName returns how likely a name is to go on with the letter or digit c, and the class of c.
func chanceInName(previous characterClass, c byte) (float64, characterClass) {
	switch {
	case ascii.IsDigit(c):
		return follows[previous].digit / 10, digit
	case !ascii.IsUpper(c):
		return follows[previous].small * letterShares[c-'a'] / 100, small
	}
	chance := follows[previous].capital * letterShares[c-'A'] / 100
	if previous == capital || previous == laterCapital {
		return chance, laterCapital
	}
	return chance, capital
}

func isConsonant(c byte) bool {
	return ascii.IsLetter(c) && strings.IndexByte("aeiouy", ascii.Lower(c)) < 0
}
