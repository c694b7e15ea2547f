package infer

import (
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/ascii"
)

// packedShape is a schema.Shape and the number of a word, small enough to stay in a register.
// Its lowest byte is the type.
type packedShape uint32

const (
	emptyBit  packedShape = 1 << 8
	maskedBit packedShape = 1 << 9
	repeatBit packedShape = 1 << 10

	widthShift  = 11 // two bits
	spanShift   = 13 // three bits
	formatShift = 16 // a byte
	wordShift   = 24 // a byte
)

func (p packedShape) unpack() schema.Shape {
	return schema.Shape{
		Type:   schema.Types(p),
		Empty:  p&emptyBit != 0,
		Masked: p&maskedBit != 0,
		Repeat: p&repeatBit != 0,
		Width:  schema.Width(p >> widthShift & 0b11),
		Span:   schema.Span(p >> spanShift & 0b111),
		Code:   schema.FormatCode(p >> formatShift),
	}
}

// word returns the string's number among its node's words, from 1, or 0 if it is none of them.
func (p packedShape) word() uint8 { return uint8(p >> wordShift) }

func packFormat(format schema.FormatCode) packedShape { return packedShape(format) << formatShift }

func bitIf(condition bool, bit packedShape) packedShape {
	if condition {
		return bit
	}
	return 0
}

func numberShape(spelling []byte) packedShape {
	const alwaysFitInt32 = 9 // digits
	digits := spelling
	negative := spelling[0] == '-'
	if negative {
		digits = spelling[1:]
	}
	if !ascii.AllDigits(digits) {
		return packedShape(schema.Number)
	}
	shape := packedShape(schema.Integer) | packedShape(schema.SpanOf(digits, negative))<<spanShift
	if len(digits) > alwaysFitInt32 {
		shape |= packedShape(schema.WidthOf(digits, negative)) << widthShift
	}
	return shape
}
