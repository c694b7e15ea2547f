package finding

import (
	"slices"
	"testing"

	"github.com/drift/drift/internal/schema"
)

func TestReadersSurviveAReport(t *testing.T) {
	vm := schema.ResourceSort.Of("acme_vm")
	for text, readers := range map[string]Readers{
		"":                              nil,
		"resource acme_vm":              {vm, vm},
		"data *_disk, resource acme_vm": {vm, schema.DataSort.Of("*_disk")},
	} {
		if written, _ := readers.Sorted().MarshalText(); string(written) != text {
			t.Errorf("%v is written as %q, want %q", readers, written, text)
		}
		var read Readers
		if err := read.UnmarshalText([]byte(text)); err != nil || !slices.Equal(read, readers.Sorted()) {
			t.Errorf("%q is read as %v, %v", text, read, err)
		}
	}
}
