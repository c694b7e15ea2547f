package snapshot

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/atomicfile"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/stream"
)

const extension = ".json"

// Store is a folder of snapshots. Each is a file, or else a folder of parts.
type Store struct {
	Dir string
	// MostLines is the length past which a snapshot is saved in parts; 0 is no limit.
	MostLines int
}

func (s Store) file(probe string) string   { return filepath.Join(s.Dir, probe+extension) }
func (s Store) folder(probe string) string { return filepath.Join(s.Dir, probe) }

// Path returns the name of a probe's snapshot, whether or not there is one yet.
func (s Store) Path(probe string) string {
	if _, err := os.Stat(s.file(probe)); err != nil && len(s.parts(probe)) > 0 {
		return s.folder(probe)
	}
	return s.file(probe)
}

// HoldsResponses reports whether a probe has a snapshot of API responses, without reading all of it.
func (s Store) HoldsResponses(probe string) bool {
	return responsesLine.Match(headOf(s.files(probe)[0]))
}

// Has reports whether a probe has a snapshot.
func (s Store) Has(probe string) bool {
	_, err := os.Stat(s.Path(probe))
	return err == nil
}

func (s Store) parts(probe string) []string {
	// A folder of that name may be the user's own, such as the probe's input, or the snapshots of another configuration.
	isOwn := func(name string) bool { return probeOf(name) == probe }
	if parts := Files(s.folder(probe)); isDir(s.folder(probe)) && slices.ContainsFunc(parts, isOwn) {
		return slices.DeleteFunc(parts, func(name string) bool { return !isOwn(name) && probeOf(name) != "" })
	}
	return nil
}

func (s Store) files(probe string) []string {
	if s.Path(probe) == s.folder(probe) {
		return s.parts(probe)
	}
	return []string{s.file(probe)}
}

// Files lists those that make up the snapshot at a path.
func Files(path string) (names []string) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return []string{path}
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), extension) {
			names = append(names, filepath.Join(path, entry.Name()))
		}
	}
	return names
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// Load reads a probe's snapshot.
func (s Store) Load(probe string) (whole *schema.Set, err error) {
	path := s.Path(probe)
	for _, name := range s.files(probe) {
		part, err := load(name, probe)
		switch {
		case err != nil:
			return nil, err
		case whole == nil:
			whole = part
		case part.Kind != whole.Kind:
			return nil, fmt.Errorf("%s: its parts are of different kinds; restore it from git, or start again with `drift record --reset %s`", path, probe)
		default:
			join(whole, part)
		}
	}
	whole.File = path
	return whole, nil
}

func load(name, probe string) (*schema.Set, error) {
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
	return set, nil
}

// Save writes a probe's snapshot, and reports whether that changed it. The new files are written
// before the old go, and a single file wins over parts, so a kill at any moment loses no contract.
func (s Store) Save(probe string, set *schema.Set) (changed bool, err error) {
	set.Probe = probe
	s.keepCommit(set)
	files := s.layOut(set)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		written, err := write(name, Encode(files[name]))
		if changed = changed || written; err != nil {
			return changed, err
		}
	}
	for _, name := range append(s.parts(probe), s.file(probe)) {
		if files[name] == nil && (IsStored(name) || name == s.file(probe) && s.Path(probe) == name) {
			if err := os.Remove(name); err != nil {
				return true, fmt.Errorf("%s is out of date, but could not be removed: %w", name, err)
			}
			if changed = true; name != s.file(probe) {
				_ = os.Remove(s.folder(probe)) // only once it is empty
			}
		}
	}
	return changed, nil
}

// layOut returns what each file is to hold.
func (s Store) layOut(set *schema.Set) map[string]*schema.Set {
	files := map[string]*schema.Set{}
	if s.MostLines > 0 {
		for name, part := range split(set, s.MostLines) {
			files[filepath.Join(s.folder(set.Probe), name)] = part
		}
	}
	if len(files) <= 1 {
		return map[string]*schema.Set{s.file(set.Probe): set}
	}
	return files
}

// keepCommit leaves the stored commit in place where the later one changes nothing else.
func (s Store) keepCommit(set *schema.Set) {
	if set.Commit == "" {
		return
	}
	if old, err := s.Load(set.Probe); err == nil && old.Commit != "" {
		later := set.Commit
		if set.Commit = old.Commit; !bytes.Equal(Encode(set), Encode(old)) {
			set.Commit = later
		}
	}
}

func write(name string, data []byte) (changed bool, err error) {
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

var (
	marker        = regexp.MustCompile(`^(?s).{0,48}"drift":\s*"snapshot"`)
	responsesLine = regexp.MustCompile(`"kind":\s*"responses"`)
	probeLine     = regexp.MustCompile(`"probe":\s*"([^"]*)"`)
)

// IsStored reports whether a regular file starts as a snapshot does.
func IsStored(name string) bool { return marker.Match(headOf(name)) }

// probeOf returns the probe that a file is a snapshot of, or "".
func probeOf(name string) string {
	if head := headOf(name); marker.Match(head) && probeLine.Match(head) {
		return string(probeLine.FindSubmatch(head)[1])
	}
	return ""
}

func headOf(name string) []byte {
	const length = 512
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, length)) // what cannot be read is not known to be one
	return head
}
