package rescue

import (
	"errors"
	"strings"
	"testing"
)

func TestTry(t *testing.T) {
	var none []error
	tests := map[string]func() error{
		"its own":                   func() error { return errors.New("its own") },
		"index out of range":        func() error { return none[len(t.Name())] },
		"at rescue/rescue_test.go:": func() error { panic("canary") },
	}
	for want, work := range tests {
		err := Try(work)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "canary") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
