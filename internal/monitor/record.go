package monitor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/estate"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/phrase"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
)

// Record runs probes and writes their snapshots. Unless reset is set, a
// snapshot keeps what this run did not observe.
func (m *Monitor) Record(ctx context.Context, probes []*config.Probe, reset bool) *report.Report {
	m.store().Sweep()
	observer := m.observer()
	defer observer.Close()
	observer.Explore, observer.Afresh = true, reset
	return m.each(probes, func(p *config.Probe) *report.Report {
		r := &report.Report{Probes: []report.Probe{{Name: p.Name, Snapshot: m.store().Path(p.Name)}}}
		r.Fail(p.Name, m.record(ctx, observer, p, reset, r))
		return r
	})
}

func (m *Monitor) record(ctx context.Context, observer *observe.Observer, p *config.Probe, reset bool, r *report.Report) error {
	var known *schema.Set
	isNew := !m.store().Has(p.Name)
	if !isNew && !reset {
		var err error
		if known, err = m.store().Load(p.Name); err != nil {
			return err
		}
	}
	seen := observer.Run(ctx, p)
	note(r, p.Name, seen)
	r.Findings = m.failedReads(p, seen)
	if len(seen.Errors) > 0 && !(isNew && readSome(seen)) {
		return nil
	}
	set := seen.Sets[0]
	if !set.HasTree() && !set.Kind.Declared() {
		if slices.ContainsFunc(set.Sorted(), func(c *schema.Contract) bool { return c.NoItems }) {
			return errors.New("the list is empty, so it has no shape to record; record it once it has an item")
		}
		return errOnlyOpaque
	}
	r.Notices = append(r.Notices, brokenBodies(p.Name, set)...)
	if options := m.Config.Options(p).Inference; known != nil {
		known.Settle(options)
		set = diff.Accept(known, set)
	}
	changed, err := m.store().Save(p.Name, set)
	if err != nil {
		return err
	}
	outcome := &r.Probes[0]
	switch outcome.Snapshot, outcome.Contracts = m.store().Path(p.Name), len(set.Contracts); {
	case isNew:
		outcome.Recorded = report.Created
	case changed:
		outcome.Recorded = report.Updated
	default:
		outcome.Recorded = report.Unchanged
	}
	return nil
}

// readSome reports whether a provider came back with at least one resource.
func readSome(seen observe.Observation) bool {
	succeeded := func(read *estate.Read) bool { return read.Impact() == "" }
	return seen.Run != nil && slices.ContainsFunc(seen.Run.Recording.Reads, succeeded)
}

// brokenBodies points out what a snapshot is about to take for normal, or
// cannot cover.
func brokenBodies(name string, set *schema.Set) (notices []string) {
	const mostNamed = 5
	var mixed, opaque []string
	for _, c := range set.Sorted() {
		if c.Root != nil && c.Opaque&^schema.UnrecordedBody != 0 {
			mixed = append(mixed, fmt.Sprintf("some bodies of %s were %s instead of JSON or XML, and now count as normal; `record --reset` forgets that", c.ID, c.Opaque))
		} else if c.Root == nil && c.Opaque&^schema.EmptyBody != 0 {
			opaque = append(opaque, fmt.Sprintf("%s is not inspected, because its body is %s", c.ID, c.Opaque))
		}
	}
	for _, notice := range slices.Concat(phrase.FewLines(mixed, mostNamed, "such endpoint"), phrase.FewLines(opaque, mostNamed, "such endpoint")) {
		notices = append(notices, fmt.Sprintf("probe %q: %s", name, notice))
	}
	return notices
}
