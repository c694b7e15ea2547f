package snapshot

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/support/atomicfile"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/stream"
)

const extension = ".json"

// Store is a folder of snapshots. Each is a file, or else a folder of parts and their list.
type Store struct {
	Dir string
	// MostLines is the length past which a snapshot is saved in parts; 0 is no limit.
	MostLines int
}

func (s Store) file(probe string) string   { return filepath.Join(s.Dir, probe+extension) }
func (s Store) folder(probe string) string { return filepath.Join(s.Dir, probe) }

// Path returns the name of a probe's snapshot, whether or not there is one yet.
func (s Store) Path(probe string) string {
	dir := s.folder(probe)
	if !disk.Exists(s.file(probe)) && (hasList(dir) || len(partsIn(dir, probe)) > 0) {
		return dir
	}
	return s.file(probe)
}

// Has reports whether a probe has a snapshot.
func (s Store) Has(probe string) bool { return disk.Exists(s.Path(probe)) }

// files lists those that hold a probe's contracts.
func (s Store) files(probe string) []string {
	dir := s.folder(probe)
	if s.Path(probe) != dir {
		return []string{s.file(probe)}
	}
	return partsIn(dir, cmp.Or(headOf(filepath.Join(dir, listName)).probe, probe))
}

func hasList(dir string) bool { return disk.Exists(filepath.Join(dir, listName)) }

// partsIn lists a probe's parts in a folder. A folder of that name may also hold the user's own
// files, such as the probe's input, or the snapshots of another configuration.
func partsIn(dir, probe string) []string {
	return slices.DeleteFunc(jsonFiles(dir), func(name string) bool {
		return filepath.Base(name) == listName || headOf(name).probe != probe
	})
}

func jsonFiles(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // no folder, no files
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), extension) {
			names = append(names, filepath.Join(dir, entry.Name()))
		}
	}
	return names
}

// Sweep removes the temporary files that a killed run left behind.
func (s Store) Sweep() {
	atomicfile.Sweep(s.Dir)
	for _, probe := range s.Probes() {
		atomicfile.Sweep(s.folder(probe))
	}
}

// Probes lists those that have a snapshot.
func (s Store) Probes() (names []string) {
	entries, _ := os.ReadDir(s.Dir) // no folder, no snapshots
	for _, entry := range entries {
		if name, isJSON := strings.CutSuffix(entry.Name(), extension); isJSON && IsStored(s.file(name)) {
			names = append(names, name)
		} else if entry.IsDir() && s.Path(name) == s.folder(name) {
			names = append(names, name)
		}
	}
	return names
}

// Digest identifies a probe's snapshot, and is empty if that cannot be read.
func (s Store) Digest(probe string) string {
	hash := sha256.New()
	for _, name := range s.files(probe) {
		data, err := stream.ReadFile(name, maxSize)
		if err != nil {
			return ""
		}
		hash.Write(data)
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}
