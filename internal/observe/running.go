package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/estate"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/proxy"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/phrase"
	"github.com/drift/drift/internal/traffic/fault"
	"github.com/drift/drift/internal/traffic/route"
)

// Run is what a refresh probe did. It can be replayed until the Observer is closed.
type Run struct {
	Program   *estate.Program
	Recording *estate.Recording
	Upstream  http.RoundTripper

	filter estate.Filter
	writes *writeLog
}

// NewWrites has a notice of the calls that may have changed something, since that was last asked.
func (run *Run) NewWrites() []string {
	own := run.Program.Vocabulary()
	templater := route.Templater{Secrets: run.Recording.LongSecrets()}
	return run.writes.notices(func(call schema.Call) string {
		if !own.Complete() {
			return templater.Template(call.Route)
		}
		return route.WithoutNames(templater.Spelled(call.Route), func(segment string) bool { return !own.Has(segment) })
	})
}

// Conceal takes out of a probe's snapshot what the observation leaves out as the user's data.
// Only a snapshot that was recorded with another vocabulary has any.
func (seen Observation) Conceal(snapshot *schema.Set) {
	if seen.Run != nil && snapshot != nil && snapshot.Kind == schema.Responses {
		seen.Run.filter.Apply(snapshot)
	}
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

// snapshotOf returns what a probe's API is known to answer. A snapshot that is missing or damaged is the caller's to report.
func (o *Observer) snapshotOf(p *config.Probe) fault.Snapshot {
	known, _ := o.store().Load(p.Name)
	return fault.Snapshot{Set: known, Resetting: o.Afresh}
}

// discovery is nil unless the probe asks for it. known may be nil.
func (o *Observer) discovery(p *config.Probe, known *schema.Set) *estate.Discovery {
	if !p.Refresh.AllData {
		return nil
	}
	discovery := &estate.Discovery{Known: map[string]bool{}, Skip: p.Refresh.SkipData}
	if known == nil || o.Afresh {
		return discovery
	}
	for _, contract := range known.Contracts {
		for _, reader := range contract.Resources {
			discovery.Known[reader] = true
		}
	}
	if !o.Explore {
		discovery.Unreadable = known.Unreadable
	}
	return discovery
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
	run := &Run{Program: program, writes: newWriteLog(upstream)}
	run.Upstream = run.writes
	known := o.snapshotOf(p)
	plan := estate.Plan{
		Settings: estate.SettingsOf(o.config, p), Subjects: subjects, Discovery: o.discovery(p, known.Set),
		Upstream: run.Upstream, Retries: o.config.RetriesOf(p), Snapshot: known,
		Secrets: options.Inference.Secrets, Progress: o.Progress,
	}
	run.Recording, err = program.Record(ctx, plan)

	seen := Observation{Errors: run.errors(err), Notices: run.NewWrites()}
	unreadable := seen.noteUnreadable(run, plan.Discovery)
	if !run.Recording.Reached() && len(run.Recording.Reads) > 0 {
		seen.Errors = append(seen.Errors, errors.New("the provider's traffic never reached drift; "+neverReached))
	}
	if len(run.Recording.Reads) == 0 {
		return seen
	}
	run.filter = program.Filter(run.Recording)
	set, err := run.Recording.Contracts(run.filter, options.Inference, options.Routes)
	if err != nil {
		seen.Errors = append(seen.Errors, err)
		return seen
	}
	set.Unreadable = unreadable
	if len(set.Contracts) > 0 || slices.ContainsFunc(run.Recording.Reads, (*estate.Read).Failed) {
		seen.Sets = []*schema.Set{set}
		seen.Run = run
	}
	return seen
}

// errors lists, without values, the error of the recording as a whole and then that of each read that went unchecked.
func (run *Run) errors(whole error) []error {
	explain := func(err error, read *estate.Read) error {
		return errors.New(run.Program.Explain(err, run.Recording, read))
	}
	var errs []error
	causes := []error{whole}
	if joined, ok := whole.(interface{ Unwrap() []error }); ok {
		causes = joined.Unwrap()
	}
	for _, cause := range causes {
		if cause != nil {
			subject := finding.SubjectOf(cause)
			errs = append(errs, finding.About(subject.Kind, subject.Name, explain(cause, nil)))
		}
	}
	for _, read := range run.Recording.Reads {
		if cause := read.Unchecked(); cause != nil {
			err := fmt.Errorf("%s: %w%s", read.Address, explain(cause, read), read.WayOut())
			errs = append(errs, finding.About(finding.ResourceSubject, read.Address, err))
		}
	}
	return errs
}

// noteUnreadable names the data sources that all_data passes over, and returns their types. discovery may be nil.
func (seen *Observation) noteUnreadable(run *Run, discovery *estate.Discovery) []string {
	const mostNamed = 5
	if discovery == nil {
		return nil
	}
	recording := run.Recording
	types := slices.Clone(discovery.Unreadable)
	for _, read := range recording.Unreadable {
		types = append(types, read.Type)
	}
	slices.Sort(types)
	switch {
	case len(recording.Reads) > 0 && len(types) > 0:
		seen.Notices = append(seen.Notices, "these data sources need an argument, a permission or a feature, "+
			"and are not watched: "+phrase.Few(types, mostNamed))
	case len(recording.Reads) == 0 && len(recording.Unreadable) > 0:
		first := recording.Unreadable[0]
		cause := cmp.Or(first.Unchecked(), first.Err, errors.New("it came back empty"))
		seen.Errors = append(seen.Errors, fmt.Errorf("no data source could be read; %s: %s",
			first.Address, run.Program.Explain(cause, recording, first)))
	case len(recording.Reads)+len(seen.Errors) == 0:
		seen.Errors = append(seen.Errors,
			errors.New("no data source made a call that reached drift; give the probe a state, or "+neverReached))
	}
	return types
}
