package tflog

import (
	"errors"
	"net/url"
	"strings"

	"github.com/drift/drift/internal/support/lazy"
)

// levelTag starts what a provider's log package wrote, where the CLI passes that on line by line.
const levelTag = `(?:\d{4}/\d\d/\d\d [\d:.]+ )?\[(?:TRACE|DEBUG|INFO|WARN|ERROR)\] `

var (
	dumpEnd = lazy.Regexp(`^-{20,}(?::.*)?\s*$`)
	// dumpTitle heads a dump that has no dashes, and captures the URL of a response.
	dumpTitle = lazy.Regexp(`^(?:` + levelTag + `)?[\w -]{1,40} (?:Request|Response for (\S+)):\s*$`)
	nextEntry = lazy.Regexp(`^` + levelTag)
	// trailingFields are what the text form appends to a message.
	trailingFields = lazy.Regexp(`: (?:[@\w.]+=(?:"[^"]*"|[^\s"]*) *)+$`)
	startLine      = lazy.Regexp(`^(?:HTTP/\S+ \d+|[A-Z]+ \S+ HTTP/)`)
	chunkSize      = lazy.Regexp(`^[0-9a-fA-F]+\s*$`)
)

// framing is how a dump is set off from the rest of the log.
type framing int

const (
	noDump framing = iota
	// dashed lies between lines of dashes, and has nothing to pair it but its order.
	dashed
	// titled runs from a title to the next entry, and a response names its URL.
	titled
)

// dumpReader reads the whole HTTP messages that one source prints.
type dumpReader struct {
	calls   *calls
	inOrder sequence
	framing framing
	lines   []string
	// address is the URL in the title of a response.
	address string
}

func (d *dumpReader) entry(e entry) error {
	if d.framing == titled {
		if d.continuesWith(e) {
			d.lines = append(d.lines, e.lines[0])
			return nil
		}
		if err := d.endTitled(); err != nil {
			return err
		}
	}
	title := dumpTitle().FindStringSubmatch(e.lines[0])
	if title != nil && d.framing == noDump && mayHoldMessage(e) {
		return d.startTitled(e, title[1])
	}
	for _, line := range e.lines {
		if err := d.line(line); err != nil {
			return err
		}
	}
	return nil
}

// continuesWith reports whether an entry is the next line of a titled dump that the CLI passes on line by line.
func (d *dumpReader) continuesWith(e entry) bool {
	line := e.lines[0]
	if len(e.lines) > 1 || nextEntry().MatchString(line) || dumpTitle().MatchString(line) {
		return false
	}
	return len(d.lines) > 0 || startLine().MatchString(line)
}

// mayHoldMessage reports whether an HTTP message follows an entry's first line, or can follow in the next entries.
func mayHoldMessage(e entry) bool { return len(e.lines) == 1 || startLine().MatchString(e.lines[1]) }

func (d *dumpReader) startTitled(e entry, address string) error {
	d.framing = titled
	d.address = address
	d.lines = e.lines[1:]
	if len(d.lines) == 0 {
		return nil // each line is an entry of its own
	}
	if e.fields == nil {
		last := len(d.lines) - 1
		d.lines[last] = trailingFields().ReplaceAllString(d.lines[last], "")
	}
	return d.endTitled()
}

func (d *dumpReader) line(line string) error {
	switch {
	case strings.HasPrefix(line, "---[ REQUEST ]---"), strings.HasPrefix(line, "---[ RESPONSE ]---"):
		d.framing = dashed
		d.lines = nil
	case d.framing == dashed && dumpEnd().MatchString(line):
		d.framing = noDump
		if m, ok := parseDump(d.lines); ok {
			return d.inOrder.add(m)
		}
	case d.framing == dashed:
		d.lines = append(d.lines, line)
	}
	return nil
}

func (d *dumpReader) endTitled() error {
	d.framing = noDump
	m, ok := parseDump(d.lines)
	switch {
	case !ok:
	case m.isRequest:
		d.calls.ask(requestURI(m.URL), m.Request)
	default:
		return d.calls.answer(requestURI(d.address), m.Exchange)
	}
	return nil
}

func requestURI(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		return parsed.RequestURI()
	}
	return address
}

func (d *dumpReader) end() error {
	if d.framing == dashed {
		return errors.New("the log ends inside an HTTP message, so it is cut short; capture it again")
	}
	if d.framing == titled {
		if err := d.endTitled(); err != nil {
			return err
		}
	}
	return d.inOrder.flush()
}
