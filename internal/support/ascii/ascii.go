// Package ascii classifies single bytes. It is for the loops that see every byte of a body, where decoding runes
// would cost too much.
package ascii

// IsDigit reports whether c is 0 to 9.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsLetter reports whether c is a to z, in either case.
func IsLetter(c byte) bool { return 'a' <= Lower(c) && Lower(c) <= 'z' }

// IsUpper reports whether c is A to Z.
func IsUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// Lower returns a letter in lower case. It turns no other byte into a letter.
func Lower(c byte) byte { return c | 0x20 }

// SkipDigits returns what follows the digits that s starts with.
func SkipDigits(s []byte) []byte {
	for len(s) > 0 && IsDigit(s[0]) {
		s = s[1:]
	}
	return s
}

// AllDigits reports whether s holds nothing but digits. It does if it is empty.
func AllDigits(s []byte) bool { return len(SkipDigits(s)) == 0 }
