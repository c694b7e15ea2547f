package proxy

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/drift/drift/internal/support/rescue"
	"github.com/drift/drift/internal/traffic"
)

// Grace is how long drift goes on reading an answer that the child has finished with. A decoder
// stops at the last brace, and the end of the body can come later. Only a stream takes all of it.
const Grace = 2 * time.Second

// Capture is a transport that passes requests on, and reports how each one ends.
type Capture struct {
	Next http.RoundTripper
	// Sent, if set, is told of each request as it leaves.
	Sent func()
	// Saw is given an exchange once its body has ended. That is before the child has the end, unless it did not wait.
	Saw func(traffic.Exchange)
	// Failed is told of a request that got no answer, in words that hold no secret.
	Failed func(traffic.Request, error)
	// Abandoned, if set, is told of a request that the child gave up before its answer began.
	Abandoned func()
}

// RoundTrip implements http.RoundTripper.
func (c Capture) RoundTrip(r *http.Request) (*http.Response, error) {
	request, err := traffic.ReadRequest(r)
	if err != nil {
		return nil, err
	}
	askForReadableAnswer(r)
	if c.Sent != nil {
		c.Sent()
	}
	// The child can call the request off only until its answer begins.
	ctx, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
	keepGoing := context.AfterFunc(r.Context(), cancel)
	response, err := c.Next.RoundTrip(r.WithContext(ctx))
	keepGoing()
	endSoon := func() { time.AfterFunc(Grace, cancel) }
	context.AfterFunc(r.Context(), endSoon)

	switch {
	case err != nil && r.Context().Err() == nil:
		c.Failed(request, explain(r.URL.Hostname(), err))
	case err != nil || response.StatusCode == http.StatusSwitchingProtocols:
		if c.Abandoned != nil {
			c.Abandoned()
		}
	default:
		c.watch(&capturedBody{ctx: ctx, endSoon: endSoon}, request, response)
	}
	return response, err
}

// watch puts a body in the place of the response's own, which reports the exchange when it ends.
func (c Capture) watch(body *capturedBody, request traffic.Request, response *http.Response) {
	body.source = response.Body
	body.length = response.ContentLength
	body.exchange = traffic.Exchange{Request: request, Status: response.StatusCode}
	body.exchange.ResponseHeader = response.Header.Clone()
	body.saw = func(e traffic.Exchange) {
		// The server would recover from a panic in silence, and the child would take the blame.
		if err := rescue.Do(func() { c.Saw(e) }); err != nil {
			c.Failed(request, err)
		}
	}
	response.Body = body
	if response.ContentLength == 0 || request.Method == http.MethodHead || response.StatusCode == http.StatusNoContent {
		body.finish(true)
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
	// ctx ends when drift stops waiting for the body, which is Grace after endSoon is called.
	ctx      context.Context
	endSoon  func()
	finished bool
	source   io.ReadCloser
	length   int64
	read     int64
	kept     []byte
	exchange traffic.Exchange
	saw      func(traffic.Exchange)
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

// Close first reads what the child has left.
func (b *capturedBody) Close() error {
	if !b.finished {
		b.endSoon()
		_, _ = io.CopyN(io.Discard, b, int64(traffic.MaxBody)) // Read has noted how it ended
		b.finish(false)
	}
	return b.source.Close()
}

func (b *capturedBody) finish(whole bool) {
	if b.finished {
		return
	}
	b.finished = true
	body := b.kept
	// Only the transfer's own compression is undone. A file that is gzipped in itself is replayed so.
	if b.exchange.ResponseHeader.Get("Content-Encoding") == "gzip" {
		var err error
		body, err = traffic.PlainBody(body)
		whole = whole && err == nil
		b.exchange.ResponseHeader.Del("Content-Encoding")
	}
	b.exchange.Unrecorded = !whole
	if whole {
		b.exchange.Body = body
	}
	b.saw(b.exchange)
}
