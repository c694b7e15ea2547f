package traffic

import (
	"bytes"
	"io"
	"net/http"
	"strings"

	"github.com/drift/drift/internal/support/lazy"
)

// maxRequest is how much of a request's body is kept. The rest is passed on unseen.
const maxRequest = 4 << 20

// ReadRequest describes a request, and leaves it ready to be sent.
func ReadRequest(r *http.Request) (Request, error) {
	request := Request{Method: r.Method, URL: r.URL.String(), RequestHeader: r.Header.Clone()}
	// A stream may wait for its answer before it sends more.
	if r.Body == nil || strings.HasPrefix(r.Header.Get("Content-Type"), "application/grpc") {
		return request, nil
	}
	head, err := io.ReadAll(io.LimitReader(r.Body, maxRequest))
	request.RequestBody = string(head)
	r.Body = readCloser{io.MultiReader(bytes.NewReader(head), r.Body), r.Body}
	return request, err
}

type readCloser struct {
	io.Reader
	io.Closer
}

var digestHeader = lazy.Regexp(`(?i)^content-length$|\b(?:crc32c?|md5|checksum|digest)\b`)

// DescribesBytes reports whether a header gives a body's length or digest, and so is wrong once that is changed.
func DescribesBytes(header string) bool { return digestHeader().MatchString(header) }
