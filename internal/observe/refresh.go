package observe

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/recording/live"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic/route"
	"github.com/drift/drift/internal/trial"
)

// Refresh is what a refresh probe did. It can be replayed until the Observer is closed.
type Refresh struct {
	Provider  *Provider
	Recording *recording.Recording
	Trials    trial.Runner

	recorder *live.Recorder
	filter   recording.Filter
	writes   *writeLog
}

// refresh has the provider read. A read that fails on a sound answer is left for the caller to judge.
func (o *Observer) refresh(ctx context.Context, p *config.Probe, known Known, options document.Options) Observation {
	instances, err := o.instancesOf(ctx, p)
	if err != nil {
		return failed(err)
	}
	r, err := o.newRefresh(ctx, p, known, options)
	if err != nil {
		return failed(err)
	}
	seen := Observation{Errors: r.record(ctx, p.Refresh, instances, known)}
	seen.Errors = append(seen.Errors, r.uncheckedErrors()...)
	seen.Notices = slices.Concat(r.NewWrites(), r.warnings(), r.silentTypes())
	if r.Provider.Description() != nil {
		seen.Notices = append(seen.Notices, o.otherAliases(p.Refresh, instances, r.Provider)...)
	}
	var unreadable []string
	if p.Refresh.AllData {
		unreadable = r.noteUnreadable(&seen, known)
	}
	if len(r.Recording.Entries) == 0 {
		return seen
	}
	if !r.recorder.Reached {
		seen.Errors = append(seen.Errors, errors.New("the provider's traffic never reached drift; "+neverReached))
	}
	if err := uninspected(r.Recording); err != nil {
		seen.Errors = append(seen.Errors, err)
	}

	r.filter = r.Recording.Filter(r.Recording.OwnPlugins())
	set, err := r.Recording.Contracts(r.filter, options.Inference, options.Routes)
	if err != nil {
		seen.Errors = append(seen.Errors, err)
		return seen
	}
	set.Unreadable = unreadable
	r.Trials = o.Runner(p, r.Recording.OwnPlugins(), r.Recording, set)
	if len(set.Contracts) > 0 || slices.ContainsFunc(r.Recording.Entries, (*recording.Entry).Failed) {
		seen.Sets = []*schema.Set{set}
		seen.Refresh = r
	}
	return seen
}

func (o *Observer) newRefresh(
	ctx context.Context, p *config.Probe, known Known, options document.Options,
) (*Refresh, error) {
	located, err := o.Provider(ctx, o.Config.ResolveProvider(p.Refresh.Provider), p.Timeout)
	if err != nil {
		return nil, err
	}
	connected, err := o.connect(ctx, p, located.Vocabulary().Has)
	if err != nil {
		return nil, err
	}
	written := live.Written{Variables: p.UsedVariables(), Dir: o.Config.Dir()}
	written.Expanded = slices.Collect(maps.Values(p.Variables))
	recorder := live.NewRecorder(live.Options{
		Plugin: located.Plugin, Settings: connected.settings, Written: written,
		Upstream: connected.upstream, Retries: o.Config.RetriesOf(p), Snapshot: known.forFaults(),
		Secrets: options.Inference.Secrets, Progress: o.Progress,
	})
	return &Refresh{Provider: located, Recording: recorder.Recording, recorder: recorder, writes: connected.upstream}, nil
}

// Runner returns what runs trials of a recording, with a probe's timeout.
func (o *Observer) Runner(
	p *config.Probe, plugins recording.Plugins, r *recording.Recording, contracts *schema.Set,
) trial.Runner {
	timeout := cmp.Or(time.Duration(p.Refresh.TrialTimeout), trial.DefaultTimeout)
	return trial.Runner{Plugins: plugins, Recording: r, Contracts: contracts, Timeout: timeout, Progress: o.Progress}
}

// record makes the calls, and returns why some were not made.
func (r *Refresh) record(ctx context.Context, spec *config.Refresh, instances []state.Instance, known Known) []error {
	defer r.recorder.Close()
	if err := r.recorder.Start(ctx); err != nil {
		return []error{r.explain(err, nil)}
	}
	calls, errs := listedCalls(spec, instances, r.Provider)
	if spec.AllData {
		calls = append(calls, r.recorder.Discover(ctx, discoveryOf(spec, known), calls)...)
	}
	if len(calls)+len(errs) == 0 {
		return []error{errNothingToRead(spec)}
	}
	if err := r.recorder.Read(ctx, calls); err != nil {
		errs = append(errs, r.explain(err, nil))
	}
	return errs
}

// Try gives each finding its verdict, if some call has a place for it.
// It returns the calls that failed on the live API, and that no finding explains.
func (r *Refresh) Try(ctx context.Context, findings trial.Findings) ([]*recording.Entry, error) {
	return r.Trials.Check(ctx, findings, r.recorder.Finish)
}

// NewWrites has a notice of the calls that may have changed something, since that was last asked.
func (r *Refresh) NewWrites() []string {
	own := r.Provider.Vocabulary()
	templater := route.Templater{Secrets: r.Recording.LongSecrets()}
	return r.writes.notices(func(call schema.Call) string {
		if !own.Complete() {
			return templater.Template(call.Route)
		}
		return route.WithoutNames(templater.Spelled(call.Route), func(segment string) bool { return !own.Has(segment) })
	})
}

// TypeShare says how many of the provider's types were read.
func (r *Refresh) TypeShare() report.TypeShare {
	return report.TypeShare{Read: r.Recording.TypeCount(), Total: len(r.Provider.Description().Types())}
}

// FailedReads returns the calls from which the provider did not come back with its resource.
func (seen *Observation) FailedReads() []*recording.Entry {
	if seen.Refresh == nil {
		return nil
	}
	return seen.Refresh.Recording.Where((*recording.Entry).Failed)
}

// Failures returns the findings of all failed reads, whether or not a change explains them.
func (seen *Observation) Failures(probe string) []*finding.Finding {
	if seen.Refresh == nil {
		return nil
	}
	return seen.Refresh.Trials.Failures(probe, seen.FailedReads())
}

// Conceal takes out of a probe's snapshot what the observation leaves out as the user's data.
// Only a snapshot that was recorded with another vocabulary has any.
func (seen *Observation) Conceal(snapshot *schema.Set) {
	if seen.Refresh != nil && snapshot != nil && snapshot.Kind == schema.Responses {
		seen.Refresh.filter.Apply(snapshot)
	}
}
