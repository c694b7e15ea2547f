package main

import (
	"regexp"
	"testing"

	"github.com/drift/drift/internal/support/lazy"
)

// This is the one package that links all others.
func TestEveryPatternCompiles(t *testing.T) {
	if len(lazy.Declared) == 0 {
		t.Fatal("no package has declared a pattern")
	}
	for _, expression := range lazy.Declared {
		if _, err := regexp.Compile(expression); err != nil {
			t.Error(err)
		}
	}
}
