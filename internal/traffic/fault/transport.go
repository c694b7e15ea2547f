package fault

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/drift/drift/internal/traffic"
)

// Transport sends a request again after a fault, for a client that cannot be run again.
// It repeats a write only if the API turned that away for its rate.
type Transport struct {
	Next     http.RoundTripper
	Retries  Retries
	Snapshot Snapshot
}

// mostBuffered is the longest body that is held back, so that its request can be sent again.
const mostBuffered = 16 << 20

// RoundTrip implements http.RoundTripper.
func (t Transport) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.ContentLength < 0 || r.ContentLength > mostBuffered {
		return t.Next.RoundTrip(r)
	}
	var body []byte
	if r.Body != nil {
		var err error
		body, err = io.ReadAll(r.Body)
		if err != nil {
			return nil, err
		}
	}
	request := traffic.Request{Method: r.Method, URL: r.URL.String(), RequestHeader: r.Header, RequestBody: string(body)}
	for retry := 1; ; retry++ {
		attempt := r.Clone(r.Context())
		if len(body) > 0 {
			attempt.Body = io.NopCloser(bytes.NewReader(body))
		}
		response, err := t.Next.RoundTrip(attempt)
		if retry > t.Retries.Count || !t.isWorthRepeating(request, response) {
			return response, err
		}
		var asked time.Duration
		if response != nil {
			asked = RetryAfter(response.Header, 0)
			_ = response.Body.Close() // it is thrown away
		}
		if err := t.Retries.Wait(r.Context(), retry, asked); err != nil {
			return nil, err
		}
	}
}

// isWorthRepeating looks at a response, which is nil if the request got no answer, and leaves it ready to be read.
func (t Transport) isWorthRepeating(request traffic.Request, response *http.Response) bool {
	if response == nil {
		return request.OnlyReads()
	}
	if mayBeStream(request, response) {
		return false
	}
	head, err := io.ReadAll(io.LimitReader(response.Body, mostBuffered))
	response.Body = &resumedBody{head: bytes.NewReader(head), err: err, rest: response.Body}
	exchange := traffic.Exchange{Request: request, Status: response.StatusCode, ResponseHeader: response.Header}
	exchange.Cut = err != nil
	exchange.Body, _ = traffic.PlainBody(head) // one that is too large is no error's body
	kind := t.Snapshot.Unexpected(exchange)
	if kind == None {
		return false
	}
	wasTurnedAway := kind == Throttled && exchange.Status >= http.StatusBadRequest
	return request.OnlyReads() || wasTurnedAway
}

// mayBeStream reports whether the body may never end, so that holding it back would starve the client.
func mayBeStream(request traffic.Request, response *http.Response) bool {
	switch {
	case response.StatusCode == http.StatusSwitchingProtocols:
		return true
	case response.ContentLength >= 0 || response.StatusCode >= http.StatusMultipleChoices:
		return false
	}
	isPage := strings.HasPrefix(response.Header.Get("Content-Type"), "text/html")
	isQuery := request.IsGraphQL() && request.OnlyReads()
	return !isPage && !isQuery
}

// resumedBody gives what was already read, and then the error that ended that, or else the rest.
type resumedBody struct {
	head *bytes.Reader
	err  error
	rest io.ReadCloser
}

func (b *resumedBody) Read(p []byte) (int, error) {
	switch {
	case b.head.Len() > 0:
		return b.head.Read(p)
	case b.err != nil:
		return 0, b.err
	}
	return b.rest.Read(p)
}

func (b *resumedBody) Close() error { return b.rest.Close() }
