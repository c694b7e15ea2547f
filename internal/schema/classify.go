package schema

import (
	"bytes"
	"net/netip"
	"time"
	"unicode"

	"github.com/drift/drift/internal/support/ascii"
)

// Classify returns the format of a string, which must not be empty. It runs on every string of every
// sample, so it rejects most text within a few bytes.
func Classify(s []byte) FormatCode {
	const isoDate = "0000-00-00"
	if len(s) == uuidLength && isUUID(s) {
		return uuidCode
	}
	if len(s) >= len(isoDate) && s[4] == '-' && fitsDigits(s, isoDate) {
		return classifyTime(s[len(isoDate):])
	}
	mayBeNumber := ascii.IsDigit(s[0]) || isSign(s[0])
	if mayBeNumber && isNumeric(s) {
		return numericCode
	}
	mayBeAddress := charClasses[s[0]]&charClasses[s[len(s)-1]]&addressClass != 0
	if mayBeAddress {
		if code := classifyAddress(s); code != TextCode {
			return code
		}
	}
	if isURL(s) {
		return urlCode
	}
	if len(s) >= len(time.RFC1123) && s[3] == ',' {
		if _, err := time.Parse(time.RFC1123, string(s)); err == nil {
			return httpTimeCode
		}
	}
	if code := classifyDate(s); code != TextCode {
		return code
	}
	return classifyIdentifier(s)
}

const uuidLength = 36

func isSign(c byte) bool { return c == '+' || c == '-' }

// classifyIdentifier knows the ids that have parts: ARNs, URNs and resource paths.
func classifyIdentifier(s []byte) FormatCode {
	const (
		shortest    = 12
		arnColons   = 5 // arn:partition:service:region:account:resource
		pathSlashes = 3 // two collections, each with a member
	)
	switch {
	case len(s) < shortest:
		return TextCode
	case string(s[:4]) == "arn:" && bytes.Count(s, []byte(":")) >= arnColons:
		return arnCode
	case string(s[:4]) == "urn:":
		return urnCode
	case bytes.IndexByte(s, '/') >= 0 && bytes.Count(s[1:], []byte("/")) >= pathSlashes:
		return classifyPath(bytes.TrimPrefix(s, []byte("/")))
	}
	return TextCode
}

// classifyPath wants collections and their members in turn, as in projects/p/zones/z.
func classifyPath(s []byte) FormatCode {
	// Only the letter case of the first two collections counts. Deeper ones differ with the type of resource.
	const secondCollection = 2
	isNoLetter := func(r rune) bool { return r > 'z' || !ascii.IsLetter(byte(r)) }
	code := lowerPathCode
	position := 0
	for segment := range bytes.SplitSeq(s, []byte("/")) {
		isCollection := position%2 == 0
		switch {
		case len(segment) == 0:
			return TextCode
		case isCollection && bytes.ContainsFunc(segment, isNoLetter):
			return TextCode
		case position == 0 && !bytes.HasSuffix(segment, []byte("s")):
			return TextCode
		case isCollection && position <= secondCollection && bytes.ContainsFunc(segment, unicode.IsUpper):
			code = resourcePathCode
		}
		position++
	}
	return code
}

// InMarkup refines the format of s for XML, where integers and booleans are text too.
func (c FormatCode) InMarkup(s []byte) FormatCode {
	switch {
	case c == numericCode && ascii.AllDigits(s[1:]):
		return integerCode
	case string(s) == "true" || string(s) == "false":
		return boolCode
	}
	return c
}

// WidthInMarkup returns the width of s, if the code says that it is an integer in XML.
func (c FormatCode) WidthInMarkup(s []byte) Width {
	if c != integerCode {
		return Int32
	}
	return WidthOf(bytes.TrimLeft(s, "+-0"), s[0] == '-')
}

