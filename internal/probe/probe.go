// Package probe gets bytes, from HTTP, files, a command or a provider, and hands them to
// the decoders.
package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"

	"golang.org/x/time/rate"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/redact"
	"github.com/drift/drift/internal/schema"
)

// Observation is what a probe or an argument of diff yielded. With Errors it
// is incomplete: fit to compare, but not to record.
type Observation struct {
	// Sets has one settled set for each kind, or for each snapshot.
	Sets    []*schema.Set
	Errors  []error
	Notices []string
}

func failed(err error) Observation { return Observation{Errors: []error{err}} }

// add merges sets into those of the same kind and probe.
func (o *Observation) add(sets ...*schema.Set) error {
	for _, set := range sets {
		i := slices.IndexFunc(o.Sets, func(known *schema.Set) bool { return known.Kind == set.Kind && known.Probe == set.Probe })
		if i < 0 {
			o.Sets = append(o.Sets, set)
		} else if err := o.Sets[i].Merge(set); err != nil {
			return err
		}
	}
	return nil
}

func (o *Observation) settle(options schema.Options) {
	slices.SortFunc(o.Sets, func(a, b *schema.Set) int { return cmp.Or(cmp.Compare(a.Probe, b.Probe), cmp.Compare(a.Kind, b.Kind)) })
	for _, set := range o.Sets {
		set.Settle(options)
		o.Notices = append(o.Notices, set.Notes...)
	}
}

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

// Run runs one probe. It yields at most one set.
func (r *Runner) Run(ctx context.Context, probe *config.Probe) Observation {
	var seen Observation
	options := r.config.Options(probe)
	switch {
	case probe.Unset != nil:
		return failed(probe.Unset)
	case probe.Terraform != nil:
		spec := *probe.Terraform
		spec.Binary = r.config.Resolve(spec.Binary)
		seen = r.provider(ctx, spec, probe.Timeout)
	case probe.HTTP != nil && probe.HTTP.Document:
		var err error
		if seen.Sets, err = r.download(ctx, probe, options); err != nil {
			seen = failed(err)
		}
	case probe.HTTP != nil:
		seen = r.call(ctx, probe, options)
	case len(probe.Command) > 0:
		seen = r.command(ctx, probe, options)
	default:
		seen = r.files(ctx, r.config.Dir(), probe.Files, options, r.config.Snapshots)
	}
	seen.settle(options.Inference)
	if len(seen.Sets) > 1 {
		return failed(fmt.Errorf("its input mixes %s and %s, but a snapshot holds one kind; give each a probe of its own", describeSet(seen.Sets[0]), describeSet(seen.Sets[1])))
	}
	if ctx.Err() != nil {
		return failed(errors.New("interrupted before it finished"))
	}
	for i, err := range seen.Errors {
		seen.Errors[i] = errors.New(redact.Text(err.Error(), options.Inference.Secrets))
	}
	return seen
}

// Read reads one argument of diff. routes add to those of the configuration.
func (r *Runner) Read(ctx context.Context, argument string, routes ...string) Observation {
	if spec, ok := ProviderFor(argument); ok {
		return r.provider(ctx, spec, 0)
	}
	options := r.config.Options(nil)
	options.Routes = append(options.Routes, routes...)
	seen := r.files(ctx, ".", []string{argument}, options, "")
	seen.settle(options.Inference)
	return seen
}

func describeSet(set *schema.Set) string {
	if set.Probe != "" {
		return fmt.Sprintf("the snapshot of %q", set.Probe)
	}
	return set.Kind.Phrase()
}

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
