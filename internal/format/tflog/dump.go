package tflog

import (
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/drift/drift/internal/traffic"
)

// levelTag starts what a provider's log package wrote, where the CLI passes that on line by line.
const levelTag = `(?:\d{4}/\d\d/\d\d [\d:.]+ )?\[(?:TRACE|DEBUG|INFO|WARN|ERROR)\] `

var (
	dumpEnd = regexp.MustCompile(`^-{20,}(?::.*)?\s*$`)
	// dumpTitle heads a dump that has no dashes, and captures the URL of a response.
	dumpTitle = regexp.MustCompile(`^(?:` + levelTag + `)?[\w -]{1,40} (?:Request|Response for (\S+)):\s*$`)
	nextEntry = regexp.MustCompile(`^` + levelTag)
	// trailingFields are what the text form appends to a message.
	trailingFields = regexp.MustCompile(`: (?:[@\w.]+=(?:"[^"]*"|[^\s"]*) *)+$`)
	startLine      = regexp.MustCompile(`^(?:HTTP/\S+ \d+|[A-Z]+ \S+ HTTP/)`)
	chunkSize      = regexp.MustCompile(`^[0-9a-fA-F]+\s*$`)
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
		if len(e.lines) == 1 && !nextEntry.MatchString(e.lines[0]) && !dumpTitle.MatchString(e.lines[0]) && (len(d.lines) > 0 || startLine.MatchString(e.lines[0])) {
			d.lines = append(d.lines, e.lines[0])
			return nil
		}
		if err := d.endTitled(); err != nil {
			return err
		}
	}
	if title := dumpTitle.FindStringSubmatch(e.lines[0]); title != nil && d.framing == noDump && (len(e.lines) == 1 || startLine.MatchString(e.lines[1])) {
		d.framing = titled
		d.address = title[1]
		d.lines = e.lines[1:]
		if len(d.lines) == 0 {
			return nil // each line is an entry of its own
		}
		if last := len(d.lines) - 1; e.fields == nil {
			d.lines[last] = trailingFields.ReplaceAllString(d.lines[last], "")
		}
		return d.endTitled()
	}
	for _, line := range e.lines {
		if err := d.line(line); err != nil {
			return err
		}
	}
	return nil
}

func (d *dumpReader) line(line string) error {
	switch {
	case strings.HasPrefix(line, "---[ REQUEST ]---"), strings.HasPrefix(line, "---[ RESPONSE ]---"):
		d.framing = dashed
		d.lines = nil
	case d.framing == dashed && dumpEnd.MatchString(line):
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

// parseDump cannot use net/http: the logger re-indents JSON, which leaves
// Content-Length and the chunk sizes wrong.
func parseDump(lines []string) (m message, ok bool) {
	if len(lines) == 0 {
		return m, false
	}
	start := strings.Fields(lines[0])
	header := http.Header{}
	if len(start) < 2 {
		return m, false
	}
	for lines = lines[1:]; len(lines) > 0 && !isBlank(lines[0]); lines = lines[1:] {
		name, value, _ := strings.Cut(lines[0], ":")
		header.Add(name, strings.TrimSpace(value))
	}
	if strings.EqualFold(header.Get("Transfer-Encoding"), "chunked") {
		lines = withoutChunkSizes(lines)
	}
	body := strings.Join(lines, "")
	if !strings.HasPrefix(start[0], "HTTP/") {
		m.Request = traffic.Request{Method: start[0], URL: start[1], RequestHeader: header, RequestBody: body}
		m.isRequest = true
		return m, true
	}
	m.Status, _ = strconv.Atoi(start[1]) // 0 if it is no number
	m.ResponseHeader = header
	m.Body = []byte(strings.TrimSpace(body))
	return m, true
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

// withoutChunkSizes keeps the numbers that only look like sizes: one that is
// indented, starts a chunk, or ends an array.
func withoutChunkSizes(lines []string) (data []string) {
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	afterSize := false
	for i, line := range lines {
		afterSize = !afterSize && chunkSize.MatchString(line) && !endsArray(lines, i)
		if !afterSize {
			data = append(data, line)
		}
	}
	return data
}

func endsArray(lines []string, i int) bool {
	if i == 0 || i == len(lines)-1 {
		return false
	}
	before := strings.TrimSpace(lines[i-1])
	after := strings.TrimSpace(lines[i+1])
	return strings.HasSuffix(before, ",") && strings.HasPrefix(after, "]") || strings.HasSuffix(before, "[") && (after == "]" || after == "],")
}
