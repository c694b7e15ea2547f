package alert

import (
	"os"
	"path/filepath"
	"testing"
)

// Whatever is in the file, drift gets a memory that it can save and open.
func FuzzMemory(f *testing.F) {
	f.Add([]byte(`{"format":2,"findings":{"a":{"probe":"p","severity":"warning","contracts":["GET /a 200"],"path":"$.a"}},
		"failures":{"p":{}},"unchecked":{"p":{"GET /a 200":1}}}`))
	name := filepath.Join(f.TempDir(), "memory.json")
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(name, data, 0o600); err != nil {
			t.Fatal(err)
		}
		loaded, _ := loadMemory(name)
		if err := loaded.save(name); err != nil {
			t.Fatal(err)
		}
		if again, err := loadMemory(name); err != nil || len(again.Findings) != len(loaded.Findings) {
			t.Errorf("it has changed, or does not open: %v", err)
		}
	})
}
