package snapshot

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/atomicfile"
	"github.com/drift/drift/internal/support/disk"
)

// Save writes a probe's snapshot, and reports whether that changed it. A caller that may not be alone holds the Lock.
func (s Store) Save(probe string, set *schema.Set) (changed bool, err error) {
	set.Probe = probe
	s.keepCommit(set)
	steps := s.plan(set)
	for i, step := range steps {
		err := step.take()
		switch {
		case err != nil && i == 0:
			return false, fmt.Errorf("%s is unchanged, because it could not be written: %w", s.Path(probe), err)
		case err != nil:
			return true, fmt.Errorf("the new snapshot is whole in %s, but %s could not be brought up to date: %w; "+
				"mend that, and run `drift record %s`", s.file(probe), step.name, err, probe)
		}
	}
	// A folder goes with its last file. A link to one is the user's.
	if info, err := os.Lstat(s.folder(probe)); err == nil && info.IsDir() && len(steps) > 1 {
		_ = os.Remove(s.folder(probe)) // it stays unless it is empty
	}
	return len(steps) > 0, nil
}

// step writes or removes one file, atomically.
type step struct {
	name   string
	data   []byte
	remove bool
}

func (s step) isDone() bool {
	if s.remove {
		return !disk.Exists(s.name)
	}
	return holds(s.name, s.data)
}

func (s step) take() error {
	if s.remove {
		return atomicfile.Remove(s.name)
	}
	return atomicfile.Write(s.name, s.data)
}

// plan returns the steps that save a set, which are none if it is saved already.
//
// Several files cannot be replaced at once. So wherever a folder is involved, the first step writes the whole new
// snapshot to one interim file, which readers prefer to the folder, and the last step takes that file away.
// Stopping before the first step leaves the old snapshot, and stopping after any leaves the new one.
func (s Store) plan(set *schema.Set) []step {
	file := s.file(set.Probe)
	parts := s.layOut(set)
	var steps []step
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		if !holds(name, parts[name]) {
			steps = append(steps, step{name: name, data: parts[name]})
		}
	}
	for _, name := range s.ownFiles(set.Probe) {
		if parts[name] == nil {
			steps = append(steps, step{name: name, remove: true})
		}
	}
	last := step{name: file, remove: true}
	if len(parts) == 0 {
		last = step{name: file, data: Encode(set)}
	}
	if len(steps) > 0 {
		interim := step{name: file, data: encode(set, interimRole)}
		return slices.Concat([]step{interim}, steps, []step{last})
	}
	if last.isDone() {
		return nil
	}
	return []step{last}
}

// layOut returns what each file of a set's folder is to hold, or nothing if one file will do.
func (s Store) layOut(set *schema.Set) map[string][]byte {
	if s.MostLines <= 0 {
		return nil
	}
	parts := split(set, s.MostLines)
	if len(parts) <= 1 {
		return nil
	}
	encoded := map[string][]byte{}
	files := map[string][]byte{}
	for name, part := range parts {
		encoded[name] = encode(part, partRole)
		files[filepath.Join(s.folder(set.Probe), name)] = encoded[name]
	}
	files[filepath.Join(s.folder(set.Probe), listName)] = encodeList(set.Probe, encoded)
	return files
}

// ownFiles lists what a probe's snapshot has in its folder, damaged parts too. The list
// comes last, since only it tells those from the user's files.
func (s Store) ownFiles(probe string) []string {
	dir := s.folder(probe)
	names := partsIn(dir, probe)
	if old, err := readList(dir); err == nil {
		for _, name := range old.names() {
			if path := filepath.Join(dir, name); disk.Exists(path) {
				names = append(names, path)
			}
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if hasList(dir) {
		names = append(names, filepath.Join(dir, listName))
	}
	return names
}

// keepCommit leaves the stored commit in place where the later one changes nothing else.
func (s Store) keepCommit(set *schema.Set) {
	if set.Commit == "" {
		return
	}
	old, err := s.Load(set.Probe)
	if err != nil || old.Commit == "" {
		return
	}
	later := set.Commit
	set.Commit = old.Commit
	if !bytes.Equal(Encode(set), Encode(old)) {
		set.Commit = later
	}
}

// holds allows for git's having checked the file out with CRLF, which is no change.
func holds(name string, data []byte) bool {
	old, err := os.ReadFile(name)
	return err == nil && bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), data)
}
