package infer

import "testing"

func TestMasks(t *testing.T) {
	for text, want := range map[string]bool{
		"****": true, "sk-****1234": true, "••••": true, "[REDACTED]": true, "xxxx-xxxx": true,
		"*": false, "*.acme.test": false, "* * * * *": false, "hidden": false, "xyz": false,
	} {
		if isMasked([]byte(text)) != want {
			t.Errorf("%q: masked is not %t", text, want)
		}
	}
}
