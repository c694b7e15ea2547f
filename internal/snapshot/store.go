package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/drift/drift/internal/atomicfile"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/stream"
)

// Store is a folder of snapshots.
type Store struct {
	Dir string
}

// Path returns the name of a probe's snapshot file.
func (s Store) Path(probe string) string { return filepath.Join(s.Dir, probe+".json") }

// Load reads a probe's snapshot.
func (s Store) Load(probe string) (*schema.Set, error) {
	name := s.Path(probe)
	data, err := stream.ReadFile(name, maxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: there is no snapshot yet; run `drift record %s` and commit the file", name, probe)
	}
	if err != nil {
		return nil, stream.Locate(name, err)
	}
	set, err := Decode(data)
	if errors.Is(err, ErrNewer) {
		return nil, stream.Locate(name, err)
	}
	if err != nil {
		if at, ok := errors.AsType[*stream.LineError](err); ok {
			name, err = fmt.Sprintf("%s:%d", name, at.Line), errors.New("it does not parse here, as after a bad merge")
		}
		return nil, fmt.Errorf("%s: the snapshot is corrupt: %w; restore it from git, or start again with `drift record --reset %s`", name, err, probe)
	}
	set.File = name
	return set, nil
}

// Save writes a probe's snapshot, and reports whether that changed the file.
func (s Store) Save(probe string, set *schema.Set) (changed bool, err error) {
	set.Probe = probe
	name, data := s.Path(probe), Encode(set)
	// Git may have checked the file out with CRLF, which is no change.
	if old, err := os.ReadFile(name); err == nil && bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), data) {
		return false, nil
	}
	if err := atomicfile.Write(name, data); err != nil {
		return false, fmt.Errorf("%s is unchanged, because it could not be written: %w", name, err)
	}
	return true, nil
}

// Sweep removes the temporary files that a killed run left behind.
func (s Store) Sweep() { atomicfile.Sweep(s.Dir) }

// Probes lists those that have a snapshot.
func (s Store) Probes() (names []string) {
	entries, _ := os.ReadDir(s.Dir) // no folder, no snapshots
	for _, entry := range entries {
		if name, isJSON := strings.CutSuffix(entry.Name(), ".json"); isJSON && IsStored(s.Path(name)) {
			names = append(names, name)
		}
	}
	return names
}

var marker = regexp.MustCompile(`"drift":\s*"snapshot"`)

// IsStored reports whether a regular file starts as a snapshot does.
func IsStored(name string) bool {
	const headLength = 64
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, headLength)) // what cannot be read is not known to be one
	return marker.Match(head)
}
