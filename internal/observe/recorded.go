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
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/recording/credential"
	"github.com/drift/drift/internal/recording/live"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/traffic/route"
	"github.com/drift/drift/internal/trial"
)

// Recorded is what a probe did that runs providers. It can be replayed until the Observer is closed.
type Recorded struct {
	Recording *recording.Recording
	Trials    trial.Runner

	providers map[*recording.Session]*Provider
	// sessions has those whose calls can be made again on the live API.
	sessions map[*recording.Session]*liveSession
	filter   recording.Filter
}

// liveSession is one configured provider, on its real API.
type liveSession struct {
	*live.Recorder
	provider *Provider
	writes   *writeLog
}

// newSession connects a provider to its API.
func (o *Observer) newSession(
	ctx context.Context, c child, located *Provider, known Known, options document.Options,
) (*liveSession, error) {
	c.mayRead = located.Vocabulary().Has
	connected, err := o.connect(ctx, c)
	if err != nil {
		return nil, err
	}
	written := credential.Written{Variables: c.UsedVariables(), Dir: c.dir, IsEvaluated: c.Refresh == nil}
	written.Expanded = slices.Collect(maps.Values(c.Variables))
	recorder := live.NewRecorder(live.Options{
		Plugin: located.Plugin, Provider: located.Address, Settings: connected.settings, Written: written,
		Upstream: connected.upstream, Retries: o.Config.RetriesOf(c.Probe), Snapshot: known.forFaults(),
		Secrets: options.Inference.Secrets, Progress: o.Progress,
	})
	return &liveSession{Recorder: recorder, provider: located, writes: connected.upstream}, nil
}

// conclude completes the observation of some sessions that have ended.
// A call that fails on a sound answer is left for the caller to judge.
func (o *Observer) conclude(seen *Observation, p *config.Probe, sessions []*liveSession) {
	r := &Recorded{sessions: map[*recording.Session]*liveSession{}, providers: map[*recording.Session]*Provider{}}
	var parts []*recording.Recording
	for _, s := range sessions {
		seen.Errors = append(seen.Errors, s.uncheckedErrors()...)
		seen.Notices = slices.Concat(seen.Notices, s.newWrites(), s.warnings())
		if len(s.Recording.Entries) == 0 {
			continue
		}
		if !s.Reached {
			seen.Errors = append(seen.Errors, errors.New("the provider's traffic never reached drift; "+neverReached))
		}
		r.sessions[s.Session] = s
		r.providers[s.Session] = s.provider
		parts = append(parts, s.Recording)
	}
	if len(parts) == 0 {
		return
	}
	r.Recording = recording.Join(parts...)
	seen.Notices = append(collect.Distinct(seen.Notices), silentTypes(r.Recording)...)
	o.describe(seen, p, r)
}

// describe gives an observation the contracts of a recording.
func (o *Observer) describe(seen *Observation, p *config.Probe, r *Recorded) {
	if err := uninspected(r.Recording); err != nil {
		seen.Errors = append(seen.Errors, err)
	}

	plugins := r.Recording.OwnPlugins()
	r.filter = r.Recording.Filter(plugins)
	set, err := o.Contracts(p, r.Recording, r.filter)
	if err != nil {
		seen.Errors = append(seen.Errors, err)
		return
	}
	r.Trials = o.Runner(p, plugins, r.Recording, set)
	// A real plan says something even of providers that have no API.
	hasPlanned := p.Plan != nil && len(r.Recording.Checked()) > 0
	if len(set.Contracts) > 0 || hasPlanned || slices.ContainsFunc(r.Recording.Entries, (*recording.Entry).Failed) {
		seen.Sets = []*schema.Set{set}
		seen.Recorded = r
	}
}

// Runner returns what runs trials of a probe's recording.
func (o *Observer) Runner(
	p *config.Probe, plugins recording.Plugins, r *recording.Recording, contracts *schema.Set,
) trial.Runner {
	return trial.Runner{
		Plugins: plugins, Recording: r, Contracts: contracts, IsEstate: p.Plan != nil,
		Timeout: trialTimeoutOf(p), Progress: o.Progress,
	}
}

func trialTimeoutOf(p *config.Probe) time.Duration {
	return cmp.Or(time.Duration(p.TrialTimeout()), trial.DefaultTimeout)
}

