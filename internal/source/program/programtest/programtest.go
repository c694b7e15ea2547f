// Package programtest loads a small provider whole, for the tests of the packages that take a Program.
package programtest

import (
	"testing"

	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/support/moduletest"
	"github.com/drift/drift/internal/support/process"
)

// Open writes a module and lists its packages.
func Open(tb testing.TB, files moduletest.Files) *program.Workspace {
	tb.Helper()
	w, err := program.Open(tb.Context(), process.Inherited(), moduletest.Write(tb, files))
	if err != nil {
		tb.Fatal(err)
	}
	return w
}

// Load writes a module and loads all of it. It must compile.
func Load(tb testing.TB, files moduletest.Files) *program.Program {
	tb.Helper()
	w := Open(tb, files)
	p, err := w.Load(tb.Context(), w.Everything()[0])
	if err != nil {
		tb.Fatal(err)
	}
	if p.Broken != nil {
		tb.Fatal(p.Broken)
	}
	return p
}
