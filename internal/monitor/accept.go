package monitor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/snapshot"
	"github.com/drift/drift/internal/support/phrase"
)

// pending is one probe's findings, with what it takes to accept some of them.
type pending struct {
	probe  *config.Probe
	seen   observe.Observation
	failed []failedRead
	known  baseline
	review *accept.Review
	// verdicts are the review's, and those of GraphQL queries.
	verdicts []diff.Difference
	findings []*finding.Finding
	chosen   []*finding.Finding
}

// Accept runs probes, and changes their snapshots as far as the findings need whose ids start with the
// given prefixes. It writes nothing unless it can accept them all.
func (m *Monitor) Accept(ctx context.Context, probes []*config.Probe, prefixes []string) *report.Report {
	m.store().Sweep()
	observer := m.observer()
	defer observer.Close()
	var mutex sync.Mutex
	var candidates []*pending
	run := m.each(probes, func(p *config.Probe) *report.Report {
		r := &report.Report{}
		if found := m.review(ctx, observer, p, r); slices.ContainsFunc(prefixes, func(prefix string) bool { return len(found.named(prefix)) > 0 }) {
			mutex.Lock()
			defer mutex.Unlock()
			candidates = append(candidates, found)
		}
		return r
	})
	slices.SortFunc(candidates, func(a, b *pending) int { return strings.Compare(a.probe.Name, b.probe.Name) })
	r := &report.Report{}
	for _, prefix := range prefixes {
		r.Fail("", choose(candidates, prefix, len(run.Errors) > 0))
	}
	r.Fail("", context.Cause(ctx))
	if len(r.Errors) > 0 {
		r.Errors = append(run.Errors, r.Errors...)
		return r
	}
	r = m.acceptChosen(ctx, candidates)
	if len(r.Errors) == 0 {
		for _, err := range run.Errors {
			r.Notices = append(r.Notices, err.String())
		}
	}
	return r
}

// acceptChosen holds the lock while it amends and saves, so that it builds on what any other run has saved.
func (m *Monitor) acceptChosen(ctx context.Context, candidates []*pending) *report.Report {
	r := &report.Report{}
	unlock, err := m.store().Lock(ctx)
	if err != nil {
		r.Fail("", err)
		return r
	}
	defer unlock()
	baselines := make([]*schema.Set, len(candidates))
	for i, c := range candidates {
		err := m.catchUp(c, r)
		if err == nil {
			baselines[i], err = m.amend(c, r)
		}
		r.Fail(c.probe.Name, err)
	}
	if len(r.Errors) > 0 {
		return &report.Report{Errors: r.Errors}
	}
	for i, c := range candidates {
		changed, err := m.store().Save(c.probe.Name, baselines[i])
		if err != nil {
			r.Fail(c.probe.Name, err)
			continue
		}
		r.Accepted = append(r.Accepted, c.chosen...)
		r.Probes = append(r.Probes, m.saved(c.probe, baselines[i], changed))
	}
	return r
}

// catchUp compares again if another run has saved the snapshot while the probe ran.
func (m *Monitor) catchUp(p *pending, r *report.Report) error {
	if !m.isOutdated(p.probe, p.known) {
		return nil
	}
	known, err := m.loadBaseline(p.probe)
	if err != nil {
		return err
	}
	p.known = known
	if err := m.findChanges(p); err != nil {
		return err
	}
	wanted := p.chosen
	p.chosen = nil
	for _, old := range wanted {
		heirs := p.named(old.ID)
		for _, part := range old.Also {
			heirs = append(heirs, p.named(part.ID)...)
		}
		if len(heirs) == 0 {
			r.Notices = append(r.Notices, fmt.Sprintf("%s is no longer a finding, since another run has just changed "+
				"the snapshot: %s", old.ShortID(), old.Headline))
		}
		for _, f := range heirs {
			if !slices.Contains(p.chosen, f) {
				p.chosen = append(p.chosen, f)
			}
		}
	}
	return nil
}

