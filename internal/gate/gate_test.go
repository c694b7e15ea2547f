package gate

import (
	"fmt"
	"testing"
)

func TestIsFromFork(t *testing.T) {
	event := func(head, base string) string {
		return fmt.Sprintf(`{"pull_request": {"head": {"repo": %s}, "base": {"repo": %s}}}`, head, base)
	}
	for _, c := range []struct {
		name, event string
		want        bool
	}{
		{"its own branch", event(`{"full_name": "a/p"}`, `{"full_name": "a/p"}`), false},
		{"a fork's branch", event(`{"full_name": "b/p", "fork": true}`, `{"full_name": "a/p"}`), true},
		{"within a fork", event(`{"full_name": "b/p", "fork": true}`, `{"full_name": "b/p"}`), false},
		{"a push", `{"ref": "refs/heads/main"}`, false},
		{"no JSON", "", false},
	} {
		if got := isFromFork([]byte(c.event)); got != c.want {
			t.Errorf("%s: got %t, want %t", c.name, got, c.want)
		}
	}
}

func TestIsGoInput(t *testing.T) {
	for name, want := range map[string]bool{
		"vm/read.go": true, "sdk/go.mod": true, "go.sum": true, "vm/read_test.go": false, "README.md": false,
	} {
		if got := isGoInput(name); got != want {
			t.Errorf("%s: got %t, want %t", name, got, want)
		}
	}
}
