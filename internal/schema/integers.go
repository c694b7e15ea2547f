package schema

import (
	"bytes"
	"cmp"
	"slices"
)

// Width is the smallest integer type that holds every integer seen.
type Width uint8

// The widths, narrowest first.
const (
	Int32 Width = iota
	Int64
	BigInt
)

var widthNames = []string{"int32", "int64", "big"}

// WidthOf takes the digits of an integer, without its sign. It compares them as text, which JSON's ban on
// leading zeros allows.
func WidthOf(digits []byte, negative bool) Width {
	// Each limit is the magnitude of the type's lowest value, which is one more than that of its highest.
	for width, limit := range [...]string{Int32: "2147483648", Int64: "9223372036854775808"} {
		order := cmp.Or(cmp.Compare(len(digits), len(limit)), bytes.Compare(digits, []byte(limit)))
		if order < 0 || order == 0 && negative {
			return Width(width)
		}
	}
	return BigInt
}

func (w Width) String() string { return widthNames[w] }

// MarshalText writes the width's name.
func (w Width) MarshalText() ([]byte, error) { return []byte(w.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (w *Width) UnmarshalText(text []byte) error {
	i, err := indexOfName(widthNames, text)
	*w = Width(i)
	return err
}

// Span is the narrowest Go type that holds an integer. It is never stored, since it says too much of a value
// that may change daily.
type Span uint8

// The spans. One that is named for a type holds what no earlier one of its sign does.
const (
	InInt8 Span = iota
	InUint8
	InInt16
	InUint16
	Past16Bits
	NegativeInInt8
	NegativeInInt16
	NegativePast16Bits
)

// SpanOf takes the digits of an integer, without its sign.
func SpanOf(digits []byte, negative bool) Span {
	const mostDigits = 6 // enough to get past 16 bits
	n := 0
	for _, digit := range digits[:min(len(digits), mostDigits)] {
		n = n*10 + int(digit-'0')
	}
	switch {
	case negative && n > 1<<15:
		return NegativePast16Bits
	case negative && n > 1<<7:
		return NegativeInInt16
	case negative:
		return NegativeInInt8
	case n >= 1<<16:
		return Past16Bits
	case n >= 1<<15:
		return InUint16
	case n >= 1<<8:
		return InInt16
	case n >= 1<<7:
		return InUint8
	}
	return InInt8
}

// Negative reports whether the span lies below zero.
func (s Span) Negative() bool { return s >= NegativeInInt8 }

// magnitudeBits are the bits that each span needs, apart from a sign.
var magnitudeBits = [...]int64{
	InInt8: 7, InUint8: 8, InInt16: 15, InUint16: 16, Past16Bits: 17,
	NegativeInInt8: 7, NegativeInInt16: 15, NegativePast16Bits: 17,
}

// Fits reports whether an integer type holds the span, as far as it lies within 32 bits.
func (s Span) Fits(bits int64, signed bool) bool {
	needed := magnitudeBits[s]
	if signed {
		return needed < bits
	}
	return !s.Negative() && needed <= bits
}

// Spans lists the spans of the integers that a node has just been inferred from.
func (n *Node) Spans() (spans []Span) {
	for _, o := range n.Observations() {
		if o.Type == Integer && !slices.Contains(spans, o.Span) {
			spans = append(spans, o.Span)
		}
	}
	return spans
}