// review runs a probe, and finds its changes.
func (m *Monitor) review(ctx context.Context, observer *observe.Observer, p *config.Probe, r *report.Report) *pending {
	known, err := m.loadBaseline(p)
	if err != nil {
		r.Fail(p.Name, err)
		return &pending{probe: p}
	}
	found := &pending{probe: p, known: known, seen: observer.Run(ctx, p)}
	r.Fail(p.Name, found.seen.Errors...)
	if len(found.seen.Sets) == 0 || len(r.Errors) > 0 && known.set.Kind.Declared() {
		return found
	}
	found.failed = m.liveFailures(p, found.seen)
	r.Fail(p.Name, m.findChanges(found))
	return found
}

// findChanges finds what check would, under the same ids, but consults no judge.
func (m *Monitor) findChanges(p *pending) error {
	name := p.probe.Name
	known := p.known.set
	observed := p.seen.Sets[0]
	p.seen.Conceal(known)
	if known.Kind != observed.Kind {
		return fmt.Errorf("its snapshot holds %s, and it now gives %s, so no single finding can be accepted; "+
			"`drift record --reset %s` starts again", known.Kind.Phrase(), observed.Kind.Phrase(), name)
	}
	p.review = accept.NewReview(known, observed)
	p.verdicts = slices.Concat(p.review.Differences, p.review.Latent)
	if known.Kind == schema.GraphQL {
		p.verdicts = compareSets(known, observed).Differences
	}
	all := &report.Report{}
	newIgnores(m.Config.Ignore).sort(all, name, withoutWaived(all, name, known, slices.Clone(p.verdicts)))
	p.findings = slices.Concat(all.Findings, m.failedReads(p.probe, p.seen))
	for _, ignored := range all.Ignored {
		// An ignore can split one cause in two, and the id then names the part that is reported.
		isNamed := len(p.named(ignored.ID)) > 0
		if !isNamed && (!ignored.Accepted || p.outgrown(ignored.Finding)) {
			p.findings = append(p.findings, ignored.Finding)
		}
	}
	// Alerts also tell of a small loss, once it has lasted.
	if missed := p.review.Missed; len(missed) > 0 && len(p.seen.Errors) == 0 {
		outcome := report.Probe{Name: name, Kind: known.Kind, Contracts: p.review.Compared, Uncompared: missed}
		p.findings = append(p.findings, outcome.CoverageLost(missed, "not checked"))
	}
	return nil
}

func (p *pending) named(prefix string) []*finding.Finding {
	return slices.DeleteFunc(slices.Clone(p.findings), func(f *finding.Finding) bool { return !f.HasID(prefix) })
}

// choose marks the one finding that a prefix names.
func choose(candidates []*pending, prefix string, incomplete bool) error {
	const mostNamed = 5
	var matches []string
	for _, c := range candidates {
		for _, f := range c.named(prefix) {
			matches = append(matches, fmt.Sprintf("%s (%s)", f.ID, f.Headline))
			if !slices.Contains(c.chosen, f) {
				c.chosen = append(c.chosen, f)
			}
		}
	}
	switch {
	case len(matches) > 1:
		return fmt.Errorf("the id %s is ambiguous, so nothing was accepted; give more of it: %s", prefix, phrase.Few(matches, mostNamed))
	case len(matches) == 1:
		return nil
	case incomplete:
		return fmt.Errorf("no finding has the id %s, so nothing was accepted; it may belong to a probe that failed", prefix)
	}
	return fmt.Errorf("no finding has the id %s, so nothing was accepted; it may be accepted already, or not show on every run, and `drift check` lists those that do; a probe on demand needs --probe", prefix)
}

