package schema

import "slices"

// Span is the narrowest Go type that holds an integer. It is never stored, since it says too much of a value that may change daily.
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

// spanOf takes the digits of an integer.
func spanOf(digits []byte, negative bool) Span {
	const mostDigits = 6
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

// Fits reports whether an integer type holds the span, as far as it lies within 32 bits.
func (s Span) Fits(bits int64, signed bool) bool {
	needed := [...]int64{7, 8, 15, 16, 17, 7, 15, 17}[s]
	if signed {
		return needed < bits
	}
	return !s.Negative() && needed <= bits
}

// Spans lists those of the integers that a node has just been inferred from.
func (n *Node) Spans() (spans []Span) {
	for i := 0; n != nil && n.Seen != nil && i < len(n.Seen.Observations); i++ {
		if s := n.Seen.Observations[i]; s.Type == Integer && !slices.Contains(spans, s.Span) {
			spans = append(spans, s.Span)
		}
	}
	return spans
}
