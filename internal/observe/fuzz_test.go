package observe

import (
	"fmt"
	"testing"
)

// What a command has printed means the same, wherever a pipe has cut it.
func FuzzTestOutput(f *testing.F) {
	f.Add([]byte("--- FAIL: TestA (0.1s)\n    --- PASS: TestB/c (0s)\r\npanic: no\n"), uint(7))
	f.Fuzz(func(t *testing.T, printed []byte, cut uint) {
		cut %= uint(len(printed) + 1)
		var whole, inParts commandEnd
		_, _ = whole.Write(printed)
		_, _ = inParts.Write(printed[:cut])
		_, _ = inParts.Write(printed[cut:])
		if fmt.Sprint(whole) != fmt.Sprint(inParts) {
			t.Errorf("got %+v and %+v", whole, inParts)
		}
	})
}
