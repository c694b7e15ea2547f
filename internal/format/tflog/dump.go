package tflog

import (
	"errors"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/drift/drift/internal/traffic"
)

var (
	dumpEnd   = regexp.MustCompile(`^-{20,}(?:: .*)?$`)
	chunkSize = regexp.MustCompile(`^[0-9a-fA-F]+$`)
)

// dumpReader reads the older form of log, which prints whole HTTP messages
// between lines of dashes, with nothing to pair them but their order.
type dumpReader struct {
	recorder *traffic.Recorder
	inDump   bool
	lines    []string
	// inFlight counts the requests without a response. If they are for
	// different endpoints, any pairing would be a guess.
	inFlight  int
	request   traffic.Request
	ambiguous bool
	unpaired  int
}

func (d *dumpReader) line(line string) error {
	switch {
	case strings.HasPrefix(line, "---[ REQUEST ]---"), strings.HasPrefix(line, "---[ RESPONSE ]---"):
		d.inDump, d.lines = true, nil
	case d.inDump && dumpEnd.MatchString(line):
		d.inDump = false
		return d.message(parseDump(d.lines))
	case d.inDump:
		d.lines = append(d.lines, line)
	}
	return nil
}

func (d *dumpReader) end() error {
	if d.inDump {
		return errors.New("the log ends inside an HTTP message, so it is cut short; capture it again")
	}
	return nil
}

func (d *dumpReader) message(start []string, header http.Header, body string) error {
	if len(start) < 2 {
		return nil
	}
	if !strings.HasPrefix(start[0], "HTTP/") {
		request := traffic.Request{Method: start[0], URL: start[1], RequestHeader: header, RequestBody: body}
		differs := !d.recorder.SameCall(request, d.request)
		d.ambiguous = d.inFlight > 0 && (d.ambiguous || differs)
		d.request = request
		d.inFlight++
		return nil
	}
	status, _ := strconv.Atoi(start[1]) // 0 if it is no number
	paired := d.inFlight > 0 && !d.ambiguous && status > 0
	d.inFlight = max(0, d.inFlight-1)
	if !paired {
		d.unpaired++
		return nil
	}
	return d.recorder.Add(traffic.Exchange{Request: d.request, Status: status, ResponseHeader: header, Body: []byte(body)})
}

// parseDump cannot use net/http: the logger re-indents JSON, which leaves
// Content-Length and the chunk sizes wrong.
func parseDump(lines []string) (start []string, header http.Header, body string) {
	header = http.Header{}
	if len(lines) == 0 {
		return nil, header, ""
	}
	start, lines = strings.Fields(lines[0]), lines[1:]
	for ; len(lines) > 0 && strings.TrimSpace(lines[0]) != ""; lines = lines[1:] {
		name, value, _ := strings.Cut(lines[0], ":")
		header.Add(name, strings.TrimSpace(value))
	}
	chunked := header.Get("Transfer-Encoding") == "chunked"
	var text strings.Builder
	for _, line := range lines {
		if !chunked || !chunkSize.MatchString(strings.TrimSpace(line)) {
			text.WriteString(line)
		}
	}
	return start, header, text.String()
}
