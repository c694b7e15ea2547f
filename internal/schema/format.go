package schema

import (
	"slices"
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

// Specific reports whether a reader can rely on the format to parse the string.
func (f Format) Specific() bool { return f != "" && f != Text }

// IsTime reports whether the format is a layout of time, which no string has by chance.
func (f Format) IsTime() bool {
	_, isInWords := f.Layout()
	return isInWords || slices.Contains([]Format{Timestamp, LocalTime, BasicZoneTime, SpacedTime, HTTPTime, Date}, f)
}

// IsType reports whether the format stands for a type of JSON, as the integers and booleans of XML do.
func (f Format) IsType() bool { return f == IntegerText || f == BoolText }

// Identifies reports whether the format is the form of an id that has parts.
func (f Format) Identifies() bool { return f == ARN || f == URN || f == ResourcePath || f == LowerPath }

// Covers reports whether what parses f also parses other.
func (f Format) Covers(other Format) bool {
	return f == other || f == Numeric && other == IntegerText || f.coversDate(other)
}

func (f Format) union(other Format) Format {
	switch {
	case f == other:
		return f
	case f.coversDate(other) && other.coversDate(f):
		return min(f, other) // which has Jan or January, where the other has May
	case f == "" || other.Covers(f):
		return other
	case other == "" || f.Covers(other):
		return f
	}
	return Text
}

// FormatOf returns the format of a string, and is empty for the empty string.
func FormatOf(text string, inMarkup bool) Format {
	if text == "" {
		return ""
	}
	code := Classify([]byte(text))
	if inMarkup {
		code = code.InMarkup([]byte(text))
	}
	return code.Format()
}

// FormatCode is a Format in one byte, for the code that handles every string of every sample.
type FormatCode uint8

// The codes.
const (
	TextCode FormatCode = iota
	timestampCode
	localTimeCode
	basicZoneTimeCode
	spacedTimeCode
	httpTimeCode
	dateCode
	uuidCode
	numericCode
	ipCode
	cidrCode
	urlCode
	JSONCode
	arnCode
	urnCode
	resourcePathCode
	lowerPathCode
	integerCode
	boolCode
	formatCount
)

var formats = [formatCount]Format{
	TextCode:          Text,
	timestampCode:     Timestamp,
	localTimeCode:     LocalTime,
	basicZoneTimeCode: BasicZoneTime,
	spacedTimeCode:    SpacedTime,
	httpTimeCode:      HTTPTime,
	dateCode:          Date,
	uuidCode:          UUID,
	numericCode:       Numeric,
	ipCode:            IP,
	cidrCode:          CIDR,
	urlCode:           URL,
	JSONCode:          JSONText,
	arnCode:           ARN,
	urnCode:           URN,
	resourcePathCode:  ResourcePath,
	lowerPathCode:     LowerPath,
	integerCode:       IntegerText,
	boolCode:          BoolText,
}