// classifyTime judges what follows a date. Fractions and the spelling of UTC
// do not count, because Go's RFC 3339 parser takes them all.
func classifyTime(s []byte) FormatCode {
	if len(s) == 0 {
		return dateCode
	}
	if !fitsDigits(s[1:], "00:00:00") {
		return TextCode
	}
	if s[0] == ' ' {
		return spacedTimeCode
	}
	zone := s[len("T00:00:00"):]
	if len(zone) > 1 && zone[0] == '.' {
		zone = ascii.SkipDigits(zone[1:])
	}
	signed := len(zone) > 0 && isSign(zone[0])
	switch {
	case s[0] != 'T':
		return TextCode
	case len(zone) == 0:
		return localTimeCode
	case string(zone) == "Z", signed && len(zone) == len("+00:00") && fitsDigits(zone[1:], "00:00"):
		return timestampCode
	case signed && len(zone) == len("+0000") && fitsDigits(zone[1:], "0000"):
		return basicZoneTimeCode
	}
	return TextCode
}

// fitsDigits reports whether s starts like layout, where 0 is any digit.
func fitsDigits(s []byte, layout string) bool {
	if len(s) < len(layout) {
		return false
	}
	for i := range len(layout) {
		if s[i] != layout[i] && (layout[i] != '0' || !ascii.IsDigit(s[i])) {
			return false
		}
	}
	return true
}

func isUUID(s []byte) bool {
	if s[8] != '-' || s[13] != '-' || s[18] != '-' || s[23] != '-' {
		return false
	}
	hexDigits := 0
	for _, c := range s {
		hexDigits += int(charClasses[c] & hexClass)
	}
	return hexDigits == 32
}

func isNumeric(s []byte) bool {
	if !ascii.IsDigit(s[0]) {
		s = s[1:]
	}
	rest := ascii.SkipDigits(s)
	if len(rest) == len(s) {
		return false
	}
	if len(rest) > 1 && rest[0] == '.' {
		rest = ascii.SkipDigits(rest[1:])
	}
	// An exponent needs its sign, or hex ids such as 12e45 would count.
	if len(rest) > 2 && ascii.Lower(rest[0]) == 'e' && isSign(rest[1]) {
		rest = ascii.SkipDigits(rest[2:])
	}
	return len(rest) == 0
}

func classifyAddress(s []byte) FormatCode {
	const longestPrefix = len("ffff:ffff:ffff:ffff:ffff:ffff:255.255.255.255/128")
	if len(s) > longestPrefix {
		return TextCode
	}
	for _, c := range s {
		if charClasses[c]&addressClass == 0 {
			return TextCode
		}
	}
	code := ipCode
	if slash := bytes.IndexByte(s, '/'); slash >= 0 && ascii.AllDigits(s[slash+1:]) {
		s = s[:slash]
		code = cidrCode
	}
	if isIPv4(s) || isIPv6(s) {
		return code
	}
	return TextCode
}

func isIPv4(s []byte) bool {
	var dots, digits int
	for _, c := range s {
		switch {
		case ascii.IsDigit(c) && digits < 3:
			digits++
		case c == '.' && digits > 0:
			dots++
			digits = 0
		default:
			return false
		}
	}
	return dots == 3 && digits > 0
}

// isIPv6 first rules out MAC addresses, which have five colons. The parser would allocate an error for each.
func isIPv6(s []byte) bool {
	colons := bytes.Count(s, []byte(":"))
	isAbbreviated := bytes.Contains(s, []byte("::"))
	if colons < 6 && !isAbbreviated {
		return false
	}
	_, err := netip.ParseAddr(string(s))
	return err == nil
}

func isURL(s []byte) bool {
	const longestScheme = 16
	colon := bytes.IndexByte(s[:min(len(s), longestScheme)], ':')
	hasScheme := colon > 0 && ascii.IsLetter(s[0]) && bytes.IndexByte(s[:colon], ' ') < 0
	if !hasScheme {
		return false
	}
	// Some encoders write every slash as \/.
	return bytes.HasPrefix(s[colon:], []byte("://")) || bytes.HasPrefix(s[colon:], []byte(`:\/\/`))
}

const (
	hexClass = 1 << iota
	addressClass
)

// charClasses says of each byte whether it can be part of a hex number, and of an IP address.
var charClasses = func() (classes [256]uint8) {
	for _, c := range "0123456789abcdefABCDEF" {
		classes[c] = hexClass | addressClass
	}
	for _, c := range ".:/" {
		classes[c] = addressClass
	}
	return classes
}()
