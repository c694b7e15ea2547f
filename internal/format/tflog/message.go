package tflog

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/drift/drift/internal/traffic"
)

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

// withoutChunkSizes drops the lines that give a chunk's size. A number of the body can look like one, and is kept
// if it is indented, comes right after a size, or ends an array.
func withoutChunkSizes(lines []string) (data []string) {
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	afterSize := false
	for i, line := range lines {
		afterSize = !afterSize && chunkSize().MatchString(line) && !endsArray(lines, i)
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
	isLastOfSeveral := strings.HasSuffix(before, ",") && strings.HasPrefix(after, "]")
	isOnlyElement := strings.HasSuffix(before, "[") && (after == "]" || after == "],")
	return isLastOfSeveral || isOnlyElement
}
