package report

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

// Whatever merge takes for a report can be written in every format.
func FuzzMerge(f *testing.F) {
	f.Add([]byte(`{"format":1,"shard":"1/2","probes":[{"name":"p","snapshot":"p.json"}],"errors":[],"findings":[{"id":"0123456789",
		"rule":"became-null","severity":"breaking","probe":"p","contracts":["GET /a 200"],"path":"$.a","impact":"panic",
		"proven":true,"addresses":["a.b"],"sites":[{"file":"a.go","line":1,"excerpt":["a"],"excerpt_line":1}]}]}`))
	name := filepath.Join(f.TempDir(), "report.json")
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(name, data, 0o600); err != nil {
			t.Fatal(err)
		}
		merged := Merge([]string{name}, nil)
		for format, render := range renderers {
			if err := render(io.Discard, merged, Options{All: true}); err != nil {
				t.Errorf("%s: %v", format, err)
			}
		}
	})
}
