package monitor

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/judge"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/phrase"
)

// Record runs probes and writes their snapshots. purpose is observe.ToUpdate, which
// keeps what this run did not observe, or observe.ToReset, which forgets that.
func (m *Monitor) Record(ctx context.Context, selection Selection, purpose observe.Purpose) *report.Report {
	store := m.Observer.Store()
	store.Sweep()
	return m.Each(selection, func(p *config.Probe) *report.Report {
		r := &report.Report{Probes: []report.Probe{{Name: p.Name, Snapshot: store.Path(p.Name)}}}
		rec := &recorder{Monitor: m, probe: p, purpose: purpose, report: r}
		r.Fail(p.Name, rec.record(ctx))
		return r
	})
}

// recorder records one probe.
type recorder struct {
	*Monitor
	probe   *config.Probe
	purpose observe.Purpose
	report  *report.Report

	// earlier is the snapshot from before the probe ran.
	earlier baseline
	seen    observe.Observation
	plan    planFindings
}

func (r *recorder) record(ctx context.Context) error {
	if err := r.loadEarlier(); err != nil {
		return err
	}
	r.seen = r.Observer.Run(ctx, r.probe, observe.Known{Snapshot: r.earlier.set, Purpose: r.purpose})
	r.report.Add(r.seen.Report(r.probe.Name))
	r.report.Findings = r.seen.Failures(r.probe.Name)
	if len(r.seen.Sets) == 0 {
		return nil
	}
	r.report.Fail(r.probe.Name, r.reportWhatIsWrong(ctx))
	if r.isPartial() && !r.hasReadSome() {
		return nil
	}
	isOffline := r.probe.Plan != nil && len(r.seen.Sets[0].Contracts) == 0 && !r.isPartial()
	if err := whyShapeless(r.seen.Sets[0]); err != nil && !isOffline {
		return err
	}
	unlock, err := r.Observer.Store().Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return r.save()
}

// reportWhatIsWrong has what needs no change to be a finding: announced removals, outputs keyed by value, and a plan
// that is not empty.
func (r *recorder) reportWhatIsWrong(ctx context.Context) error {
	name := r.probe.Name
	kept := schema.NewSet(schema.Responses)
	if r.earlier.set != nil && r.purpose != observe.ToReset {
		kept = r.earlier.set
	}
	r.report.Add(r.Judge.Announced(name, kept, r.seen.Sets[0]))
	r.report.Add(r.Judge.Miskeyed(name, kept, r.seen.Sets[0], nil))
	r.plan = planFindingsOf(name, r.seen, nil)
	err := r.plan.nameFields(ctx, r.seen, kept.Plan)
	r.report.Add(r.reportPlan(name, r.plan, accept.RecordPlan(kept.Plan, r.plan.all())))
	finding.Sort(r.report.Findings)
	return err
}

func (r *recorder) loadEarlier() error {
	if !r.Observer.Store().Has(r.probe.Name) {
		return nil
	}
	var err error
	r.earlier, err = r.loadBaseline(r.probe)
	if r.purpose == observe.ToReset {
		return nil // a snapshot that cannot be read is what --reset is for
	}
	return err
}

func (r *recorder) isPartial() bool { return len(r.seen.Errors) > 0 }

// hasReadSome reports whether a provider came back with at least one resource.
func (r *recorder) hasReadSome() bool {
	succeeded := func(entry *recording.Entry) bool { return entry.Outcome.Succeeded() }
	return r.seen.Recorded != nil && slices.ContainsFunc(r.seen.Recorded.Recording.Entries, succeeded)
}

