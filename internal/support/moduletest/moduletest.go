// Package moduletest lays out small Go modules for the tests of source analysis.
package moduletest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Path is that of the module which Write makes.
const Path = "example.test/p"

// Files holds the content of each file, by its name with slashes.
type Files map[string]string

// Write puts files in a temporary folder, with a go.mod unless they have one, and returns the folder.
func Write(tb testing.TB, files Files) string {
	tb.Helper()
	dir := tb.TempDir()
	Files{"go.mod": "module " + Path + "\n\ngo 1.24\n"}.WriteTo(tb, dir)
	files.WriteTo(tb, dir)
	return dir
}

// WriteTo adds the files to a folder, or replaces them there.
func (f Files) WriteTo(tb testing.TB, dir string) {
	tb.Helper()
	for name, content := range f {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			tb.Fatal(err)
		}
	}
}

// LineWith returns the number of the first line of text that holds marker, or 0.
func LineWith(text, marker string) int {
	before, _, found := strings.Cut(text, marker)
	if !found {
		return 0
	}
	return strings.Count(before, "\n") + 1
}
