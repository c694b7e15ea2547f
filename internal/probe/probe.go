// Package probe gets bytes: from HTTP, files, a command or a provider. It
// hands them to its caller, and decodes no format itself.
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
