package schema

import (
	"bytes"
	"net/netip"
	"time"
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
)

// formatID indexes formats, so that the hot path counts in an array.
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
	formatCount
)

var formats = [formatCount]Format{
	Text, Timestamp, LocalTime, BasicZoneTime, SpacedTime, HTTPTime, Date, UUID, Numeric, IP, CIDR, URL,
}

// Specific reports whether a reader can rely on the format to parse the string.
func (f Format) Specific() bool { return f != "" && f != Text }

func (f Format) union(other Format) Format {
	switch {
	case f == "":
		return other
	case other == "" || f == other:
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
	if id := classifyAddress(s); id != textID {
		return id
	}
	if isURL(s) {
		return urlID
	}
	if len(s) >= 29 && s[3] == ',' {
		if _, err := time.Parse(time.RFC1123, string(s)); err == nil {
			return httpTimeID
		}
	}
	return textID
}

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
	dots, colons := 0, 0
	for _, c := range s {
		switch {
		case c == '.':
			dots++
		case c == ':':
			colons++
		case charClasses[c]&hexClass == 0 && c != '/':
			return textID
		}
	}
	if dots != 3 && colons < 2 {
		return textID
	}
	address, bits, isPrefix := bytes.Cut(s, []byte("/"))
	if !isIP(address, colons > 0) || len(skipDigits(bits)) > 0 {
		return textID
	}
	if isPrefix {
		return cidrID
	}
	return ipID
}

func isIP(s []byte, version6 bool) bool {
	if version6 {
		_, err := netip.ParseAddr(string(s))
		return err == nil
	}
	for range 4 {
		rest := skipDigits(s)
		if digits := len(s) - len(rest); digits == 0 || digits > 3 {
			return false
		}
		s = bytes.TrimPrefix(rest, []byte("."))
	}
	return len(s) == 0
}

func isURL(s []byte) bool {
	const longestScheme = 16
	for i, c := range s[:min(len(s), longestScheme)] {
		if c == ':' {
			// Some encoders write every slash as \/.
			return i > 0 && (bytes.HasPrefix(s[i:], []byte("://")) || bytes.HasPrefix(s[i:], []byte(`:\/\/`)))
		}
		if !isLetter(c) && !isDigit(c) && c != '+' {
			return false
		}
	}
	return false
}

const hexClass = 1

var charClasses = func() (classes [256]uint8) {
	for _, c := range "0123456789abcdefABCDEF" {
		classes[c] = hexClass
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
