package prove

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/judge"
	"github.com/drift/drift/internal/monitor"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/snapshot"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/rescue"
)

// Options are what the user asked for.
type Options struct {
	// Providers are further binaries, releases or folders to repeat the trials on.
	Providers []string
	// Save and From are folders of recordings; at most one is set.
	Save, From string
	// Unencrypted saves them in the clear.
	Unencrypted bool
}

// Prover runs the trials of one invocation.
type Prover struct {
	Observer *observe.Observer
	Judge    *judge.Judge
	Options
}

// Select returns the probes with the given names that run providers, or all of them.
func (p Options) Select(c *config.Config, names []string) ([]*config.Probe, error) {
	if c.File == "" && p.From != "" && len(p.Providers) > 0 {
		return p.probesOfRecordings(names)
	}
	selector := monitor.Selector{Config: c}
	if p.From != "" {
		selector.Use = monitor.ToReplay
	}
	selection, err := selector.Select(names)
	if err != nil {
		return nil, err
	}
	var probes []*config.Probe
	for _, probe := range selection.Probes {
		switch {
		case len(names) == 0 && p.hasNothingSaved(c, probe):
		case probe.RunsProviders():
			probes = append(probes, probe)
		case len(names) > 0:
			return nil, fmt.Errorf("%s: probe %q runs no provider, so there is nothing to prove; "+
				"name a `plan` or `refresh` probe, or give a `traffic` probe its `provider`",
				probe.Where(), probe.Name)
		}
	}
	if len(probes) == 0 {
		return nil, fmt.Errorf("%s has no probe that runs a provider; add a `plan` or `refresh` probe", c.File)
	}
	return probes, nil
}

// hasNothingSaved reports whether --save passed a probe over, as it does one that is still waiting for its credentials.
func (p Options) hasNothingSaved(c *config.Config, probe *config.Probe) bool {
	isWaiting := len(probe.Needs) > 0 && !snapshot.Store{Dir: c.Snapshots}.Has(probe.Name)
	return p.From != "" && isWaiting && !disk.IsFile(recording.FileName(p.From, probe.Name))
}

// probesOfRecordings stands in for a configuration, which a saved recording does without if a provider is named.
func (p Options) probesOfRecordings(names []string) ([]*config.Probe, error) {
	if len(names) == 0 {
		names = recording.ProbesIn(p.From)
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s holds no recording; make one with `drift prove --save %[1]s`", p.From)
	}
	var probes []*config.Probe
	for _, name := range names {
		probes = append(probes, &config.Probe{Name: name, Refresh: &config.Refresh{}})
	}
	return probes, nil
}

// Run tries every field of every answer that the probes' providers read.
// Probes take turns, since each keeps the cores busy.
func (p Prover) Run(ctx context.Context, probes []*config.Probe) *report.Report {
	r := &report.Report{}
	for _, probe := range probes {
		one := &proof{Prover: p, probe: probe}
		one.report = &report.Report{Probes: []report.Probe{{Name: probe.Name, Kind: schema.Responses}}}
		one.report.Fail(probe.Name, rescue.Try(func() error { return one.run(ctx) }))
		if ctx.Err() != nil {
			one.report.Errors = []report.Error{{Probe: probe.Name, Message: "interrupted before it finished"}}
		}
		r.Add(one.report)
	}
	if len(r.Errors) == 0 {
		r.Fail("", p.Judge.Focus.Unmatched())
	}
	all := r.Findings
	r.Findings = nil
	r.Add(p.Judge.Ignores.Apply(all))
	c := p.Observer.Config
	judge.Locate(r, c.Source, cmp.Or(c.File, p.From))

	slices.SortStableFunc(r.Findings, func(a, b *finding.Finding) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), report.ByRisk(a, b))
	})
	return r
}