// obstacle says why a finding cannot be accepted at all, or is nil.
func (p *pending) obstacle(f *finding.Finding) error {
	switch {
	case len(p.seen.Errors) > 0:
		return fmt.Errorf("%s cannot be accepted from an incomplete run; mend this first: %w", f.ShortID(), p.seen.Errors[0])
	case !rules.LookUp(f.Rule).Acceptable:
		return fmt.Errorf("%s (%s) is no part of a snapshot, so it cannot be accepted; mend its cause, or add an `ignore` for the rule %s", f.ShortID(), f.Headline, f.Rule)
	case f.Rule == rules.CoverageLost && len(p.failed) > 0:
		return fmt.Errorf("%s cannot be accepted while a read fails, since that hides the calls that come after; mend the read first", f.ShortID())
	}
	return nil
}

// amend returns a probe's baseline with its chosen findings, and notes in r what else follows from that.
func (m *Monitor) amend(p *pending, r *report.Report) (*schema.Set, error) {
	for _, f := range p.chosen {
		if err := p.obstacle(f); err != nil {
			return nil, err
		}
	}
	ids := strings.Join(shortIDs(p.chosen), " ")
	name := p.probe.Name
	amendment := accept.Amendment{Baseline: p.known.set}
	var err error
	if shaped := slices.DeleteFunc(slices.Clone(p.chosen), p.needsWaiver); len(shaped) > 0 {
		amendment, err = p.review.Accept(shaped, func(draft *schema.Set) (*schema.Set, error) { return m.reread(p.probe, draft) })
	}
	if entangled, ok := errors.AsType[accept.EntangledError](err); ok {
		others := strings.Join(shortIDs(p.holding(entangled.Others)), " ")
		return nil, fmt.Errorf("%s cannot be accepted alone, since that would also hide %s; accept them together with `drift accept %s %s`", ids, others, ids, others)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be accepted alone: %w; `drift record %s` accepts all of the probe's changes", ids, err, name)
	}
	p.waive(amendment.Baseline, slices.DeleteFunc(slices.Clone(p.chosen), func(f *finding.Finding) bool { return !p.needsWaiver(f) }))
	after := &report.Report{Probes: []report.Probe{{Name: name}}}
	m.compare(after, amendment.Baseline.Clone(), p.seen.Sets[0].Clone(), newIgnores(m.Config.Ignore))
	if len(after.Errors) > 0 {
		return nil, fmt.Errorf("%s cannot be accepted, since every check would then fail: %s", ids, after.Errors[0].Message)
	}
	for _, f := range p.holding(amendment.Along) {
		r.Notices = append(r.Notices, fmt.Sprintf("%s is accepted too, since only the new value excused it: %s", f.ShortID(), f.Headline))
	}
	for _, f := range slices.Concat(after.Findings, lostCoverage(after, p.probe, p.seen, amendment.Baseline)) {
		if f.Severity > finding.Info && (len(p.named(f.ID)) == 0 || f.Rule == rules.CoverageLost) {
			r.Notices = append(r.Notices, fmt.Sprintf("`drift check` now reports %s: %s", f.ShortID(), f.Headline))
		}
	}
	for _, f := range m.failedReads(p.probe, p.seen) {
		r.Notices = append(r.Notices, fmt.Sprintf("%s on the live API, which accepting does not mend", f.Headline))
	}
	return amendment.Baseline, nil
}

// holding returns the findings that have some of the changes.
func (p *pending) holding(changes []finding.Change) []*finding.Finding {
	serials := map[int]bool{}
	for _, change := range changes {
		serials[change.Serial] = true
	}
	return slices.DeleteFunc(slices.Clone(p.findings), func(f *finding.Finding) bool {
		return !slices.ContainsFunc(f.Changes, func(change finding.Change) bool { return serials[change.Serial] })
	})
}

func shortIDs(findings []*finding.Finding) (ids []string) {
	for _, f := range findings {
		ids = append(ids, f.ShortID())
	}
	return ids
}

// reread returns a set as the next check would get it from its snapshot.
func (m *Monitor) reread(p *config.Probe, set *schema.Set) (*schema.Set, error) {
	stored, err := snapshot.Reload(set)
	if err == nil {
		infer.Finish(stored, m.Config.Options(p).Inference)
	}
	return stored, err
}
