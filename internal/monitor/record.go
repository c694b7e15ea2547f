package monitor

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/estate"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/phrase"
)

// Record runs probes and writes their snapshots. Unless reset is set, a
// snapshot keeps what this run did not observe.
func (m *Monitor) Record(ctx context.Context, probes []*config.Probe, reset bool) *report.Report {
	m.store().Sweep()
	observer := m.observer()
	defer observer.Close()
	observer.Explore = true
	observer.Afresh = reset
	return m.each(probes, func(p *config.Probe) *report.Report {
		r := &report.Report{Probes: []report.Probe{{Name: p.Name, Snapshot: m.store().Path(p.Name)}}}
		r.Fail(p.Name, m.record(ctx, observer, p, reset, r))
		return r
	})
}

func (m *Monitor) record(
	ctx context.Context, observer *observe.Observer, p *config.Probe, reset bool, r *report.Report,
) error {
	var known baseline
	if m.store().Has(p.Name) && !reset {
		var err error
		known, err = m.loadBaseline(p)
		if err != nil {
			return err
		}
	}
	seen := observer.Run(ctx, p)
	note(r, p.Name, seen)
	r.Findings = m.failedReads(p, seen)
	isPartial := len(seen.Errors) > 0
	if isPartial && !readSome(seen) || len(seen.Sets) == 0 {
		return nil
	}
	set := seen.Sets[0]
	if err := shapeless(set); err != nil {
		return err
	}

	unlock, err := m.store().Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	isNew := !m.store().Has(p.Name)
	notices := brokenBodies(p.Name, set)
	switch {
	case isPartial && !isNew:
		r.Notices = append(r.Notices, fmt.Sprintf("probe %q: its snapshot is left as it was, "+
			"since not everything could be read", p.Name))
		return nil
	case isPartial:
		// There is nothing to lose yet, and one forbidden resource should not keep a user from starting.
		notices = append(notices, fmt.Sprintf("probe %q: its first snapshot lacks what could not be read; "+
			"record again once that is mended", p.Name))
	case isNew:
	case reset:
		err = m.resetLoses(p, seen)
	default:
		set, err = m.updated(p, known, seen)
	}
	if err != nil {
		return err
	}
	changed, err := m.store().Save(p.Name, set)
	if err != nil {
		return err
	}
	r.Notices = append(r.Notices, notices...)
	r.Probes[0] = m.saved(p, set, changed)
	if isNew {
		r.Probes[0].Recorded = report.Created
	}
	return nil
}

// saved describes a snapshot that was just saved.
func (m *Monitor) saved(p *config.Probe, set *schema.Set, changed bool) report.Probe {
	outcome := report.Probe{Name: p.Name, Snapshot: m.store().Path(p.Name), Contracts: len(set.Contracts)}
	outcome.Recorded = report.Unchanged
	if changed {
		outcome.Recorded = report.Updated
	}
	return outcome
}

// shapeless says why a set has nothing to record, or is nil.
func shapeless(set *schema.Set) error {
	switch {
	case set.HasTree() || set.Kind.Declared():
		return nil
	case slices.ContainsFunc(set.Sorted(), func(c *schema.Contract) bool { return c.NoItems }):
		return errors.New("the list is empty, so it has no shape to record; record it once it has an item")
	}
	return errOnlyOpaque
}

// updated returns the present snapshot with what was observed. earlier is the one from before the probe ran.
func (m *Monitor) updated(p *config.Probe, earlier baseline, seen observe.Observation) (*schema.Set, error) {
	observed := seen.Sets[0]
	seen.Conceal(earlier.set)
	if earlier.set != nil && !m.isOutdated(p, earlier) {
		return accept.All(earlier.set, observed), nil
	}
	present, err := m.loadBaseline(p)
	if err != nil {
		return nil, err
	}
	seen.Conceal(present.set)
	if earlier.set == nil {
		return accept.All(present.set, observed), nil
	}
	// What this run saw may be older than what the other took in.
	foreseen := changesBetween(p.Name, earlier.set, observed)
	for _, f := range changesBetween(p.Name, present.set, observed) {
		isForeseen := slices.ContainsFunc(foreseen, func(other *finding.Finding) bool { return other.HasID(f.ID) })
		if f.Severity > finding.Info && !isForeseen {
			return nil, fmt.Errorf("another run changed its snapshot meanwhile, and this one would undo that (%s), "+
				"so nothing was written; record it again", f.Headline)
		}
	}
	added := slices.DeleteFunc(slices.Clone(present.set.Waived), func(w schema.Waiver) bool {
		return slices.ContainsFunc(earlier.set.Waived, func(old schema.Waiver) bool { return reflect.DeepEqual(old, w) })
	})
	set := accept.All(present.set, observed)
	set.Waived = added
	return set, nil
}

func changesBetween(probe string, before, after *schema.Set) []*finding.Finding {
	if before.Kind != after.Kind {
		return nil
	}
	return diff.Group(probe, compareSets(before.Clone(), after.Clone()).Differences)
}

// resetLoses refuses to forget the calls that a read may have lacked only because it failed before them.
func (m *Monitor) resetLoses(p *config.Probe, seen observe.Observation) error {
	const mostNamed = 5
	if len(failedIn(seen)) == 0 {
		return nil
	}
	known, err := m.store().Load(p.Name)
	if err != nil {
		return nil //nolint:nilerr // a snapshot that cannot be read is what --reset is for
	}
	seen.Conceal(known)
	var lost []string
	for _, c := range known.Sorted() {
		now := seen.Sets[0].Contracts[c.ID]
		isCutOff := func(read *estate.Read) bool {
			wasMade := now != nil && slices.Contains(now.Resources, read.Label())
			return slices.Contains(c.Resources, read.Label()) && !wasMade
		}
		if slices.ContainsFunc(failedIn(seen), isCutOff) {
			lost = append(lost, c.ID.String())
		}
	}
	if len(lost) == 0 {
		return nil
	}
	return fmt.Errorf("its snapshot is left as it was, since a read failed and --reset would forget what it did not "+
		"get to: %s; mend the read, or record without --reset", phrase.Few(lost, mostNamed))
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
