package monitor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/phrase"
)

// Accept runs probes, and changes their snapshots as far as the findings need whose ids start with the
// given prefixes. It writes nothing unless it can accept them all.
func (m *Monitor) Accept(ctx context.Context, selection Selection, prefixes []string) *report.Report {
	m.Observer.Store().Sweep()
	reviews, runErrors := m.reviewEach(ctx, selection, prefixes)
	r := &report.Report{}
	for _, prefix := range prefixes {
		r.Fail("", choose(reviews, prefix, runErrors))
	}
	r.Fail("", context.Cause(ctx))
	if len(r.Errors) > 0 {
		r.Errors = slices.Concat(runErrors, r.Errors)
		return r
	}
	r = m.acceptChosen(ctx, reviews)
	if len(r.Errors) > 0 {
		return r
	}
	// Another probe's failure does not keep a finding from being accepted.
	for _, err := range runErrors {
		r.Notices = append(r.Notices, err.String())
	}
	return r
}

// reviewEach returns, by name, the reviews of the probes that have a finding with one of the prefixes.
func (m *Monitor) reviewEach(ctx context.Context, selection Selection, prefixes []string) ([]*review, []report.Error) {
	var mutex sync.Mutex
	var reviews []*review
	run := m.Each(selection, func(p *config.Probe) *report.Report {
		v := &review{Monitor: m, probe: p}
		r := &report.Report{}
		r.Fail(p.Name, v.run(ctx)...)
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return len(v.withID(prefix)) > 0 }) {
			mutex.Lock()
			defer mutex.Unlock()
			reviews = append(reviews, v)
		}
		return r
	})
	slices.SortFunc(reviews, func(a, b *review) int { return strings.Compare(a.probe.Name, b.probe.Name) })
	return reviews, run.Errors
}

// choose marks the one finding that a prefix names.
func choose(reviews []*review, prefix string, runErrors []report.Error) error {
	var matches []string
	for _, v := range reviews {
		for _, f := range v.withID(prefix) {
			matches = append(matches, fmt.Sprintf("%s (%s)", f.ID, f.Headline))
			v.chosen = collect.Distinct(append(v.chosen, f))
		}
	}
	switch {
	case len(matches) == 1:
		return nil
	case len(matches) > 1:
		return fmt.Errorf("the id %s is ambiguous, so nothing was accepted; give more of it: %s",
			prefix, phrase.Few(matches, mostNamed))
	case len(runErrors) > 0:
		return fmt.Errorf("no finding has the id %s, so nothing was accepted; it may belong to a probe that failed", prefix)
	}
	return fmt.Errorf("no finding has the id %s, so nothing was accepted; it may be accepted already, or not show on "+
		"every run, and `drift check` lists those that do; a probe on demand needs --probe", prefix)
}

// acceptChosen holds the lock while it amends and saves, so that it builds on what any other run has saved.
func (m *Monitor) acceptChosen(ctx context.Context, reviews []*review) *report.Report {
	r := &report.Report{}
	store := m.Observer.Store()
	unlock, err := store.Lock(ctx)
	if err != nil {
		r.Fail("", err)
		return r
	}
	defer unlock()
	amended := make([]*schema.Set, len(reviews))
	for i, v := range reviews {
		err := v.catchUp()
		if err == nil {
			amended[i], err = v.amend()
		}
		r.Fail(v.probe.Name, err)
	}
	if len(r.Errors) > 0 {
		return r
	}
	for i, v := range reviews {
		r.Notices = append(r.Notices, v.notices...)
		changed, err := store.Save(v.probe.Name, amended[i])
		if err != nil {
			r.Fail(v.probe.Name, err)
			continue
		}
		r.Accepted = append(r.Accepted, v.chosen...)
		r.Probes = append(r.Probes, m.saved(v.probe, amended[i], changed))
	}
	return r
}
