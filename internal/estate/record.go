package estate

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/drift/drift/internal/plugin"
	"github.com/drift/drift/internal/proxy"
	"github.com/drift/drift/internal/traffic"
)

// Recording is what a provider asked and was told while it read. It holds values, and stays in memory unless it is saved.
type Recording struct {
	Settings
	Reads []*Read
	// Secrets are the credentials and sensitive values that are known to be in it.
	Secrets []string
	// Unreadable are the reads of discovered data sources that failed, and are left out.
	Unreadable []*Read
	// setup holds the calls of Configure that came before a read which was left out.
	setup []*traffic.Exchange
}

// Read is the reading of one subject.
type Read struct {
	*Subject
	// Exchanges start with those of Configure, if it came just before; Setup counts them.
	Exchanges []*traffic.Exchange
	Setup     int
	Outcome
	// unanswered is why some request got no answer.
	unanswered error
}

// Unchecked returns why the read says nothing about the API's shape, or nil.
func (r *Read) Unchecked() error {
	switch {
	case r.Outcome.State != nil:
		return nil
	case r.unanswered != nil:
		return r.unanswered
	case len(r.Exchanges) == 0:
		return r.Err
	case r.Err == nil:
		return nil
	}
	switch last := r.Exchanges[len(r.Exchanges)-1].Status; {
	case last == http.StatusUnauthorized || last == http.StatusForbidden:
		return fmt.Errorf("the API answered %d; check the credentials and their permissions", last)
	case last == http.StatusTooManyRequests || last >= http.StatusInternalServerError:
		return fmt.Errorf("the API answered %d; try again later", last)
	}
	return nil
}

// Failed reports whether the provider did not come back with the resource, though the API answered.
func (r *Read) Failed() bool { return r.Impact() != "" && r.Unchecked() == nil }

// recorder files each exchange under the read that is going on. Reads take turns so that this is known.
type recorder struct {
	program  *Program
	settings Settings
	upstream http.RoundTripper
	session  *Session

	mutex   sync.Mutex
	current *Read
}

func (r *recorder) with(change func(*Read)) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	change(r.current)
}

func (r *recorder) turnTo(read *Read) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.current = read
}

// Record reads each subject that is the provider's own from the live API. The
// error says why some were not read at all; the recording holds the rest.
func (p *Program) Record(ctx context.Context, settings Settings, subjects []*Subject, discovery *Discovery, upstream http.RoundTripper, progress func(string)) (*Recording, error) {
	recording := &Recording{Settings: settings}
	r := &recorder{program: p, settings: settings, upstream: upstream, current: &Read{}}
	progress("starting the provider")
	if err := r.start(ctx); err != nil {
		return recording, err
	}
	defer r.stop()
	subjects, errs := p.own(subjects)
	if err := r.session.provider.Validate(ctx, r.session.config); errors.As(err, new(plugin.Refusal)) || errors.As(err, new(*plugin.Crash)) {
		return recording, fmt.Errorf("the provider refused its config: %w", err)
	}
	switch subjects = append(subjects, discovery.subjects(ctx, r.session, subjects)...); {
	case len(subjects)+len(errs) > 0:
	case discovery != nil:
		return recording, errors.New("the provider has no data source that can be read without an argument; give the probe a state, or some ids under `import`")
	default:
		return recording, errors.New("the state holds no resource of this provider, so nothing was read; check both")
	}
	for i, subject := range subjects {
		progress(fmt.Sprintf("reading resource %d of %d", i+1, len(subjects)))
		read := &Read{Subject: subject}
		configured := r.read(ctx, read, i == 0)
		if ctx.Err() != nil {
			return recording, ctx.Err()
		}
		subject.tentative = subject.tentative && configured
		if recording.keep(read); !configured {
			errs = append(errs, fmt.Errorf("the provider could not be configured, so %d of %d resources were not read", len(subjects)-i, len(subjects)))
			break
		}
	}
	return recording, errors.Join(errs...)
}

// own leaves out the resources of other providers, and names the types that this one should have and lacks.
func (p *Program) own(subjects []*Subject) (own []*Subject, errs []error) {
	providerType := plugin.TypeOf(p.declared)
	for _, subject := range subjects {
		if declared := p.SchemaOf(subject); declared != nil {
			if own = append(own, subject); subject.stored != nil {
				subject.State = subject.stored(declared.Block)
			}
		} else if subject.provider == "" || subject.provider == providerType {
			errs = append(errs, fmt.Errorf("%s: the provider has no such type; check its spelling, and the provider's version", subject.Address))
		}
	}
	return own, errs
}

func (r *recorder) start(ctx context.Context) (err error) {
	r.session, err = r.program.Start(ctx, r.settings, proxy.Capture{
		Next:   r.upstream,
		Saw:    func(e traffic.Exchange) { r.with(func(read *Read) { read.Exchanges = append(read.Exchanges, &e) }) },
		Failed: func(err error) { r.with(func(read *Read) { read.unanswered = err }) },
	})
	return err
}

func (r *recorder) stop() {
	if r.session != nil {
		r.session.Close()
		r.session = nil
	}
}

// read starts the provider again if the last read ended it.
func (r *recorder) read(ctx context.Context, read *Read, first bool) (configured bool) {
	r.turnTo(read)
	defer r.turnTo(&Read{})
	if r.session == nil || first {
		if r.session == nil {
			read.Err = r.start(ctx)
		}
		if read.Err == nil {
			read.Err = r.session.Configure(ctx)
		}
		if r.with(func(*Read) { read.Setup = len(read.Exchanges) }); read.Err != nil {
			return false
		}
	}
	if read.Outcome = r.session.Read(ctx, read.Subject); read.Crash() != nil {
		r.stop()
	}
	return true
}

// Reached reports whether any request came through drift.
func (r *Recording) Reached() bool {
	return slices.ContainsFunc(r.Reads, func(read *Read) bool { return len(read.Exchanges) > 0 || read.unanswered != nil })
}
