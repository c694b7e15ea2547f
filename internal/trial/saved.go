package trial

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/estate"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/atomicfile"
	"github.com/drift/drift/internal/support/stream"
	"github.com/drift/drift/internal/traffic"
)

const (
	savedMarker = "recording"
	savedFormat = 2
	// SavedSuffix follows the probe's name in that of its file.
	SavedSuffix = ".recording.json"
	maxSaved    = stream.GiB
)

// Saved is a recording on disk, with the crashes that it was known to give.
type Saved struct {
	Recording *estate.Recording
	Crashes   []Spot
}

// savedFile has either Encrypted or the content itself. Format 1 is always the latter, without privacy or secrets.
type savedFile struct {
	Drift  string `json:"drift"`
	Format int    `json:"format"`
	Notice string `json:"notice"`
	// Crashes stay readable, so that a review shows which ones a change accepts. They hold no more than a snapshot.
	Crashes []Spot `json:"known_crashes"`
	// Encrypted is an age file of the gzipped content.
	Encrypted []byte `json:"encrypted,omitzero"`
	savedContent
}

type savedContent struct {
	estate.Settings
	Privacy map[string]estate.Privacy `json:"privacy,omitempty"`
	// Secrets are those that some answer holds, and that no contract may.
	Secrets []string    `json:"secrets,omitempty"`
	Reads   []savedRead `json:"reads,omitempty"`
}

type savedRead struct {
	estate.Subject
	Setup     int             `json:"setup,omitzero"`
	Exchanges []savedExchange `json:"exchanges"`
}

type savedExchange struct {
	Method        string      `json:"method"`
	URL           string      `json:"url"`
	RequestHeader http.Header `json:"request_header,omitempty"`
	RequestBody   savedBody   `json:"request_body,omitzero"`
	Status        int         `json:"status"`
	Header        http.Header `json:"header,omitempty"`
	Body          savedBody   `json:"body,omitzero"`
}

// savedBody can be read in a review, unless it is no text.
type savedBody struct {
	Text   string `json:"text,omitzero"`
	Binary []byte `json:"base64,omitzero"`
}

func savedBodyOf(data []byte) savedBody {
	if utf8.Valid(data) {
		return savedBody{Text: string(data)}
	}
	return savedBody{Binary: data}
}

func (b savedBody) bytes() []byte { return append([]byte(b.Text), b.Binary...) }

// SavedName returns the name of a probe's file in a folder of recordings.
func SavedName(dir, probe string) string { return filepath.Join(dir, probe+SavedSuffix) }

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
	options := json.JoinOptions(append(stream.Lenient, jsontext.WithIndent("  "), json.Deterministic(true))...)
	file := savedFile{Drift: savedMarker, Format: savedFormat, Crashes: s.Crashes}
	if key == nil {
		file.Notice = "This is not encrypted, and holds everything in the state and the answers, secrets included."
		file.savedContent = contentOf(s.Recording)
		return json.Marshal(file, options)
	}
	file.Notice = "This is encrypted. drift reads it with the key in " + secret.KeyVariable + "."
	content, err := json.Marshal(contentOf(s.Recording), options)
	if err != nil {
		return nil, err
	}
	if stream.Size(len(content)) > maxSaved {
		return nil, fmt.Errorf("it is larger than the limit of %s; split the probe", maxSaved)
	}
	file.Encrypted, err = key.Encrypt(content)
	if err != nil {
		return nil, err
	}
	return json.Marshal(file, options)
}

// contentOf leaves out the reads that went unchecked.
func contentOf(recording *estate.Recording) savedContent {
	content := savedContent{Settings: recording.Settings, Privacy: recording.Privacy}
	var exchanges []*traffic.Exchange
	for _, read := range recording.Reads {
		if read.Unchecked() != nil {
			continue
		}
		stored := savedRead{Subject: *read.Subject, Setup: read.Setup}
		for _, e := range read.Exchanges {
			stored.Exchanges = append(stored.Exchanges, savedExchange{
				Method: e.Method, URL: e.URL, RequestHeader: e.RequestHeader, RequestBody: savedBodyOf([]byte(e.RequestBody)),
				Status: e.Status, Header: e.ResponseHeader, Body: savedBodyOf(e.Body),
			})
		}
		content.Reads = append(content.Reads, stored)
		exchanges = append(exchanges, read.Exchanges...)
	}
	for _, value := range recording.Secrets {
		holdsIt := func(e *traffic.Exchange) bool {
			return strings.Contains(e.URL, value) || bytes.Contains(e.Body, []byte(value))
		}
		if slices.ContainsFunc(exchanges, holdsIt) {
			content.Secrets = append(content.Secrets, value)
		}
	}
	return content
}

// ReadSaved reads what Write wrote. It asks for the key only if the file is encrypted.
func ReadSaved(name string, findKey func() (*secret.Key, error)) (Saved, error) {
	data, err := stream.ReadFile(name, maxSaved)
	if err != nil {
		return Saved{}, stream.Locate(name, err)
	}
	var file savedFile
	err = stream.Unmarshal(data, &file)
	switch {
	case file.Format > savedFormat:
		return Saved{}, fmt.Errorf("%s: this recording has the newer format %d; upgrade drift to read it", name, file.Format)
	case err != nil:
		return Saved{}, stream.Locate(name, err)
	case file.Drift != savedMarker || len(file.Reads)+len(file.Encrypted) == 0:
		return Saved{}, fmt.Errorf("%s: this is no recording of `drift prove --save`; make it again", name)
	}
	if file.Encrypted != nil {
		if err := file.decrypt(findKey); err != nil {
			return Saved{}, KeyError{name, err}
		}
	}
	return Saved{file.recording(), file.Crashes}, nil
}

// KeyError is a recording that could not be decrypted.
type KeyError struct {
	File  string
	Cause error
}

func (e KeyError) Error() string { return fmt.Sprintf("%s is encrypted, and %v", e.File, e.Cause) }
func (e KeyError) Unwrap() error { return e.Cause }

func (f *savedFile) decrypt(findKey func() (*secret.Key, error)) error {
	key, err := findKey()
	if err != nil {
		return err
	}
	content, err := key.Decrypt(f.Encrypted, maxSaved)
	if err != nil {
		return err
	}
	return stream.Unmarshal(content, &f.savedContent)
}

func (c savedContent) recording() *estate.Recording {
	recording := &estate.Recording{Settings: c.Settings, Privacy: c.Privacy, Secrets: c.Secrets}
	for _, stored := range c.Reads {
		read := &estate.Read{Subject: &stored.Subject, Setup: stored.Setup}
		for _, e := range stored.Exchanges {
			request := traffic.Request{
				Method: e.Method, URL: e.URL, RequestHeader: e.RequestHeader, RequestBody: string(e.RequestBody.bytes()),
			}
			exchange := &traffic.Exchange{Request: request, Status: e.Status, ResponseHeader: e.Header, Body: e.Body.bytes()}
			read.Exchanges = append(read.Exchanges, exchange)
		}
		recording.Reads = append(recording.Reads, read)
	}
	return recording
}

// SavedProbes lists the probes that have a recording in dir.
func SavedProbes(dir string) (probes []string) {
	entries, _ := os.ReadDir(dir) // no folder, no recordings
	for _, entry := range entries {
		if probe, found := strings.CutSuffix(entry.Name(), SavedSuffix); found {
			probes = append(probes, probe)
		}
	}
	return probes
}
