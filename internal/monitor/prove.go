package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/estate"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/rescue"
	"github.com/drift/drift/internal/trial"
)

// Proving is what drift prove was asked to do.
type Proving struct {
	// Providers are further binaries, releases or folders to repeat the trials on.
	Providers []string
	// Save and From are folders of recordings; at most one is set.
	Save, From string
	// Unencrypted saves them in the clear.
	Unencrypted bool
}

// SelectRefresh returns the refresh probes with the given names, or all of them. A
// saved recording needs no configuration where a provider is named to replay it to.
func (m *Monitor) SelectRefresh(names []string, how Proving) ([]*config.Probe, error) {
	if m.Config.File == "" && how.From != "" && len(how.Providers) > 0 {
		if len(names) == 0 {
			names = trial.SavedProbes(how.From)
		}
		for _, name := range names {
			m.Config.Probes = append(m.Config.Probes, config.Probe{Name: name, Refresh: &config.Refresh{}})
		}
		m.Config.File = how.From
	}
	if how.From != "" {
		for i := range m.Config.Probes {
			m.Config.Probes[i].Needs = nil // a replay takes no credentials
		}
	}
	probes, err := m.Select(names)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(probes, func(p *config.Probe) bool { return p.Refresh == nil }); i >= 0 && len(names) > 0 {
		return nil, fmt.Errorf("%s: probe %q runs no provider, so there is nothing to prove; name a `refresh` probe", probes[i].Where(), probes[i].Name)
	}
	probes = slices.DeleteFunc(probes, func(p *config.Probe) bool { return p.Refresh == nil })
	if len(probes) == 0 {
		return nil, fmt.Errorf("%s has no `refresh` probe, so there is no provider to run; add one", m.Config.File)
	}
	return probes, nil
}

// Prove tries every field of every response that the probes' providers read. Probes take turns, since each uses every core.
func (m *Monitor) Prove(ctx context.Context, probes []*config.Probe, how Proving) *report.Report {
	r := &report.Report{}
	observer := m.observer()
	defer observer.Close()
	for _, p := range probes {
		part := &report.Report{Probes: []report.Probe{{Name: p.Name, Kind: schema.Responses}}}
		part.Fail(p.Name, rescue.Try(func() error { return m.proveOne(ctx, observer, p, how, part) }))
		if ctx.Err() != nil {
			part.Errors = []report.Error{{Probe: p.Name, Message: "interrupted before it finished"}}
		}
		r.Add(part)
	}
	if len(r.Errors) == 0 {
		r.Fail("", m.Focus.unmatched())
	}
	newIgnores(m.Config.Ignore).sortFindings(r)
	place(r, m.Config.Source, m.Config.File)
	slices.SortStableFunc(r.Findings, func(a, b *finding.Finding) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), onlyAllowed(a)-onlyAllowed(b), b.Impact.Compare(a.Impact))
	})
	return r
}

func (m *Monitor) proveOne(ctx context.Context, observer *observe.Observer, p *config.Probe, how Proving, r *report.Report) error {
	// Before the API is called, so that a wrong key costs nothing.
	key, err := m.keyToSave(p, how)
	if err != nil {
		return err
	}
	saved, programs, err := m.material(ctx, observer, p, how, r)
	if err != nil || saved.Recording == nil {
		return err
	}
	first := programs[0]
	if err := first.Describe(ctx, saved.Recording.SettingsFor(first.Program)); err != nil {
		return fmt.Errorf("%s: %s", first.label, first.Explain(err, saved.Recording, nil))
	}
	options := m.Config.Options(p)
	contracts, err := saved.Recording.Contracts(first.Filter(saved.Recording), options.Inference, options.Routes)
	if err != nil {
		return err
	}
	outcomes := &outcomes{probe: p.Name, gate: how.From != "", known: saved.Crashes}
	for _, program := range programs {
		series := trial.Series{Program: program.Program, Recording: saved.Recording, Contracts: contracts, Timeout: trialTimeout(p), Progress: m.Progress}
		proof, err := series.Prove(ctx, m.Focus.includesSubject)
		if err != nil {
			return fmt.Errorf("%s: %w", program.label, err)
		}
		r.Findings = append(r.Findings, failures(p.Name, series, proof.Failed)...)
		for _, read := range proof.Strayed {
			r.Fail(p.Name, fmt.Errorf("%s: %s asks for something that was not recorded, so it was not tried; record again with that provider", read.Address, program.label))
		}
		outcomes.add(program.label, proof)
	}
	r.Probes[0].Contracts = len(contracts.Contracts)
	outcomes.report(r, m.shapes(ctx, r, contracts))
	if m.Config.Source != "" && how.From == "" {
		m.predict(ctx, r, contracts)
	}
	if how.Save == "" {
		return nil
	}
	saved.Crashes = outcomes.crashes()
	return m.save(r, saved, trial.SavedName(how.Save, p.Name), key)
}

// labelled is a binary, as a report names it.
type labelled struct {
	*estate.Program
	label string
}

// material gets the recording, live or saved, and the binaries to replay it to. It has no recording after an error in r.
func (m *Monitor) material(ctx context.Context, observer *observe.Observer, p *config.Probe, how Proving, r *report.Report) (saved trial.Saved, programs []labelled, err error) {
	own := p.Refresh.Provider
	label := func(program *estate.Program) labelled {
		return labelled{program, cmp.Or(program.Release, own.Binary, own.Build)}
	}
	if how.From == "" {
		seen := observer.Run(ctx, p)
		note(r, p.Name, seen)
		if seen.Run == nil {
			return saved, nil, nil
		}
		saved.Recording = seen.Run.Recording
		programs = []labelled{label(seen.Run.Program)}
		// A read that panicked on a fault gets no trials, and is a finding all the same.
		onFaults := slices.DeleteFunc(failedIn(seen), func(read *estate.Read) bool { return read.Unchecked() == nil })
		r.Findings = failures(p.Name, m.series(p, seen), onFaults)
	} else if saved, err = m.readSaved(how.From, p); err != nil {
		return saved, nil, err
	} else if len(how.Providers) == 0 {
		if own == (config.Terraform{}) {
			return saved, nil, cmp.Or(p.Unset, errors.New("it names no provider; use --provider"))
		}
		program, err := observer.Program(ctx, m.Config.ResolveProvider(own), p.Timeout)
		if err != nil {
			return saved, nil, err
		}
		programs = append(programs, label(program))
	}
	for _, argument := range how.Providers {
		program, err := observer.Program(ctx, probe.ProviderOrFolder(argument), p.Timeout)
		if err != nil {
			return saved, nil, err
		}
		if !disk.IsDir(argument) {
			program.Source = "" // the configured source is that of another release
		}
		programs = append(programs, labelled{program, cmp.Or(program.Release, argument)})
	}
	return saved, programs, nil
}

// shapes reads what the API is known to do, beside the run's own contracts.
func (m *Monitor) shapes(ctx context.Context, r *report.Report, own *schema.Set) []*schema.Set {
	m.Progress("reading snapshots and recordings")
	return m.evidence(ctx, r, m.Config.Source, own)
}
