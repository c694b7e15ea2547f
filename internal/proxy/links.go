package proxy

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/drift/drift/internal/traffic"
)

// leadLinksBack gives the absolute links in an answer their stand-ins, so that a next page does not lead past drift.
// It comes after the capture, so a recording has the links as the API sent them.
func (all standIns) leadLinksBack(response *http.Response) error {
	if len(all) == 0 || response.StatusCode == http.StatusSwitchingProtocols {
		return nil
	}
	for _, values := range response.Header {
		for i := range values {
			values[i] = string(all.substitute([]byte(values[i])))
		}
	}
	switch {
	case response.Request.Method == http.MethodHead || response.ContentLength > int64(traffic.MaxBody):
	case response.ContentLength < 0:
		response.Body = &linkStream{ReadCloser: response.Body, standIns: all}
	default:
		all.substituteWhole(response)
	}
	return nil
}

// substituteWhole is for a body whose length is known, which must stay so.
func (all standIns) substituteWhole(response *http.Response) {
	source := response.Body
	body, err := io.ReadAll(source)
	if err == nil && isDocument(body) {
		if changed := all.substitute(body); !bytes.Equal(changed, body) {
			body = changed
			maps.DeleteFunc(response.Header, func(name string, _ []string) bool { return traffic.DescribesBytes(name) })
			response.ContentLength = int64(len(body))
			response.Header.Set("Content-Length", strconv.Itoa(len(body)))
		}
	}
	// After the bytes, the source gives its end again, or the error that cut it short.
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(body), source), source}
}

// isDocument reports whether a body starts as JSON or XML does. In any other, a longer address could break it.
func isDocument(body []byte) bool {
	body = bytes.TrimLeft(body, "\uFEFF \t\r\n")
	return len(body) > 0 && strings.ContainsRune("{[<", rune(body[0]))
}

func (all standIns) substitute(text []byte) []byte {
	for _, s := range all {
		text = replaceOrigin(text, s.original, s.origin)
	}
	return text
}

// spellings has the ways in which a link is written: as it is, with JSON's escaped slashes, and inside a query.
var spellings = []func(string) string{
	func(link string) string { return link },
	func(link string) string { return strings.ReplaceAll(link, "/", `\/`) },
	url.QueryEscape,
}

// replaceOrigin leaves a longer host or port alone, such as https://api.test.example when from is https://api.test.
func replaceOrigin(text []byte, from, to string) []byte {
	for _, spell := range spellings {
		parts := bytes.Split(text, []byte(spell(from)))
		if len(parts) == 1 {
			continue
		}
		text = slices.Clone(parts[0])
		for _, rest := range parts[1:] {
			origin := to
			if len(rest) > 0 && continuesOrigin(rest[0]) {
				origin = from
			}
			text = append(append(text, spell(origin)...), rest...)
		}
	}
	return text
}

func continuesOrigin(c byte) bool {
	return unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)) || strings.ContainsRune(".-:_", rune(c))
}

// linkStream substitutes in a body as it comes, since it may be a stream that never ends.
type linkStream struct {
	io.ReadCloser
	standIns standIns

	// ready is what the child gets next, and held the end of what has come, which may be the start of a link.
	ready, held []byte
	// started is set once the body's first bytes have shown whether it is a document.
	started, isDocument bool
	err                 error
}

func (s *linkStream) Read(p []byte) (int, error) {
	for len(s.ready) == 0 && s.err == nil {
		var n int
		n, s.err = s.ReadCloser.Read(p)
		s.take(p[:n])
	}
	if len(s.ready) == 0 {
		return 0, s.err
	}
	n := copy(p, s.ready)
	s.ready = s.ready[n:]
	return n, nil
}

func (s *linkStream) take(chunk []byte) {
	text := slices.Concat(s.held, chunk)
	if !s.started && len(bytes.TrimSpace(text)) > 0 {
		s.started = true
		s.isDocument = isDocument(text)
	}
	if !s.isDocument {
		s.ready = text
		return
	}
	whole := len(text)
	if s.err == nil {
		whole -= s.standIns.unfinishedLink(text)
	}
	s.held = text[whole:]
	s.ready = s.standIns.substitute(text[:whole])
}

// unfinishedLink returns the length of the longest end of a text that could go on as a link.
func (all standIns) unfinishedLink(text []byte) int {
	longest := 0
	for _, s := range all {
		for _, spell := range spellings {
			origin := []byte(spell(s.original))
			for n := longest + 1; n <= len(origin); n++ {
				if bytes.HasSuffix(text, origin[:n]) {
					longest = n
				}
			}
		}
	}
	return longest
}
