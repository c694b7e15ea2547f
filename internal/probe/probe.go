// Package probe gets the bytes that a probe names, and hands them to its caller. It decodes no format itself.
//
// A [Runner] takes a probe's configuration, and has a method for each source:
//
//   - [Runner.Crawl] calls a live API, through its pages (paginate.go) and chained requests (chain.go)
//   - [Runner.Download] gets one document from a URL
//   - [Runner.ReadFile] reads what [Find] or [Runner.Checkout] has listed
//   - [Runner.Command] runs a program
//   - [Runner.Schema] asks a provider
//
// It assumes that nothing it reads can be trusted. Credentials go only to the probe's own origin, a document's
// references stay in its folder or repository, and no error quotes a query, a body or a program's messages.
package probe

import (
	"context"
	"io"
	"net/http"
	"sync"

	"golang.org/x/time/rate"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/format/document"
)

// Runner runs the probes of one run, which share connections and rate limits.
type Runner struct {
	config    *config.Config
	stdin     io.Reader
	transport *http.Transport

	mutex    sync.Mutex
	limiters map[string]*rate.Limiter
}

// NewRunner returns a Runner, which the caller closes.
func NewRunner(c *config.Config, stdin io.Reader) *Runner {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = c.Concurrency
	return &Runner{config: c, stdin: stdin, transport: transport, limiters: map[string]*rate.Limiter{}}
}

// Close drops the Runner's connections.
func (r *Runner) Close() { r.transport.CloseIdleConnections() }

// throttle waits for a host's turn under the rate limit.
func (r *Runner) throttle(ctx context.Context, host string) error {
	if r.config.RateLimit == 0 {
		return nil
	}
	r.mutex.Lock()
	limiter := r.limiters[host]
	if limiter == nil {
		limiter = rate.NewLimiter(rate.Limit(r.config.RateLimit), 1)
		r.limiters[host] = limiter
	}
	r.mutex.Unlock()
	return limiter.Wait(ctx)
}

// Document is the bytes of one file, download or command's output.
type Document struct {
	io.Reader
	// Open reads a file or URL that the document refers to. It may be nil.
	Open document.Opener
}

// Consumer reads a document while its source is open.
type Consumer func(Document) error
