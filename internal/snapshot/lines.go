package snapshot

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/stream"
)

// Line is one of a snapshot's files, and a number in it.
type Line struct {
	File   string
	Number int
}

// Lines says where each contract and path stands in a snapshot.
type Lines map[lineKey]Line

// lineKey has no path for the line that opens a contract, and is zero for the top of the snapshot.
type lineKey struct{ contract, path string }

// contractIndent starts the line that opens a contract.
const contractIndent = `    "`

// ReadLines goes by the layout that Encode writes. In any other file, every line is the first.
func ReadLines(path string) Lines {
	lines := Lines{}
	names := []string{path}
	if disk.IsDir(path) {
		names = jsonFiles(path)
	}
	for _, name := range slices.Backward(names) {
		lines.read(name)
		lines[lineKey{}] = Line{File: name, Number: 1}
	}
	return lines
}

func (l Lines) read(name string) {
	data, _ := stream.ReadFile(name, maxSize) // what cannot be read has no lines
	var key lineKey
	number := 0
	for line := range strings.Lines(string(data)) {
		number++
		quoted, err := strconv.QuotedPrefix(strings.TrimLeft(line, " "))
		if err != nil {
			continue
		}
		text, _ := jsontext.AppendUnquote(nil, quoted)
		if strings.HasPrefix(line, contractIndent) {
			key = lineKey{contract: string(text)}
		} else {
			key.path = string(text)
		}
		l[key] = Line{File: name, Number: number}
	}
}

// Of returns the line of a path, or else of the nearest thing above it.
func (l Lines) Of(id schema.ID, path schema.Path) Line {
	contract := id.String()
	for length := len(path); length >= 0; length-- {
		if line, found := l[lineKey{contract: contract, path: path[:length].String()}]; found {
			return line
		}
	}
	return cmp.Or(l[lineKey{contract: contract}], l[lineKey{}])
}
