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
type Lines map[[2]string]Line

// ReadLines goes by the layout that Encode writes. In any other file, every line is the first.
func ReadLines(path string) Lines {
	lines := Lines{}
	names := []string{path}
	if disk.IsDir(path) {
		names = jsonFiles(path)
	}
	for _, name := range slices.Backward(names) {
		lines.read(name)
		lines[[2]string{}] = Line{name, 1}
	}
	return lines
}

func (l Lines) read(name string) {
	contract, number := "", 0
	data, _ := stream.ReadFile(name, maxSize)
	for line := range strings.Lines(string(data)) {
		number++
		quoted, err := strconv.QuotedPrefix(strings.TrimLeft(line, " "))
		if err != nil {
			continue
		}
		key, _ := jsontext.AppendUnquote(nil, quoted)
		if strings.HasPrefix(line, `    "`) {
			contract = string(key)
			key = nil
		}
		l[[2]string{contract, string(key)}] = Line{name, number}
	}
}

// Of returns the line of a path, or else of the nearest thing above it.
func (l Lines) Of(id schema.ID, path schema.Path) Line {
	contract := id.String()
	for length := len(path); length >= 0; length-- {
		if line, found := l[[2]string{contract, path[:length].String()}]; found {
			return line
		}
	}
	return cmp.Or(l[[2]string{contract, ""}], l[[2]string{}])
}
