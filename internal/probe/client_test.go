package probe_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drift/drift/internal/finding"
)

func TestFailuresAreErrorsAndNoFindings(t *testing.T) {
	w := newFolder(t)
	api := w.serveBody(`{"id":1}`)
	w.configure("probes: [{name: vm, http: {url: %q}}]", api.url)
	w.record()
	for _, status := range []int{401, 403, 404, 429, 500, 503} {
		api.fail(status)
		r := w.check().fails().says(strconv.Itoa(status))
		equal(t, len(r.findings), 0)
	}
}

func TestAnExpectedStatusHasItsOwnShape(t *testing.T) {
	w := newFolder(t)
	api := w.serveBody("")
	api.fail(404)
	w.configure("probes: [{name: vm, http: {url: %s/vms/0, expect: [404]}}]", api.url)
	w.record()
	contains(t, w.snapshot(), "GET /vms/{id} 404")
	api.answer.Store(&answer{404, `{"error":{"code":1}}`})
	r := w.check().finds("type-changed $.error")
	equal(t, r.findings[0].Severity, finding.Warning)
}

func TestRetriesCapRetryAfter(t *testing.T) {
	w := newFolder(t)
	var requests atomic.Int64
	url := w.serve(func(rw http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) < 3 {
			rw.Header().Set("Retry-After", "86400")
			rw.WriteHeader(http.StatusTooManyRequests)
		}
		fmt.Fprint(rw, `{}`)
	})
	w.configure("probes: [{name: vm, http: {url: %q}}]", url)
	w.record()
	equal(t, requests.Load(), 3)
}

func TestAGraphQLFailureIsAnError(t *testing.T) {
	w := newFolder(t)
	api := w.serveBody(`{"data":{"viewer":{"id":1}}}`)
	w.configure(`probes: [{name: q, http: {url: %s/graphql, method: POST, body: {query: '{ viewer { id } }'}}}]`, api.url)
	w.record()
	contains(t, w.snapshot(), "POST /graphql (viewer) 200")
	api.set(`{"data":null,"errors":[{"message":"rate limited"}]}`)
	equal(t, len(w.check().fails().findings), 0)
}

func TestAMisbehavingServerEndsInAnErrorOrAFinding(t *testing.T) {
	raw := func(text string) http.HandlerFunc {
		return func(rw http.ResponseWriter, _ *http.Request) {
			conn, _, _ := rw.(http.Hijacker).Hijack()
			_, _ = io.WriteString(conn, text)
			_ = conn.Close()
		}
	}
	resets := func(rw http.ResponseWriter, _ *http.Request) {
		conn, _, _ := rw.(http.Hijacker).Hijack()
		_ = conn.(*net.TCPConn).SetLinger(0)
		_ = conn.Close()
	}
	const ok = "HTTP/1.1 200 OK\r\n"
	stalls := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	drips := func(rw http.ResponseWriter, r *http.Request) {
		fmt.Fprint(rw, "[")
		for r.Context().Err() == nil {
			fmt.Fprint(rw, "1,")
			rw.(http.Flusher).Flush()
			time.Sleep(time.Millisecond)
		}
	}
	loops := func(rw http.ResponseWriter, r *http.Request) { http.Redirect(rw, r, "/", http.StatusFound) }
	bomb := gzipped(`{"a":"`) + strings.Repeat(gzipped(strings.Repeat("x", 1<<20)), 2000)
	for name, tc := range map[string]struct {
		handler http.HandlerFunc
		timeout string
		// failure is part of the error. Without one, the run has these findings.
		failure, findings string
	}{
		"stalls":           {handler: stalls, timeout: "50ms", failure: "timed out after 50ms"},
		"drips":            {handler: drips, timeout: "50ms", failure: "timed out after 50ms"},
		"resets":           {handler: resets, failure: "connection failed"},
		"speaks no HTTP":   {handler: raw("canary\r\n\r\n"), failure: "malformed HTTP"},
		"loops a redirect": {handler: loops, failure: "redirects more than 10 times"},
		"loops its pages":  {handler: raw(ok + "Connection: close\r\nLink: </>; rel=next\r\n\r\n{\"a\":[1]}")},
		"promises more": {
			handler: raw(ok + "Content-Length: 99999999999\r\n\r\n{\"a\":[1]}"),
			failure: "the connection broke",
		},
		"promises less": {
			handler:  raw(ok + "Content-Length: 4\r\n\r\n{\"a\":[1]}"),
			findings: "body-truncated $",
		},
		"asks for a day": {
			handler: raw("HTTP/1.1 503 No\r\nConnection: close\r\nRetry-After: 86400\r\n\r\n"),
			failure: "after 3 tries",
		},
		"sends a gzip bomb": {
			handler: raw(ok + "Content-Encoding: gzip\r\n\r\n" + bomb),
			failure: "longer than the limit",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newFolder(t)
			const probe = "probes: [{name: p, timeout: %s, http: {url: %s, paginate: {link: true}}}]"
			w.configure(probe, "1m", w.serveBody(`{"a":[1]}`).url)
			w.record()
			w.configure(probe, cmp.Or(tc.timeout, "4m"), w.serve(tc.handler))
			if tc.failure != "" {
				w.check().fails().says(tc.failure)
			} else {
				w.check().finds(tc.findings)
			}
		})
	}
}

func TestTheRateLimitIsSharedByProbes(t *testing.T) {
	w := newFolder(t)
	w.configure("rate_limit: 50\nprobes: [{name: p, for_each: [a, b, c, d, e, f], http: {url: %q}}]", w.serveBody(`{}`).url)
	started := time.Now()
	w.check().finds("")
	// A slow machine only adds to the time, so this bound cannot flake.
	if took := time.Since(started); took < 100*time.Millisecond {
		t.Errorf("6 requests at 50 a second took %s", took)
	}
}

func gzipped(text string) string {
	var out bytes.Buffer
	zipper := gzip.NewWriter(&out)
	must(zipper.Write([]byte(text)))
	must(0, zipper.Close())
	return out.String()
}
