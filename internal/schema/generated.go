package schema

import (
	"math"
	"regexp"
	"strings"
)

// letterShares are those of English text, in percent, from a to z.
var letterShares = [26]float64{8.2, 1.5, 3.8, 4.3, 12.7, 2.2, 2.0, 3.0, 7.0, 0.2, 0.8, 4.0, 2.6, 6.7, 7.5, 2.9, 0.15, 6.0, 6.3, 9.1, 2.8, 1.2, 1.4, 0.3, 1.6, 0.15}

type characterClass uint8

const (
	separator characterClass = iota
	lower
	capital
	// capitals is a capital after another.
	capitals
	digit
)

// follows holds how often, in a name, a small letter, a capital and a digit follow each class.
var follows = [...][3]float64{
	separator: {0.75, 0.2, 0.05}, lower: {0.87, 0.11, 0.02}, capital: {0.7, 0.25, 0.05}, capitals: {0.12, 0.85, 0.03}, digit: {0.25, 0.35, 0.4},
}

// looksGenerated reports whether text, after any prefix such as sk_live_, is far likelier to be drawn at random from
// letters and digits than to be a name. It sums the logarithm of that ratio over the characters.
func looksGenerated(text string) bool {
	const (
		shortest, threshold = 12, 4.5
		alphabet            = 62
		// Names seldom have three consonants in a row, and half of all random letters complete such a run.
		consonantRun = 0.9
	)
	sum := 0.0
	start := 0
	previous := separator
	consonants := 0
	for i := 0; i < len(text) && len(text) >= shortest; i++ {
		c := text[i]
		inName := 0.0
		switch {
		case isDigit(c):
			inName = follows[previous][2] / 10
			previous = digit
			consonants = 0
		case !isLetter(c):
			sum = max(0, sum-1)
			previous = separator
			consonants = 0
			if sum == 0 {
				start = i + 1
			}
			continue
		case c >= 'a':
			inName = follows[previous][0] * letterShares[c-'a'] / 100
			previous = lower
		case previous == capital || previous == capitals:
			inName = follows[previous][1] * letterShares[c-'A'] / 100
			previous = capitals
		default:
			inName = follows[previous][1] * letterShares[c-'A'] / 100
			previous = capital
		}
		consonants++
		if !isLetter(c) || strings.IndexByte("aeiouy", c|0x20) >= 0 {
			consonants = 0
		} else if consonants > 2 {
			sum += consonantRun
		}
		sum -= math.Log(alphabet * inName)
	}
	// A name seldom mixes snake_case with capitals, so there less will do.
	return len(text)-start >= shortest && (sum >= threshold || sum > 0 && prefixedID.MatchString(text))
}

var prefixedID = regexp.MustCompile(`^[a-z]+_[a-z0-9]*[A-Z][A-Za-z0-9]*$`)
