package prove

import (
	"context"
	"errors"
	"fmt"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/mutate"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/trial"
)

// proof is the work on one probe.
type proof struct {
	Prover
	probe  *config.Probe
	report *report.Report

	saved    recording.Saved
	releases []release
	// isOfChange means that it gets only the crashes that a change adds.
	isOfChange bool
}

func (p *proof) run(ctx context.Context) error {
	// Before the API is called, so that a wrong key costs nothing.
	key, err := p.keyToSave()
	if err != nil {
		return err
	}
	if err := p.getRecording(ctx); err != nil || p.saved.Recording == nil {
		return err
	}
	if err := p.addReleases(ctx); err != nil {
		return err
	}
	contracts, err := p.contracts()
	if err != nil {
		return err
	}
	results, err := p.runTrials(ctx, contracts)
	if err != nil {
		return err
	}
	p.report.Probes[0].Contracts = len(contracts.Contracts)
	seen := p.Observer.Evidence(ctx, p.Observer.Config.Source, contracts)
	p.report.Add(seen.Report(""))
	known := evidence{recorded: contracts, shapes: seen.Sets}
	if p.Observer.Config.Source != "" && p.From == "" {
		known.predictions = p.predict(ctx, results, contracts)
	}
	p.addResults(results, known)
	if p.Save == "" {
		return nil
	}
	p.saved.Crashes = results.crashes()
	p.saved.Tried = mutate.Events()
	return p.save(key)
}

// getRecording makes one live, or reads the saved one. It leaves none after an error in the report.
func (p *proof) getRecording(ctx context.Context) (err error) {
	if p.From != "" {
		p.saved, err = p.readSaved(p.From)
		return err
	}
	seen := p.Observer.Run(ctx, p.probe, p.Observer.Known(p.probe))
	p.report.Add(seen.Report(p.probe.Name))
	p.report.Probes[0].Tests = seen.Tests
	recorded := seen.Recorded
	if recorded == nil {
		return nil
	}
	p.saved.Recording = recorded.Recording
	p.releases = []release{p.releaseOf(recorded.Providers())}
	// A call that crashed on a fault, or before any request, gets no trials, and is a finding all the same.
	untriable := recorded.Recording.Where(func(e *recording.Entry) bool {
		return e.Failed() && (e.Unchecked != nil || len(e.All()) == 0)
	})
	p.report.Findings = recorded.Failures(p.probe.Name, untriable)
	return nil
}

// contracts returns those of the recording, in the words of the first release.
func (p *proof) contracts() (*schema.Set, error) {
	first := p.releases[0]
	r := p.saved.Recording.For(first.plugins)
	return p.Observer.Contracts(p.probe, r, r.Filter(first.plugins))
}

func (p *proof) runTrials(ctx context.Context, contracts *schema.Set) (*results, error) {
	all := &results{byMutation: map[mutate.Mutation][]releaseResult{}}
	for _, release := range p.releases {
		runner := p.Observer.Runner(p.probe, release.plugins, p.saved.Recording, contracts)
		proof, err := runner.Prove(ctx, p.Judge.Focus.IncludesCall)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", release.label, err)
		}
		providers := release.providersIn(p.saved.Recording)
		for _, f := range runner.Failures(p.probe.Name, proof.Failed) {
			f.Providers = providers.of(f.Addresses)
			p.report.Findings = append(p.report.Findings, f)
		}
		p.noteUntried(release, proof)
		all.add(release.label, providers, proof)
	}
	return all, nil
}

// noteUntried names the calls that got no trials. One that has aged is no error while
// others are tried, since a change to the provider can neither cause nor mend that.
func (p *proof) noteUntried(release release, proof trial.Proof) {
	for _, untried := range proof.Untried {
		message := fmt.Sprintf("%s could not be tried: %s %s", untried.Call.Address, release.label, untried.Why)
		switch {
		case p.probe.Traffic != nil && p.From == "" && release.label == p.releases[0].label && proof.Trials > 0:
			// Like a call that did not replay in the first place, it is counted and no error.
			p.report.Notices = append(p.report.Notices, observe.Notices(p.probe.Name, []string{message})...)
		case !untried.HasAged:
			p.report.Fail(p.probe.Name, errors.New(message+"; record again with that provider"))
		case proof.Trials == 0:
			p.report.Fail(p.probe.Name, errors.New(message+agedAdvice))
		default:
			p.report.Notices = append(p.report.Notices, observe.Notices(p.probe.Name, []string{message + agedAdvice})...)
		}
	}
}

const agedAdvice = "; a time in the recording has passed, so save it again"
