package snapshot

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/support/stream"
)

// listName cannot be a part's, since none starts with an underscore.
const listName = "_parts" + extension

// list names the parts of a split snapshot.
type list struct {
	header
	Probe string            `json:"probe"`
	Parts map[string]listed `json:"parts"`
}

// listed is an object so that unchanged lines lie between any two digests. Git
// then merges branches that changed neighbouring parts.
type listed struct {
	Digest string `json:"digest"`
}

// encodeList takes the bytes of each part, by its name in the folder.
func encodeList(probe string, parts map[string][]byte) []byte {
	l := list{header: headerOf(listRole), Probe: probe, Parts: map[string]listed{}}
	for name, data := range parts {
		l.Parts[name] = listed{Digest: digestOf(data)}
	}
	data, _ := json.Marshal(l, jsontext.WithIndent("  "), json.Deterministic(true)) // strings always marshal
	return append(data, '\n')
}

func decodeList(data []byte) (*list, error) {
	var l list
	if err := unmarshal(data, &l, &l.header); err != nil {
		return nil, err
	}
	if l.Drift != Marker || l.Role != listRole || len(l.Parts) == 0 {
		return nil, errors.New("it lacks the header or the parts of a list")
	}
	for _, name := range l.names() {
		if filepath.Base(name) != name || filepath.Ext(name) != extension || name == listName {
			return nil, fmt.Errorf("%q cannot be the name of a part", name)
		}
	}
	return &l, nil
}

func readList(dir string) (*list, error) {
	data, err := stream.ReadFile(filepath.Join(dir, listName), maxSize)
	if err != nil {
		return nil, err
	}
	return decodeList(data)
}

func (l *list) names() []string { return slices.Sorted(maps.Keys(l.Parts)) }

// digestOf leaves out white space, which git and editors change.
func digestOf(data []byte) string {
	value := jsontext.Value(slices.Clone(data))
	_ = value.Compact() // what is not JSON stays as it is
	sum := sha256.Sum256(value)
	return hex.EncodeToString(sum[:8])
}
