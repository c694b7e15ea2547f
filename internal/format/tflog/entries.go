package tflog

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/stream"
	"github.com/drift/drift/internal/traffic"
)

const entryStart = `\d{4}[-/]\d\d[-/]\d\d[T ][\d:.]+\S* \[(?:TRACE|DEBUG|INFO|WARN|ERROR)\](?: +|$)`

// textPrefix captures the provider's name, which has no colon after it on a blank line.
var textPrefix = lazy.Regexp(`^` + entryStart + `(?:((?:provider|plugin)\.\S+?)(?:: |:?\s*$))?`)

// fields are the key-value pairs of one log entry.
type fields map[string]string

// entry is one call of a logger.
type entry struct {
	// source tells apart the writers whose entries interleave.
	source string
	lines  []string
	// fields is nil in the text form, where they are still part of the lines.
	fields fields
}

// splitter turns the lines of a log, in either form, into whole entries.
type splitter struct {
	use func(entry) error
	// open is the text entry that further lines belong to.
	open entry
	// pieces holds, by source, the start of a line that go-plugin has cut up.
	pieces map[string][]string
	// broken counts the entries whose pieces did not fit together.
	broken int
}

func isJSONEntry(line string) bool {
	return strings.HasPrefix(line, `{"`) && strings.Contains(line, `"@level"`)
}

var colourCode = lazy.Regexp(`\x1b\[[\d;]*m`)

// undoCopying undoes what a terminal or a web page does to a line that is copied from it.
func undoCopying(line string) string {
	if strings.Contains(line, "\x1b") {
		line = colourCode().ReplaceAllString(line, "")
	}
	// A no-break space that is only in a message may be a body's own.
	if strings.Contains(line, "\u00a0[") {
		spaced := strings.ReplaceAll(line, "\u00a0", " ")
		if textPrefix().MatchString(spaced) && !textPrefix().MatchString(line) {
			return spaced
		}
	}
	return line
}

func (s *splitter) line(line string) error {
	var prefix []string
	if line != "" && line[0] >= '0' && line[0] <= '9' {
		prefix = textPrefix().FindStringSubmatch(line)
	}
	if prefix == nil && !isJSONEntry(line) {
		s.open.lines = append(s.open.lines, line)
		return nil
	}
	if err := s.flush(); err != nil {
		return err
	}
	if prefix != nil {
		s.open = entry{source: prefix[1], lines: []string{line[len(prefix[0]):]}}
		return nil
	}
	parsed, err := parseJSON(line)
	if err != nil {
		return err
	}
	return s.join(parsed)
}

func (s *splitter) flush() error {
	whole := s.open
	s.open = entry{}
	if whole.lines == nil {
		return nil
	}
	return s.join(whole)
}

// pieceSize is that of go-plugin's buffer. It passes a longer line on in pieces, each an entry of its own.
const pieceSize = int(64 * stream.KiB)

// isPiece allows a byte less, since a carriage return at the cut moves to the next piece. It allows a few more,
// since JSON escapes the halves of a character that was cut in two.
func isPiece(e entry) bool {
	const slack = 12
	return len(e.lines) == 1 && len(e.lines[0]) >= pieceSize-1 && len(e.lines[0]) <= pieceSize+slack
}

// join puts a long line together again. Its pieces follow one another, but only within their source.
func (s *splitter) join(e entry) error {
	earlier := s.pieces[e.source]
	hasRoom := len(earlier) < int(traffic.MaxBody)/pieceSize
	// The CLI writes an entry with such a title whole, so its length is chance.
	if isPiece(e) && hasRoom && (earlier != nil || !httpTitle().MatchString(e.lines[0])) {
		s.pieces[e.source] = append(earlier, e.lines[0])
		return nil
	}
	delete(s.pieces, e.source)
	e.lines[0] = strings.Join(earlier, "") + e.lines[0]
	if !strings.HasPrefix(e.lines[0], `{"@`) || !isJSONEntry(e.lines[0]) {
		return s.use(e)
	}
	// The provider's own entry, which the CLI passed on unparsed.
	if inner, err := parseJSON(e.lines[0]); err == nil {
		inner.source = e.source
		return s.use(inner)
	}
	s.broken++
	return nil
}

func (s *splitter) end() error {
	if err := s.flush(); err != nil {
		return err
	}
	for _, source := range slices.Sorted(maps.Keys(s.pieces)) {
		if err := s.join(entry{source: source, lines: []string{""}}); err != nil {
			return err
		}
	}
	return nil
}

func parseJSON(line string) (entry, error) {
	var raw map[string]jsontext.Value
	if err := stream.Unmarshal([]byte(line), &raw); err != nil {
		return entry{}, errors.Unwrap(err)
	}
	pairs := fields{}
	for key, value := range raw {
		// Bad UTF-8 is an error, but still gives the text.
		text, err := jsontext.AppendUnquote(nil, value)
		if value.Kind() == '"' && (err == nil || len(text) > 0) {
			value = text
		}
		pairs[key] = string(value)
	}
	lines := strings.Split(strings.ReplaceAll(pairs["@message"], "\r\n", "\n"), "\n")
	return entry{source: pairs["@module"], lines: lines, fields: pairs}, nil
}
