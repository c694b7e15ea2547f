package stream

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/drift/drift/internal/schema"
)

func TestALimitIsAnErrorAndNoEnd(t *testing.T) {
	for size, isPast := range map[int]bool{1024: false, 1025: true} {
		_, err := io.ReadAll(Limit(bytes.NewReader(make([]byte, size)), KiB, "the file"))
		if errors.As(err, new(schema.LimitError)) != isPast {
			t.Errorf("%d bytes: got %v", size, err)
		}
	}
}

func TestAsJSON(t *testing.T) {
	for text, want := range map[string]string{
		`{"a":1} {"b":2}`:                       `[{"a":1} {"b":2}]`,
		"a: 1\n---\nb: [True, ~]":               `[{"a":1} {"b":[true,null]}]`,
		"200: 2024-01-01\nv: 1.10\no: 0x1f":     `[{"200":"2024-01-01","v":1.10,"o":"0x1f"}]`,
		"x: &x {a: 1, b: 1}\ny: {<<: *x, a: 2}": `[{"x":{"a":1,"b":1},"y":{"a":2,"b":1}}]`,
	} {
		values, err := AsJSON([]byte(text))
		if got := fmt.Sprint(values); err != nil || got != want {
			t.Errorf("%q: got %s (%v), want %s", text, got, err, want)
		}
	}
	if _, err := AsJSON([]byte("a: &a [*a]")); !errors.As(err, new(schema.LimitError)) {
		t.Errorf("an alias that holds itself gave %v", err)
	}
}