// Contracts returns those of a probe's recording.
func (o *Observer) Contracts(p *config.Probe, r *recording.Recording, filter recording.Filter) (*schema.Set, error) {
	if p.Traffic != nil {
		r = r.Keeping(hostFilter(p.Traffic.Only))
	}
	options := o.Config.Options(p)
	return r.Contracts(filter, options.Inference, options.Routes)
}

// Try gives each finding its verdict, if some call has a place for it.
// It returns the calls that failed on the live API, and that no finding explains.
func (r *Recorded) Try(ctx context.Context, findings trial.Findings) ([]*recording.Entry, error) {
	finish := func(ctx context.Context, entry *recording.Entry, repaired replay.Changes) error {
		if s := r.sessions[entry.Session]; s != nil {
			return s.Finish(ctx, entry, repaired)
		}
		return nil
	}
	unexplained, err := r.Trials.Check(ctx, findings, finish)
	r.NameProviders(slices.Concat(findings.Own, findings.Foreign))
	return unexplained, err
}

// Settle gives their verdicts to another probe's findings, which this recording's answers show too.
// It returns the calls that have failed, and that none of them explains.
func (r *Recorded) Settle(ctx context.Context, findings []*finding.Finding) ([]*recording.Entry, error) {
	return r.Try(ctx, trial.Findings{Own: findings})
}

// Failures makes findings of some calls that failed on the live API.
func (r *Recorded) Failures(probe string, entries []*recording.Entry) []*finding.Finding {
	findings := r.Trials.Failures(probe, entries)
	r.NameProviders(findings)
	return findings
}

// Plans divides the changes of the live plan into those that the API has caused, and the user's own edits.
// A command's plans have neither, since it changes its resources as it likes.
func (r *Recorded) Plans() (drifted, edited []recording.Planned) {
	if len(r.sessions) == 0 {
		return nil, nil
	}
	return r.Recording.Plans()
}

// Providers has the one of each session.
func (r *Recorded) Providers() map[*recording.Session]*Provider { return r.providers }

// NameProviders gives each finding the providers of its resources.
func (r *Recorded) NameProviders(findings []*finding.Finding) {
	byAddress := map[string]string{}
	for _, entry := range r.Recording.Entries {
		byAddress[entry.Call.Address] = r.providers[entry.Session].Label()
	}
	for _, f := range findings {
		for _, address := range f.Addresses {
			if label := byAddress[address]; label != "" {
				f.Providers = collect.SortedUnion(f.Providers, []string{label})
			}
		}
	}
}

// NewWrites has a notice of the calls that may have changed something, since that was last asked.
func (r *Recorded) NewWrites() []string {
	var notices []string
	for _, session := range r.Recording.Sessions {
		if s := r.sessions[session]; s != nil {
			notices = append(notices, s.newWrites()...)
		}
	}
	return collect.Distinct(notices)
}

func (s *liveSession) newWrites() []string {
	own := s.provider.Vocabulary()
	templater := route.Templater{Secrets: s.Recording.LongSecrets()}
	return s.writes.notices(func(call schema.Call) string {
		if !own.Complete() {
			return templater.Template(call.Route)
		}
		return route.WithoutNames(templater.Spelled(call.Route), func(segment string) bool { return !own.Has(segment) })
	})
}

// TypeShare says how many of the providers' types were read. It is zero for the user's own plan, which reads all
// that matter to them.
func (r *Recorded) TypeShare() report.TypeShare {
	if r.Trials.IsEstate {
		return report.TypeShare{}
	}
	return report.TypeShare{Read: r.Recording.TypeCount(), Total: r.Trials.Plugins.TypeCount()}
}

// FailedReads returns the calls from which a provider did not come back with its resource.
func (seen *Observation) FailedReads() []*recording.Entry {
	if seen.Recorded == nil {
		return nil
	}
	return seen.Recorded.Recording.Where((*recording.Entry).Failed)
}

// Failures returns the findings of all failed reads, whether or not a change explains them.
func (seen *Observation) Failures(probe string) []*finding.Finding {
	if seen.Recorded == nil {
		return nil
	}
	return seen.Recorded.Failures(probe, seen.FailedReads())
}

// Conceal takes out of a probe's snapshot what the observation leaves out as the user's data.
// Only a snapshot that was recorded with another vocabulary has any.
func (seen *Observation) Conceal(snapshot *schema.Set) {
	if seen.Recorded != nil && snapshot != nil && snapshot.Kind == schema.Responses {
		seen.Recorded.filter.Apply(snapshot)
	}
}
