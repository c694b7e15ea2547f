package proxy

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"

	"github.com/drift/drift/internal/traffic"
)

// maxRequest is how much of a request's body is kept. The rest is passed on unseen.
const maxRequest = 4 << 20

// Capture is a transport that passes requests on, and reports each one.
type Capture struct {
	Next http.RoundTripper
	// Saw is given an exchange before the child has all of it, so that they come in the child's order.
	Saw func(traffic.Exchange)
	// Failed is told of a request that got no answer, in words that hold no secret.
	Failed func(error)
}

// ReadRequest describes a request, and leaves it ready to be sent.
func ReadRequest(r *http.Request) (traffic.Request, error) {
	request := traffic.Request{Method: r.Method, URL: r.URL.String(), RequestHeader: r.Header.Clone()}
	// A stream may wait for its answer before it sends more.
	if r.Body == nil || strings.HasPrefix(r.Header.Get("Content-Type"), "application/grpc") {
		return request, nil
	}
	head, err := io.ReadAll(io.LimitReader(r.Body, maxRequest))
	r.Body, request.RequestBody = readCloser{io.MultiReader(bytes.NewReader(head), r.Body), r.Body}, string(head)
	return request, err
}

type readCloser struct {
	io.Reader
	io.Closer
}

// RoundTrip implements http.RoundTripper.
func (c Capture) RoundTrip(r *http.Request) (*http.Response, error) {
	request, err := ReadRequest(r)
	if err != nil {
		return nil, err
	}
	askForGzipAtMost(r.Header)
	response, err := c.Next.RoundTrip(r)
	if err != nil {
		if r.Context().Err() == nil {
			c.Failed(explain(r.URL.Hostname(), err))
		}
		return nil, err
	}
	if response.StatusCode != http.StatusSwitchingProtocols {
		exchange := traffic.Exchange{Request: request, Status: response.StatusCode, ResponseHeader: response.Header.Clone()}
		response.Body = &capturedBody{source: response.Body, length: response.ContentLength, exchange: exchange, saw: c.Saw}
		if response.ContentLength == 0 || r.Method == http.MethodHead || response.StatusCode == http.StatusNoContent {
			response.Body.(*capturedBody).finish(true)
		}
	}
	return response, nil
}

// askForGzipAtMost keeps out the encodings that drift cannot read, unless the header is signed.
func askForGzipAtMost(header http.Header) {
	if strings.Contains(header.Get("Accept-Encoding"), "gzip") && !strings.Contains(strings.ToLower(header.Get("Authorization")), "accept-encoding") {
		header.Set("Accept-Encoding", "gzip")
	}
}

func explain(host string, err error) error {
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%s has a certificate that is not trusted (%w); if it has a private authority, name that in tls.ca", host, untrusted.Err)
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("the connection to %s failed (%w); check that the API is up, and `hosts`", host, failure.Err)
	}
	return fmt.Errorf("%s gave no answer; check that the API is up", host)
}

// capturedBody keeps a body as it streams by, up to the limit.
type capturedBody struct {
	source   io.ReadCloser
	length   int64
	read     int64
	kept     []byte
	exchange traffic.Exchange
	saw      func(traffic.Exchange)
	once     sync.Once
}

func (b *capturedBody) Read(p []byte) (int, error) {
	n, err := b.source.Read(p)
	if b.read += int64(n); b.read <= int64(traffic.MaxBody) {
		b.kept = append(b.kept, p[:n]...)
	} else {
		b.kept = nil
	}
	// A body that the server cut short is whole as far as the child will ever know.
	if b.read == b.length || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		b.finish(b.read <= int64(traffic.MaxBody))
	}
	return n, err
}

func (b *capturedBody) Close() error {
	b.finish(false)
	return b.source.Close()
}

func (b *capturedBody) finish(whole bool) {
	b.once.Do(func() {
		plain, err := traffic.PlainBody(b.kept)
		if b.exchange.Unrecorded = !whole || err != nil; !b.exchange.Unrecorded {
			b.exchange.Body = plain
		}
		if b.exchange.ResponseHeader.Get("Content-Encoding") == "gzip" {
			b.exchange.ResponseHeader.Del("Content-Encoding")
		}
		b.saw(b.exchange)
	})
}
