package monitor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/phrase"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/snapshot"
)

// pending is one probe's findings, with what it takes to accept some of them.
type pending struct {
	probe  *config.Probe
	seen   observe.Observation
	known  *schema.Set
	review *diff.Review
	// verdicts are the review's, and those of GraphQL queries.
	verdicts []diff.Verdict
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
	if r.Fail("", context.Cause(ctx)); len(r.Errors) > 0 {
		r.Errors = append(run.Errors, r.Errors...)
		return r
	}
	baselines := make([]*schema.Set, len(candidates))
	for i, c := range candidates {
		var err error
		baselines[i], err = m.amend(c, r)
		r.Fail(c.probe.Name, err)
	}
	if len(r.Errors) > 0 {
		return &report.Report{Errors: r.Errors}
	}
	for _, err := range run.Errors {
		r.Notices = append(r.Notices, err.String())
	}
	for i, c := range candidates {
		if _, err := m.store().Save(c.probe.Name, baselines[i]); err != nil {
			r.Fail(c.probe.Name, err)
			continue
		}
		r.Accepted = append(r.Accepted, c.chosen...)
		r.Probes = append(r.Probes, report.Probe{Name: c.probe.Name, Snapshot: m.store().Path(c.probe.Name), Contracts: len(baselines[i].Contracts), Recorded: report.Updated})
	}
	return r
}

// review finds what check would, under the same ids, but consults no judge.
func (m *Monitor) review(ctx context.Context, observer *observe.Observer, p *config.Probe, r *report.Report) *pending {
	found := &pending{probe: p}
	known, err := m.store().Load(p.Name)
	if r.Fail(p.Name, err); err != nil {
		return found
	}
	known.Settle(m.Config.Options(p).Inference)
	found.seen = observer.Run(ctx, p)
	if r.Fail(p.Name, found.seen.Errors...); len(found.seen.Sets) == 0 || len(r.Errors) > 0 && known.Kind.Declared() {
		return found
	}
	observed := found.seen.Sets[0]
	if known.Kind != observed.Kind {
		r.Fail(p.Name, fmt.Errorf("its snapshot holds %s, and it now gives %s, so no single finding can be accepted; `drift record --reset %s` starts again", known.Kind.Phrase(), observed.Kind.Phrase(), p.Name))
		return found
	}
	found.known, found.review = known, diff.NewReview(known, observed)
	found.verdicts = slices.Concat(found.review.Verdicts, found.review.Latent)
	if known.Kind == schema.GraphQL {
		found.verdicts = compareSets(known, observed).Verdicts
	}
	all := &report.Report{}
	newIgnores(m.Config.Ignore).sort(all, p.Name, withoutWaived(&report.Report{}, p.Name, known, slices.Clone(found.verdicts)))
	found.findings = slices.Concat(all.Findings, m.failedReads(p, found.seen))
	for _, ignored := range all.Ignored {
		// An ignore can split one cause in two, and the id then names the part that is reported.
		if len(found.named(ignored.ID)) == 0 {
			found.findings = append(found.findings, ignored.Finding)
		}
	}
	// Alerts also tell of a small loss, once it has lasted.
	if missed := found.review.Missed; len(missed) > 0 && len(r.Errors) == 0 {
		outcome := report.Probe{Name: p.Name, Kind: known.Kind, Contracts: found.review.Compared, Uncompared: missed}
		found.findings = append(found.findings, outcome.CoverageLost(missed, "not checked"))
	}
	return found
}

func (p *pending) named(prefix string) []*finding.Finding {
	return slices.DeleteFunc(slices.Clone(p.findings), func(f *finding.Finding) bool { return !f.GoesBy(prefix) })
}

// choose marks the one finding that a prefix names.
func choose(candidates []*pending, prefix string, incomplete bool) error {
	const mostNamed = 5
	var matches []string
	for _, c := range candidates {
		for _, f := range c.named(prefix) {
			if matches = append(matches, fmt.Sprintf("%s (%s)", f.ID, f.Headline)); !slices.Contains(c.chosen, f) {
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
	case !diff.LookUp(f.Rule).Acceptable():
		return fmt.Errorf("%s (%s) is no part of a snapshot, so it cannot be accepted; mend its cause, or add an `ignore` for the rule %s", f.ShortID(), f.Headline, f.Rule)
	case f.Rule == diff.CoverageLost && p.seen.Run != nil && len(failedIn(p.seen)) > 0:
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
	ids, name := strings.Join(shortIDs(p.chosen), " "), p.probe.Name
	amendment := diff.Amendment{Baseline: p.known}
	var err error
	if shaped := slices.DeleteFunc(slices.Clone(p.chosen), p.needsWaiver); len(shaped) > 0 {
		amendment, err = p.review.Accept(shaped, func(draft *schema.Set) (*schema.Set, error) { return m.reread(p.probe, draft) })
	}
	if entangled, ok := errors.AsType[diff.EntangledError](err); ok {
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
		if f.Severity > finding.Info && (len(p.named(f.ID)) == 0 || f.Rule == diff.CoverageLost) {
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
	dir, err := os.MkdirTemp("", "drift-accept-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }() // it holds only a draft of a snapshot
	scratch := snapshot.Store{Dir: dir}
	if _, err := scratch.Save(p.Name, set); err != nil {
		return nil, err
	}
	stored, err := scratch.Load(p.Name)
	if err == nil {
		stored.Settle(m.Config.Options(p).Inference)
	}
	return stored, err
}
