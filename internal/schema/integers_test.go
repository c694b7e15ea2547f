package schema

import (
	"bytes"
	"testing"
)

func TestTheSizeOfAnInteger(t *testing.T) {
	for _, tc := range []struct {
		text  string
		span  Span
		width Width
	}{
		{"127", InInt8, Int32}, {"128", InUint8, Int32}, {"256", InInt16, Int32}, {"32768", InUint16, Int32},
		{"-128", NegativeInInt8, Int32}, {"-129", NegativeInInt16, Int32},
		{"2147483647", Past16Bits, Int32}, {"2147483648", Past16Bits, Int64},
		{"-2147483648", NegativePast16Bits, Int32}, {"-2147483649", NegativePast16Bits, Int64},
		{"9223372036854775807", Past16Bits, Int64}, {"9223372036854775808", Past16Bits, BigInt},
	} {
		digits, negative := bytes.CutPrefix([]byte(tc.text), []byte("-"))
		span := SpanOf(digits, negative)
		width := WidthOf(digits, negative)
		if span != tc.span || width != tc.width {
			t.Errorf("%s has span %d and width %s, want %d and %s", tc.text, span, width, tc.span, tc.width)
		}
	}
}
