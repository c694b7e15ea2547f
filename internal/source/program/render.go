package program

import (
	"bytes"
	"go/token"
	"slices"
	"strings"

	"github.com/drift/drift/internal/support/lazy"
)

// noBody stands in the text for a body that is not kept.
const noBody = "{_()}"

// render returns a file with only its kept declarations, each on the line that it had, or nil if there are none.
func (s *slice) render(f *file) (text []byte) {
	isKept := func(d *declaration) bool {
		_, kept := s.kept[d]
		return kept
	}
	if !slices.ContainsFunc(f.declarations, isKept) {
		return nil
	}
	written := 0
	for _, d := range f.declarations {
		if d.kind != token.PACKAGE && d.kind != token.IMPORT && !isKept(d) {
			continue
		}
		skippedLines := bytes.Count(f.text[written:d.start], []byte("\n"))
		text = append(text, strings.Repeat("\n", skippedLines)...)
		written = d.end
		switch {
		case !s.kept[d] && d.body < d.end:
			text = append(text, d.header()...)
			text = append(text, noBody...)
			written = d.body
		case d.kind == token.TYPE:
			pruned, _ := s.pruned(d)
			text = append(text, pruned...)
		default:
			text = append(text, d.text()...)
		}
		text = append(bytes.TrimRight(text, " \t\r"), ';')
	}
	return text
}

var clientField = lazy.Regexp(`(?m)^\t(\w+) +\*?\w+\.\w*(?:Client|Service|Api|API)\b\r?$`)

// pruned returns a type without those of its clients that nothing selects, and their names. A provider
// keeps a client for each service in one struct, through which every resource would need every SDK.
func (s *slice) pruned(d *declaration) (text []byte, dropped []string) {
	if hasTags := d.contains("`"); hasTags || !d.contains("Client") {
		return d.text(), nil
	}
	text = clientField().ReplaceAllFunc(d.text(), func(line []byte) []byte {
		name, _ := nextWord(line)
		if s.used[name] {
			return line
		}
		dropped = append(dropped, name)
		return nil
	})
	return text, dropped
}

// pruneAndWatch returns a pruned type, and has it followed again once a client that it lost is selected.
func (s *slice) pruneAndWatch(d *declaration) []byte {
	text, dropped := s.pruned(d)
	for _, name := range dropped {
		if !slices.Contains(s.prunedOf[name], d) {
			s.prunedOf[name] = append(s.prunedOf[name], d)
		}
	}
	return text
}
