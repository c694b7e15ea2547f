package proxy

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"

	"github.com/drift/drift/internal/support/rescue"
	"github.com/drift/drift/internal/traffic"
)

// Capture is a transport that passes requests on, and reports each one.
type Capture struct {
	Next http.RoundTripper
	// Sent, if set, is told of each request as it leaves.
	Sent func()
	// Saw is given an exchange before the child has all of it, so that they come in the child's order.
	Saw func(traffic.Exchange)
	// Failed is told of a request that got no answer, in words that hold no secret.
	Failed func(traffic.Request, error)
}

// RoundTrip implements http.RoundTripper.
func (c Capture) RoundTrip(r *http.Request) (*http.Response, error) {
	request, err := traffic.ReadRequest(r)
	if err != nil {
		return nil, err
	}
	askForGzipAtMost(r.Header)
	if c.Sent != nil {
		c.Sent()
	}
	response, err := c.Next.RoundTrip(r)
	if err != nil {
		if r.Context().Err() == nil {
			c.Failed(request, explain(r.URL.Hostname(), err))
		}
		return nil, err
	}
	if response.StatusCode != http.StatusSwitchingProtocols {
		c.watchBody(r, request, response)
	}
	return response, nil
}

// watchBody reports the exchange once the child has read its body.
func (c Capture) watchBody(r *http.Request, request traffic.Request, response *http.Response) {
	exchange := traffic.Exchange{Request: request, Status: response.StatusCode, ResponseHeader: response.Header.Clone()}
	body := &capturedBody{ctx: r.Context(), source: response.Body, length: response.ContentLength, exchange: exchange}
	body.saw = func(e traffic.Exchange) {
		// The server would recover from a panic in silence, and the child would take the blame.
		if err := rescue.Do(func() { c.Saw(e) }); err != nil {
			c.Failed(request, err)
		}
	}
	response.Body = body
	if response.ContentLength == 0 || r.Method == http.MethodHead || response.StatusCode == http.StatusNoContent {
		body.finish(true)
	}
}

// askForGzipAtMost keeps out the encodings that drift cannot read, unless the header is signed.
func askForGzipAtMost(header http.Header) {
	isSigned := strings.Contains(strings.ToLower(header.Get("Authorization")), "accept-encoding")
	if strings.Contains(header.Get("Accept-Encoding"), "gzip") && !isSigned {
		header.Set("Accept-Encoding", "gzip")
	}
}

// explain leaves out the URL, which the library's error has and which may hold a secret.
func explain(host string, err error) error {
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%s has a certificate that is not trusted (%w); "+
			"if it has a private authority, name that in tls.ca", host, untrusted.Err)
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("the connection to %s failed (%w); check that the API is up, and `hosts`", host, failure.Err)
	}
	return fmt.Errorf("%s gave no answer; check that the API is up", host)
}

// capturedBody keeps a body as it streams by, up to the limit.
type capturedBody struct {
	// ctx ends when the child gives up on the request.
	ctx      context.Context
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
	b.read += int64(n)
	if b.read <= int64(traffic.MaxBody) {
		b.kept = append(b.kept, p[:n]...)
	} else {
		b.kept = nil
	}
	ended := b.read == b.length || errors.Is(err, io.EOF)
	b.exchange.Cut = !ended && err != nil && b.ctx.Err() == nil
	if ended || b.exchange.Cut {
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
		b.exchange.Unrecorded = !whole || err != nil
		if !b.exchange.Unrecorded {
			b.exchange.Body = plain
		}
		if b.exchange.ResponseHeader.Get("Content-Encoding") == "gzip" {
			b.exchange.ResponseHeader.Del("Content-Encoding")
		}
		b.saw(b.exchange)
	})
}
