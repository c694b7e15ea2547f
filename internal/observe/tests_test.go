package observe

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/drift/drift/internal/finding"
)

func TestOnlyTheNamesOfFailedTestsAreKept(t *testing.T) {
	ended := &commandEnd{err: errors.New("go failed")}
	output := "=== RUN TestA\n    a_test.go:3: --- FAIL: TestQuoted (0s)\n--- FAIL: TestA (1.0s)\n" +
		"    --- FAIL: TestA/case:_a,b (1.0s)\n" + strings.Repeat("x", 5000) + "\n" +
		`{"Action":"output","Output":"--- FAIL: TestB (2.0s)\n"}` + "\n"
	for piece := range slices.Chunk([]byte(output), 7) {
		_, _ = ended.Write(piece) // it never fails
	}
	var named []string
	for _, err := range ended.errors() {
		named = append(named, finding.SubjectOf(err).Name)
	}
	if want := []string{"TestA/case:_a,b", "TestB"}; !slices.Equal(named, want) {
		t.Errorf("got %q, want %q", named, want)
	}
	if !ended.hasFailed("TestB") || ended.hasFailed("TestC") {
		t.Error("only the tests that are named have failed")
	}
}
