package recording_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/secret"
)

// Whatever is taken for a recording can be saved, and opened again with the same calls.
func FuzzFile(f *testing.F) {
	f.Add([]byte(`{"drift":"recording","format":3,"sessions":[{"env":{"A":"b"}}],"reads":[{"address":"a.b","sort":"resource",
		"type":"a","state":{},"setup":1,"exchanges":[{"method":"GET","url":"/a","status":200,"body":{"text":"{}"}}]}]}`))
	name := filepath.Join(f.TempDir(), "a"+recording.Suffix)
	noKey := func() (*secret.Key, error) { return nil, secret.ErrNoKey }
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(name, data, 0o600); err != nil {
			t.Fatal(err)
		}
		saved, err := recording.Read(name, noKey)
		if err != nil {
			return
		}
		if err := saved.Write(name, nil); err != nil {
			t.Fatal(err)
		}
		again, err := recording.Read(name, noKey)
		if err != nil || len(again.Recording.Exchanges()) != len(saved.Recording.Exchanges()) {
			t.Errorf("it has changed, or does not open: %v", err)
		}
	})
}
