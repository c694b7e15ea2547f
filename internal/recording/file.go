package recording

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/mutate"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/atomicfile"
	"github.com/drift/drift/internal/support/stream"
)

const (
	// Suffix follows the probe's name in that of its file.
	Suffix = ".recording.json"

	fileMarker = "recording"
	fileFormat = 3
	maxSize    = stream.GiB
)

// Saved is a recording on disk, with the mutations that were known to crash its provider.
type Saved struct {
	Recording *Recording
	Crashes   []mutate.Mutation
	// Tried are the kinds of mutation that there were then. A crash on any other is not new.
	Tried []finding.Event
}

// file has either Encrypted or the content itself. Format 1 is always the latter, without privacy or secrets.
type file struct {
	Drift  string `json:"drift"`
	Format int    `json:"format"`
	Notice string `json:"notice"`
	// Crashes stay readable, so that a review shows which ones a change accepts. They hold no more than a snapshot.
	Crashes []mutate.Mutation `json:"known_crashes"`
	Tried   []finding.Event   `json:"tried,omitempty"`
	// Encrypted is an age file of the gzipped content.
	Encrypted []byte `json:"encrypted,omitzero"`
	content
}

// FileName returns the name of a probe's file in a folder of recordings.
func FileName(dir, probe string) string { return filepath.Join(dir, probe+Suffix) }

// ProbeOf returns the probe whose recording a file is. ok is false for any other file.
func ProbeOf(name string) (probe string, ok bool) {
	return strings.CutSuffix(filepath.Base(name), Suffix)
}

// ProbesIn lists the probes that have a recording in dir.
func ProbesIn(dir string) []string {
	var probes []string
	entries, _ := os.ReadDir(dir) // no folder, no recordings
	for _, entry := range entries {
		if probe, ok := ProbeOf(entry.Name()); ok {
			probes = append(probes, probe)
		}
	}
	return probes
}

// Write stores the recording, encrypted unless key is nil.
func (s Saved) Write(name string, key *secret.Key) error {
	data, err := s.encode(key)
	if err == nil {
		err = atomicfile.Write(name, append(data, '\n'))
	}
	if err != nil {
		return fmt.Errorf("%s could not be written: %w", name, err)
	}
	return nil
}

func (s Saved) encode(key *secret.Key) ([]byte, error) {
	options := json.JoinOptions(json.JoinOptions(stream.Lenient...), jsontext.WithIndent("  "), json.Deterministic(true))
	f := file{Drift: fileMarker, Format: fileFormat, Crashes: s.Crashes, Tried: s.Tried}
	if key == nil {
		f.Notice = "This is not encrypted, and holds everything in the state and the answers, secrets included."
		f.content = contentOf(s.Recording)
		return json.Marshal(f, options)
	}
	f.Notice = "This is encrypted. drift reads it with the key in " + secret.KeyVariable + "."
	plain, err := json.Marshal(contentOf(s.Recording), options)
	if err != nil {
		return nil, err
	}
	if stream.Size(len(plain)) > maxSize {
		return nil, fmt.Errorf("it is larger than the limit of %s; split the probe", maxSize)
	}
	f.Encrypted, err = key.Encrypt(plain)
	if err != nil {
		return nil, err
	}
	return json.Marshal(f, options)
}

// Read reads what Write wrote. It asks for the key only if the file is encrypted.
func Read(name string, findKey func() (*secret.Key, error)) (Saved, error) {
	data, err := stream.ReadFile(name, maxSize)
	if err != nil {
		return Saved{}, stream.Locate(name, err)
	}
	var f file
	err = stream.Unmarshal(data, &f)
	switch {
	case f.Format > fileFormat:
		return Saved{}, fmt.Errorf("%s: this recording has the newer format %d; upgrade drift to read it", name, f.Format)
	case err != nil:
		return Saved{}, stream.Locate(name, err)
	case f.Encrypted != nil:
		if err := f.decrypt(findKey); err != nil {
			return Saved{}, KeyError{File: name, Cause: err}
		}
	}
	if f.Drift != fileMarker || !f.isWhole() {
		return Saved{}, fmt.Errorf("%s: this is no recording of `drift prove --save`; make it again", name)
	}
	f.migrate()
	return Saved{Recording: f.recording(), Crashes: f.Crashes, Tried: f.Tried}, nil
}

// migrate fills in what formats 1 and 2 took for granted: that each call is a read, and which mutations there are.
func (f *file) migrate() {
	for i := range f.Crashes {
		f.Crashes[i].Operation = cmp.Or(f.Crashes[i].Operation, finding.Read)
	}
	if f.Tried == nil {
		f.Tried = []finding.Event{
			finding.Null, finding.Absent, finding.Empty, finding.Retyped, finding.NullElement, finding.Reordered,
		}
	}
}

func (f *file) decrypt(findKey func() (*secret.Key, error)) error {
	key, err := findKey()
	if err != nil {
		return err
	}
	plain, err := key.Decrypt(f.Encrypted, maxSize)
	if err != nil {
		return err
	}
	return stream.Unmarshal(plain, &f.content)
}

// KeyError is a recording that could not be decrypted.
type KeyError struct {
	File  string
	Cause error
}

func (e KeyError) Error() string { return fmt.Sprintf("%s is encrypted, and %v", e.File, e.Cause) }
func (e KeyError) Unwrap() error { return e.Cause }
