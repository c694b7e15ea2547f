package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/estate"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/phrase"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/proxy"
	"github.com/drift/drift/internal/schema"
)

// Run is what a refresh probe did. It can be replayed until the Observer is closed.
type Run struct {
	Program   *estate.Program
	Recording *estate.Recording
	Upstream  http.RoundTripper
}

const neverReached = "name the variable or attribute that holds the API's URL under `endpoints`, " +
	"since a proxy is not used for a loopback address, by a client with its own authority, or by Go on macOS and Windows"

// later has Close undo something.
func (o *Observer) later(undo func()) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.undo = append(o.undo, undo)
}

func (o *Observer) newAuthority() (*proxy.Authority, error) {
	authority, err := proxy.NewAuthority()
	if err == nil {
		o.later(authority.Close)
	}
	return authority, err
}

func (o *Observer) upstream(child *config.Child) (*proxy.Upstream, error) {
	settings, err := o.runner.TLSConfig(child.TLS)
	if err != nil {
		return nil, fmt.Errorf("tls: %w", err)
	}
	upstream := proxy.NewUpstream(child.Getenv, settings, child.Hosts)
	o.later(upstream.Close)
	return upstream, nil
}

// Program fetches or builds a provider, which stays until the Observer is closed. Its paths must be resolved.
func (o *Observer) Program(ctx context.Context, spec config.Terraform, timeout config.Duration) (*estate.Program, error) {
	located, err := o.runner.Locate(ctx, spec)
	if err != nil {
		return nil, err
	}
	o.later(located.Remove)
	authority, err := o.authority()
	return &estate.Program{
		Binary: located.Binary, Release: located.Release, Dir: o.config.Dir(), Source: cmp.Or(spec.Build, o.config.Source),
		Timeout: time.Duration(cmp.Or(timeout, o.config.Timeout)), Authority: authority,
	}, err
}

func (o *Observer) subjects(ctx context.Context, p *config.Probe) (subjects []*estate.Subject, err error) {
	var instances []state.Instance
	switch spec := p.Refresh; {
	case spec.State != "":
		instances, err = o.Instances(ctx, o.config.Resolve(spec.State))
	case len(spec.StateCommand) > 0:
		err = o.runner.Output(ctx, p, spec.StateCommand, func(doc probe.Document) (err error) {
			instances, err = state.Instances(doc)
			return err
		})
	}
	return estate.Subjects(p.Refresh, instances), err
}

// discovery is nil unless the probe asks for it.
func (o *Observer) discovery(p *config.Probe) *estate.Discovery {
	if !p.Refresh.AllData {
		return nil
	}
	known, err := o.store().Load(p.Name)
	discovery := &estate.Discovery{Known: map[string]bool{}, Explore: o.Explore || err != nil}
	if err == nil && !o.Afresh {
		for _, contract := range known.Contracts {
			for _, reader := range contract.Resources {
				discovery.Known[reader] = true
			}
		}
	}
	return discovery
}

func (seen *Observation) noteUnreadable(recording *estate.Recording) {
	const mostNamed = 5
	var types []string
	for _, read := range recording.Unreadable {
		types = append(types, read.Type)
	}
	switch {
	case len(recording.Reads) > 0 && len(types) > 0:
		seen.Notices = append(seen.Notices, "these data sources could not be read without an argument, and are not watched: "+phrase.Few(types, mostNamed))
	case len(types) > 0:
		first := recording.Unreadable[0]
		cause := cmp.Or(first.Unchecked(), first.Err, errors.New("it came back empty"))
		seen.Errors = append(seen.Errors, fmt.Errorf("no data source could be read; %s: %s", first.Address, recording.Explain(cause, first)))
	case len(recording.Reads)+len(seen.Errors) == 0:
		seen.Errors = append(seen.Errors, errors.New("no data source made a call that reached drift; give the probe a state, or "+neverReached))
	}
}

// refresh has the provider read. A read that fails on a sound answer is left for the caller to judge.
func (o *Observer) refresh(ctx context.Context, p *config.Probe, options document.Options) Observation {
	subjects, err := o.subjects(ctx, p)
	if err != nil {
		return failed(err)
	}
	upstream, err := o.upstream(&p.Refresh.Child)
	if err != nil {
		return failed(err)
	}
	program, err := o.Program(ctx, o.config.ResolveProvider(p.Refresh.Provider), p.Timeout)
	if err != nil {
		return failed(err)
	}
	recording, err := program.Record(ctx, estate.SettingsOf(p.Refresh), subjects, o.discovery(p), upstream, o.Progress)
	recording.FindSecrets(program, options.Inference.Secrets)
	var seen Observation
	if err != nil {
		seen.Errors = append(seen.Errors, errors.New(recording.Explain(err, nil)))
	}
	seen.noteUnreadable(recording)
	for _, read := range recording.Reads {
		if err := read.Unchecked(); err != nil {
			err = fmt.Errorf("%s: %s", read.Address, recording.Explain(err, read))
			seen.Errors = append(seen.Errors, finding.About(finding.ResourceSubject, read.Address, err))
		}
	}
	if !recording.Reached() {
		if len(recording.Reads) > 0 {
			seen.Errors = append(seen.Errors, errors.New("the provider's traffic never reached drift; "+neverReached))
		}
		return seen
	}
	set, err := recording.Contracts(options.Inference, options.Routes)
	if err != nil {
		return failed(err)
	}
	if len(set.Contracts) > 0 {
		seen.Sets = []*schema.Set{set}
		seen.Run = &Run{program, recording, upstream}
	}
	return seen
}
