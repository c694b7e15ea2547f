package secret

import (
	"strings"
	"testing"
)

// A value never comes through, whatever text is around it.
func FuzzScrub(f *testing.F) {
	f.Add(`failed to read "`, `": status 403`)
	const value = "hunter2-Zq81x"
	own := NewVocabulary("", "marker").Declaring([]string{"failed to read"})
	f.Fuzz(func(t *testing.T, before, after string) {
		if said := Scrub(before+value+after, []string{value}, own); strings.Contains(said, "Zq81x") {
			t.Error(said)
		}
	})
}
