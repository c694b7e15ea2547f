package trial

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/atomicfile"
	"github.com/drift/drift/internal/estate"
	"github.com/drift/drift/internal/stream"
	"github.com/drift/drift/internal/traffic"
)

const (
	savedMarker = "recording"
	savedFormat = 1
	// SavedSuffix follows the probe's name in that of its file.
	SavedSuffix = ".recording.json"
	maxSaved    = stream.GiB
)

// Saved is a recording on disk, with the crashes that it was known to give.
type Saved struct {
	Recording *estate.Recording
	Crashes   []Spot
}

type savedFile struct {
	Drift  string `json:"drift"`
	Format int    `json:"format"`
	Notice string `json:"notice"`
	estate.Settings
	Crashes []Spot      `json:"known_crashes"`
	Reads   []savedRead `json:"reads"`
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

// Write stores a recording that has been through Disguise, and returns the file's name.
func (s Saved) Write(dir, probe string) (string, error) {
	file := savedFile{
		Drift: savedMarker, Format: savedFormat, Settings: s.Recording.Settings, Crashes: s.Crashes,
		Notice: "This holds response values, as a cassette does. Known credentials and sensitive attributes are replaced.",
	}
	for _, read := range s.Recording.Reads {
		stored := savedRead{Subject: *read.Subject, Setup: read.Setup}
		for _, e := range read.Exchanges {
			stored.Exchanges = append(stored.Exchanges, savedExchange{e.Method, e.URL, e.RequestHeader, savedBodyOf([]byte(e.RequestBody)), e.Status, e.ResponseHeader, savedBodyOf(e.Body)})
		}
		file.Reads = append(file.Reads, stored)
	}
	name := filepath.Join(dir, probe+SavedSuffix)
	data, err := json.Marshal(file, append(stream.Lenient, jsontext.WithIndent("  "), json.Deterministic(true))...)
	if err == nil {
		err = atomicfile.Write(name, append(data, '\n'))
	}
	if err != nil {
		return "", fmt.Errorf("%s could not be written: %w", name, err)
	}
	return name, nil
}

// ReadSaved reads what Write wrote.
func ReadSaved(dir, probe string) (Saved, error) {
	name := filepath.Join(dir, probe+SavedSuffix)
	data, err := stream.ReadFile(name, maxSaved)
	if errors.Is(err, fs.ErrNotExist) {
		return Saved{}, fmt.Errorf("%s: there is no such recording; make it with `drift prove %s --save %s`", name, probe, dir)
	}
	var file savedFile
	if err == nil {
		err = stream.Unmarshal(data, &file)
	}
	switch {
	case file.Format > savedFormat:
		return Saved{}, fmt.Errorf("%s: this recording has the newer format %d; upgrade drift to read it", name, file.Format)
	case err != nil:
		return Saved{}, stream.Locate(name, err)
	case file.Drift != savedMarker || len(file.Reads) == 0:
		return Saved{}, fmt.Errorf("%s: this is no recording of `drift prove --save`; make it again", name)
	}
	recording := &estate.Recording{Settings: file.Settings}
	for _, stored := range file.Reads {
		read := &estate.Read{Subject: &stored.Subject, Setup: stored.Setup}
		for _, e := range stored.Exchanges {
			request := traffic.Request{Method: e.Method, URL: e.URL, RequestHeader: e.RequestHeader, RequestBody: string(e.RequestBody.bytes())}
			read.Exchanges = append(read.Exchanges, &traffic.Exchange{Request: request, Status: e.Status, ResponseHeader: e.Header, Body: e.Body.bytes()})
		}
		recording.Reads = append(recording.Reads, read)
	}
	return Saved{recording, file.Crashes}, nil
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
