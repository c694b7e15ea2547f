package scaffold

import (
	"strings"
	"testing"
)

// Expanding a script ends, whatever its makefile's rules refer to, and only adds to it.
func FuzzMakefile(f *testing.F) {
	f.Add("A ?= $(A)\ntest: build test\n\t$(MAKE) build A='b c' $(A)\nbuild:\n\tgo test \\\n ./...\n", "make test")
	f.Fuzz(func(t *testing.T, text, script string) {
		if expanded := parseMakefile(text).expand(script); !strings.HasPrefix(expanded, joinLines(script)) {
			t.Errorf("%q became %q", script, expanded)
		}
	})
}
