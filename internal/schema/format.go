package schema

import (
	"bytes"
	"net/netip"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Format is the syntax that every string at a path shares.
type Format string

// The formats that inference tells apart. Text stands for none in particular.
const (
	Text          Format = "text"
	Timestamp     Format = "rfc3339"
	LocalTime     Format = "timestamp-without-zone"
	BasicZoneTime Format = "timestamp-with-basic-zone"
	SpacedTime    Format = "timestamp-with-space"
	HTTPTime      Format = "rfc1123"
	Date          Format = "date"
	UUID          Format = "uuid"
	Numeric       Format = "numeric"
	IP            Format = "ip"
	CIDR          Format = "cidr"
	URL           Format = "url"
	JSONText      Format = "json"
	ARN           Format = "arn"
	URN           Format = "urn"
	// A ResourcePath has a capital in the name of some collection, and a LowerPath in none.
	ResourcePath Format = "resource-path"
	LowerPath    Format = "lower-case-resource-path"
	// IntegerText and BoolText are told apart only in XML, which has no such types.
	IntegerText Format = "integer"
	BoolText    Format = "boolean"
)

// formatID indexes formats, so that the hot path handles one byte.
type formatID uint8

const (
	textID formatID = iota
	timestampID
	localTimeID
	basicZoneTimeID
	spacedTimeID
	httpTimeID
	dateID
	uuidID
	numericID
	ipID
	cidrID
	urlID
	jsonID
	arnID
	urnID
	resourcePathID
	lowerPathID
	integerID
	boolID
	formatCount
)

var formats = [formatCount]Format{
	Text, Timestamp, LocalTime, BasicZoneTime, SpacedTime, HTTPTime, Date, UUID, Numeric, IP, CIDR, URL,
	JSONText, ARN, URN, ResourcePath, LowerPath, IntegerText, BoolText,
}

// Specific reports whether a reader can rely on the format to parse the string.
func (f Format) Specific() bool { return f != "" && f != Text }

// IsTime reports whether the format is a layout of time, which no string has by chance.
func (f Format) IsTime() bool {
	return slices.Contains([]Format{Timestamp, LocalTime, BasicZoneTime, SpacedTime, HTTPTime, Date}, f)
}

// Identifies reports whether the format is the form of an id that has parts.
func (f Format) Identifies() bool { return f == ARN || f == URN || f == ResourcePath || f == LowerPath }

// Covers reports whether what parses f also parses other.
func (f Format) Covers(other Format) bool {
	return f == other || f == Numeric && other == IntegerText
}

func (f Format) union(other Format) Format {
	switch {
	case f == "" || other.Covers(f):
		return other
	case other == "" || f.Covers(other):
		return f
	}
	return Text
}

// classify runs on every string of every sample, so it is written by hand and
// rejects most text within a few bytes. s is not empty.
func classify(s []byte) formatID {
	if len(s) == 36 && isUUID(s) {
		return uuidID
	}
	if len(s) >= 10 && s[4] == '-' && fitsDigits(s, "0000-00-00") {
		return classifyTime(s[10:])
	}
	if (isDigit(s[0]) || s[0] == '-' || s[0] == '+') && isNumeric(s) {
		return numericID
	}
	if charClasses[s[0]]&charClasses[s[len(s)-1]]&addressClass != 0 {
		if id := classifyAddress(s); id != textID {
			return id
		}
	}
	if isURL(s) {
		return urlID
	}
	if len(s) >= 29 && s[3] == ',' {
		if _, err := time.Parse(time.RFC1123, string(s)); err == nil {
			return httpTimeID
		}
	}
	return classifyID(s)
}

func classifyID(s []byte) formatID {
	const shortest, arnColons, pathSlashes = 12, 5, 3
	switch {
	case len(s) < shortest:
	case string(s[:4]) == "arn:" && bytes.Count(s, []byte(":")) >= arnColons:
		return arnID
	case string(s[:4]) == "urn:":
		return urnID
	case bytes.IndexByte(s, '/') >= 0 && bytes.Count(s[1:], []byte("/")) >= pathSlashes:
		return classifyPath(bytes.TrimPrefix(s, []byte("/")))
	}
	return textID
}

// classifyPath wants collections and their members in turn, as in projects/p/zones/z.
func classifyPath(s []byte) formatID {
	id := lowerPathID
	position := 0
	for segment := range bytes.SplitSeq(s, []byte("/")) {
		isCollection := position%2 == 0
		if len(segment) == 0 || isCollection && bytes.ContainsFunc(segment, func(r rune) bool { return r > 'z' || !isLetter(byte(r)) }) || position == 0 && !bytes.HasSuffix(segment, []byte("s")) {
			return textID
		}
		// Deeper collections differ with the type of resource.
		position++
		if isCollection && position <= 3 && bytes.ContainsFunc(segment, unicode.IsUpper) {
			id = resourcePathID
		}
	}
	return id
}

// classifyMarkup refines the format of an element's text.
func classifyMarkup(s []byte, id formatID) formatID {
	switch {
	case id == numericID && len(skipDigits(s[1:])) == 0:
		return integerID
	case string(s) == "true" || string(s) == "false":
		return boolID
	}
	return id
}

// isMasked reports whether s stands in for a value that the API withholds. s is not empty.
func isMasked(s []byte) bool {
	const shortestMask, longestWord = 3, 12
	switch first := s[0]; {
	case first == '*' || s[len(s)/2] == '*' || s[len(s)-1] == '*':
		return bytes.Contains(s, []byte("***")) && bytes.IndexByte(s, ' ') < 0
	case first == "•"[0]:
		return bytes.HasPrefix(s, []byte("•••"))
	case first|0x20 == 'x':
		return len(s) > shortestMask && len(bytes.Trim(s, "xX-")) == 0
	case len(s) <= longestWord && (first == '[' || first == '<' || first == '(' || first == 'R'):
		return maskWords[strings.ToLower(string(bytes.Trim(s, "[]<>()")))]
	}
	return false
}

var maskWords = NewVocabulary(`redacted masked hidden sensitive filtered`)

// classifyTime judges what follows a date. Fractions and the spelling of UTC
// do not count, because Go's RFC 3339 parser takes them all.
func classifyTime(s []byte) formatID {
	if len(s) == 0 {
		return dateID
	}
	if !fitsDigits(s[1:], "00:00:00") {
		return textID
	}
	if s[0] == ' ' {
		return spacedTimeID
	}
	zone := s[9:]
	if len(zone) > 1 && zone[0] == '.' {
		zone = skipDigits(zone[1:])
	}
	signed := len(zone) > 0 && (zone[0] == '+' || zone[0] == '-')
	switch {
	case s[0] != 'T':
		return textID
	case len(zone) == 0:
		return localTimeID
	case len(zone) == 1 && zone[0] == 'Z', signed && len(zone) == 6 && fitsDigits(zone[1:], "00:00"):
		return timestampID
	case signed && len(zone) == 5 && fitsDigits(zone[1:], "0000"):
		return basicZoneTimeID
	}
	return textID
}

// fitsDigits reports whether s starts like layout, where 0 is any digit.
func fitsDigits(s []byte, layout string) bool {
	if len(s) < len(layout) {
		return false
	}
	for i := range len(layout) {
		if s[i] != layout[i] && (layout[i] != '0' || !isDigit(s[i])) {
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
	if !isDigit(s[0]) {
		s = s[1:]
	}
	rest := skipDigits(s)
	if len(rest) == len(s) {
		return false
	}
	if len(rest) > 1 && rest[0] == '.' {
		rest = skipDigits(rest[1:])
	}
	// An exponent needs its sign, or hex ids such as 12e45 would count.
	if len(rest) > 2 && rest[0]|0x20 == 'e' && (rest[1] == '+' || rest[1] == '-') {
		rest = skipDigits(rest[2:])
	}
	return len(rest) == 0
}

func classifyAddress(s []byte) formatID {
	const longestPrefix = 49
	if len(s) > longestPrefix {
		return textID
	}
	for _, c := range s {
		if charClasses[c]&addressClass == 0 {
			return textID
		}
	}
	id := ipID
	if slash := bytes.IndexByte(s, '/'); slash >= 0 && len(skipDigits(s[slash+1:])) == 0 {
		s = s[:slash]
		id = cidrID
	}
	if isIPv4(s) || isIPv6(s) {
		return id
	}
	return textID
}

func isIPv4(s []byte) bool {
	dots, digits := 0, 0
	for _, c := range s {
		switch {
		case isDigit(c) && digits < 3:
			digits++
		case c == '.' && digits > 0:
			dots = dots + 1
			digits = 0
		default:
			return false
		}
	}
	return dots == 3 && digits > 0
}

// isIPv6 spares the parser every MAC address, whose error would be allocated.
func isIPv6(s []byte) bool {
	if colons := bytes.Count(s, []byte(":")); colons < 2 || colons < 6 && !bytes.Contains(s, []byte("::")) {
		return false
	}
	_, err := netip.ParseAddr(string(s))
	return err == nil
}

func isURL(s []byte) bool {
	const longestScheme = 16
	colon := bytes.IndexByte(s[:min(len(s), longestScheme)], ':')
	// Some encoders write every slash as \/.
	return colon > 0 && isLetter(s[0]) && bytes.IndexByte(s[:colon], ' ') < 0 && (bytes.HasPrefix(s[colon:], []byte("://")) || bytes.HasPrefix(s[colon:], []byte(`:\/\/`)))
}

const (
	hexClass = 1 << iota
	addressClass
)

var charClasses = func() (classes [256]uint8) {
	for _, c := range "0123456789abcdefABCDEF" {
		classes[c] = hexClass | addressClass
	}
	for _, c := range ".:/" {
		classes[c] = addressClass
	}
	return classes
}()

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return (c|0x20)-'a' <= 'z'-'a' }

func skipDigits(s []byte) []byte {
	for len(s) > 0 && isDigit(s[0]) {
		s = s[1:]
	}
	return s
}

// FormatOf returns the format of a string, and is empty for the empty string.
func FormatOf(text string, inMarkup bool) Format {
	if text == "" {
		return ""
	}
	id := classify([]byte(text))
	if inMarkup {
		id = classifyMarkup([]byte(text), id)
	}
	return formats[id]
}
