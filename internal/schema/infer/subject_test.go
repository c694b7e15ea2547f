package infer_test

import (
	"testing"

	"github.com/drift/drift/internal/schema/infer"
)

func TestIsSingle(t *testing.T) {
	for body, want := range map[string]bool{
		`{"id":1}`:                        true,
		`{"name":"a","size":1}`:           true,
		`{"name":"a"}`:                    false,
		`{"server":{"id":1},"meta":{}}`:   true,
		`{"server":{"id":1},"a":1,"b":1}`: false,
		`[{"id":1}]`:                      false,
	} {
		if got := infer.IsSingle(finished(t, body)); got != want {
			t.Errorf("%s: got %t", body, got)
		}
	}
}