// save is called with the snapshots' lock.
func (r *recorder) save() error {
	name := r.probe.Name
	store := r.Observer.Store()
	isNew := !store.Has(name)
	set := r.seen.Sets[0]
	notices := brokenBodies(set)
	var err error
	switch {
	case r.isPartial() && !isNew:
		r.note("its snapshot is left as it was, since not everything could be read")
		return nil
	case r.isPartial():
		// There is nothing to lose yet, and one forbidden resource should not keep a user from starting.
		notices = append(notices, "its first snapshot lacks what could not be read; record again once that is mended")
	case isNew:
	case r.purpose == observe.ToReset:
		err = r.whyResetLoses()
	default:
		set, err = r.updated()
	}
	if err != nil {
		return err
	}
	set.Plan = accept.RecordPlan(set.Plan, r.plan.all())
	changed, err := store.Save(name, set)
	if err != nil {
		return err
	}
	r.note(notices...)
	r.report.Probes[0] = r.saved(r.probe, set, changed)
	if isNew {
		r.report.Probes[0].Recorded = report.Created
	}
	return nil
}

func (r *recorder) note(notices ...string) {
	r.report.Notices = append(r.report.Notices, observe.Notices(r.probe.Name, notices)...)
}

// updated returns the present snapshot with what was observed.
func (r *recorder) updated() (*schema.Set, error) {
	observed := r.seen.Sets[0]
	earlier := r.earlier.set
	r.seen.Conceal(earlier)
	if earlier != nil && !r.isOutdated(r.probe, r.earlier) {
		return accept.All(earlier, observed), nil
	}
	present, err := r.Observer.Snapshot(r.probe)
	if err != nil {
		return nil, err
	}
	r.seen.Conceal(present)
	if earlier == nil {
		return accept.All(present, observed), nil
	}
	// What this run saw may be older than what the other took in.
	if undone := r.unforeseenChange(present); undone != nil {
		return nil, fmt.Errorf("another run changed its snapshot meanwhile, and this one would undo that (%s), "+
			"so nothing was written; record it again", undone.Headline)
	}
	newWaivers := slices.DeleteFunc(slices.Clone(present.Waived), func(w schema.Waiver) bool {
		isSame := func(old schema.Waiver) bool { return reflect.DeepEqual(old, w) }
		return w.Announced.Deprecated || slices.ContainsFunc(earlier.Waived, isSame)
	})
	set := accept.All(present, observed)
	set.Waived = append(set.Waived, newWaivers...)
	return set, nil
}

// unforeseenChange returns a harmful finding against the present snapshot that the earlier one did not give, or nil.
func (r *recorder) unforeseenChange(present *schema.Set) *finding.Finding {
	foreseen := r.changesFrom(r.earlier.set)
	for _, f := range r.changesFrom(present) {
		isForeseen := slices.ContainsFunc(foreseen, func(other *finding.Finding) bool { return other.HasID(f.ID) })
		if f.Severity > finding.Info && !isForeseen {
			return f
		}
	}
	return nil
}

func (r *recorder) changesFrom(known *schema.Set) []*finding.Finding {
	observed := r.seen.Sets[0]
	if known.Kind != observed.Kind {
		return nil
	}
	return diff.Group(r.probe.Name, judge.Comparison(known.Clone(), observed.Clone()).Differences)
}

// whyResetLoses refuses to forget the calls that a read may have lacked only because it failed before them.
func (r *recorder) whyResetLoses() error {
	failed := r.seen.FailedReads()
	if len(failed) == 0 || r.earlier.set == nil {
		return nil
	}
	r.seen.Conceal(r.earlier.set)
	var lost []string
	for _, known := range r.earlier.set.Sorted() {
		now := r.seen.Sets[0].Contracts[known.ID]
		wasCutOff := func(entry *recording.Entry) bool {
			wasMade := now != nil && slices.Contains(now.Resources, entry.Call.Label())
			return slices.Contains(known.Resources, entry.Call.Label()) && !wasMade
		}
		if slices.ContainsFunc(failed, wasCutOff) {
			lost = append(lost, known.ID.String())
		}
	}
	if len(lost) == 0 {
		return nil
	}
	return fmt.Errorf("its snapshot is left as it was, since a read failed and --reset would forget what it did not "+
		"get to: %s; mend the read, or record without --reset", phrase.Few(lost, mostNamed))
}
