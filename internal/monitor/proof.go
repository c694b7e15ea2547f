package monitor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/estate"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/rescue"
	"github.com/drift/drift/internal/trial"
)

func (m *Monitor) series(p *config.Probe, seen observe.Observation) trial.Series {
	return trial.Series{Program: seen.Run.Program, Recording: seen.Run.Recording, Contracts: seen.Sets[0], Timeout: trialTimeout(p), Progress: m.Progress}
}

func trialTimeout(p *config.Probe) time.Duration {
	return cmp.Or(time.Duration(p.Refresh.TrialTimeout), trial.DefaultTimeout)
}

func isTriable(f *finding.Finding) bool {
	return (f.Kind == schema.Responses || f.Kind.IsModel()) && len(f.Changes) > 0 && f.Rule != rules.OutOfRange && (f.Event != 0 || f.Severity > finding.Info)
}

// prove tries the findings wherever a refresh probe covers their endpoint. runs has the probes that were checked.
func (m *Monitor) prove(ctx context.Context, observer *observe.Observer, r *report.Report, runs map[string]observe.Observation, ignores *ignores) {
	triable := slices.DeleteFunc(slices.Clone(r.Findings), func(f *finding.Finding) bool { return !isTriable(f) })
	for i := range m.Config.Probes {
		p := &m.Config.Probes[i]
		if p.Refresh == nil {
			continue
		}
		seen, checked := runs[p.Name]
		r.Fail(p.Name, rescue.Try(func() error {
			inquiry := inquiryOf(p, triable, r.Ignored)
			if !checked && !p.Off() && !p.OnDemand && m.covers(p, inquiry.Foreign) {
				seen = runToTry(ctx, observer, p, r)
			}
			if seen.Run == nil {
				return nil
			}
			inquiry.Series = m.series(p, seen)
			inquiry.Upstream = seen.Run.Upstream
			unexplained, err := inquiry.Judge(ctx)
			note(r, p.Name, observe.Observation{Notices: seen.Run.NewWrites()})
			if checked {
				live := &report.Report{Findings: failures(p.Name, inquiry.Series, unexplained)}
				ignores.sortFindings(live)
				r.Add(live)
				noteExplained(inquiry.Own, m.failedReads(p, seen))
			}
			return err
		}))
	}
}

// inquiryOf divides the findings into a probe's own and those of others.
func inquiryOf(p *config.Probe, triable []*finding.Finding, ignored []report.Ignored) *trial.Inquiry {
	inquiry := &trial.Inquiry{}
	for _, f := range triable {
		if f.Probe == p.Name {
			inquiry.Own = append(inquiry.Own, f)
		} else if f.Event != 0 && f.Event != finding.Appeared {
			inquiry.Foreign = append(inquiry.Foreign, f)
		}
	}
	// An ignored change is still taken out, and still explains what it breaks.
	for _, f := range ignored {
		if f.Probe == p.Name && isTriable(f.Finding) {
			inquiry.Own = append(inquiry.Own, f.Finding)
		}
	}
	return inquiry
}

// runToTry runs a probe that was not asked for, only to try the findings of others on it.
func runToTry(ctx context.Context, observer *observe.Observer, p *config.Probe, r *report.Report) observe.Observation {
	seen := observer.Run(ctx, p)
	note(r, p.Name, observe.Observation{Notices: seen.Notices})
	if seen.Run == nil {
		r.Notices = append(r.Notices, fmt.Sprintf("probe %q could not be run, so no finding was tried on it", p.Name))
	}
	return seen
}

// covers reports whether a probe's snapshot has the endpoint of one of the findings.
func (m *Monitor) covers(p *config.Probe, findings []*finding.Finding) bool {
	if len(findings) == 0 {
		return false
	}
	known, err := m.store().Load(p.Name)
	return err == nil && slices.ContainsFunc(known.Sorted(), func(own *schema.Contract) bool {
		return slices.ContainsFunc(findings, func(f *finding.Finding) bool {
			return slices.ContainsFunc(f.Contracts, func(id schema.ID) bool { return trial.Covers(id, f.Kind, own.ID) })
		})
	})
}

var failureRules = map[finding.Impact]struct {
	rule      finding.RuleID
	predicate string
}{
	finding.Panic:       {rules.ReadPanicked, "crashes the provider"},
	finding.Vanishes:    {rules.ResourceVanished, "is dropped from state"},
	finding.Hang:        {rules.ReadHung, "is not read in time"},
	finding.DecodeError: {rules.ReadFailed, "cannot be read"},
	finding.ReadError:   {rules.ReadFailed, "cannot be read"},
}

func failedIn(seen observe.Observation) []*estate.Read {
	if seen.Run == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(seen.Run.Recording.Reads), func(read *estate.Read) bool { return !read.Failed() })
}

// failedReads returns the findings of all reads that failed, whether or not a change explains them.
func (m *Monitor) failedReads(p *config.Probe, seen observe.Observation) []*finding.Finding {
	if seen.Run == nil {
		return nil
	}
	return failures(p.Name, m.series(p, seen), failedIn(seen))
}

// noteExplained ties each change to the failed reads that will stand for it once it is accepted.
func noteExplained(changes, failed []*finding.Finding) {
	for _, f := range changes {
		for _, failure := range failed {
			if f.Proven && f.Impact.Fails() && slices.ContainsFunc(failure.Addresses, func(address string) bool { return slices.Contains(f.Addresses, address) }) {
				f.Explains = append(f.Explains, failure.ID)
			}
		}
	}
}

// failures makes one finding of the reads of a type that fail in one way.
func failures(probe string, series trial.Series, reads []*estate.Read) (findings []*finding.Finding) {
	for _, read := range reads {
		failure := failureRules[read.Impact()]
		f := rules.LookUp(failure.rule).NewFinding(probe, read.Label())
		if i := slices.IndexFunc(findings, func(known *finding.Finding) bool { return known.ID == f.ID }); i >= 0 {
			f = findings[i]
		} else {
			f.Kind = schema.Responses
			f.Contracts = []schema.ID{read.Kind()}
			f.Before = "read"
			f.After = string(read.Impact())
			f.Describe(read.Label()+" "+failure.predicate, finding.Rate{})
			findings = append(findings, f)
		}
		f.Verdict = f.Worst(series.LiveVerdict(read))
	}
	return findings
}
