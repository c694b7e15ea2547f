package snapshot

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/stream"
)

// Lines says where each contract and path stands in a snapshot's file.
type Lines map[[2]string]int

// ReadLines goes by the layout that Encode writes. It is empty for any other file.
func ReadLines(name string) Lines {
	lines, contract, number := Lines{}, "", 0
	data, _ := stream.ReadFile(name, maxSize) // without it, every line is the first
	for line := range strings.Lines(string(data)) {
		number++
		quoted, err := strconv.QuotedPrefix(strings.TrimLeft(line, " "))
		if err != nil {
			continue
		}
		key, _ := jsontext.AppendUnquote(nil, quoted)
		if strings.HasPrefix(line, `    "`) {
			contract, key = string(key), nil
		}
		lines[[2]string{contract, string(key)}] = number
	}
	return lines
}

// Of returns the line of a path, or else of the nearest thing above it.
func (l Lines) Of(id schema.ID, path schema.Path) int {
	contract := id.String()
	for length := len(path); length >= 0; length-- {
		if line := l[[2]string{contract, path[:length].String()}]; line > 0 {
			return line
		}
	}
	return max(1, l[[2]string{contract, ""}])
}
