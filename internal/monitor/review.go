package monitor

import (
	"context"
	"fmt"
	"slices"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/judge"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/support/collect"
)

// review is one probe's findings, with what it takes to accept some of them.
type review struct {
	*Monitor
	probe  *config.Probe
	known  baseline
	seen   observe.Observation
	failed accept.FailedReads

	changes *accept.Review
	// differences are those behind the findings, and chosen the findings that are to be accepted.
	differences      []diff.Difference
	findings, chosen []*finding.Finding
	// notices say what else follows from accepting those.
	notices []string
}

// run runs the probe, and finds its changes.
func (v *review) run(ctx context.Context) []error {
	var err error
	v.known, err = v.loadBaseline(v.probe)
	if err != nil {
		return []error{err}
	}
	v.seen = v.Observer.Run(ctx, v.probe, observe.Known{Snapshot: v.known.set})
	// In a schema, whatever could not be read would look removed.
	if len(v.seen.Sets) == 0 || len(v.seen.Errors) > 0 && v.known.set.Kind.Declared() {
		return v.seen.Errors
	}
	v.failed = failedReads(v.seen)
	return append(slices.Clone(v.seen.Errors), v.findChanges())
}

// findChanges finds what check would, under the same ids, but with no trial and no source.
func (v *review) findChanges() error {
	name := v.probe.Name
	known := v.known.set
	observed := v.seen.Sets[0]
	v.seen.Conceal(known)
	if known.Kind != observed.Kind {
		return fmt.Errorf("its snapshot holds %s, and it now gives %s, so no single finding can be accepted; "+
			"`drift record --reset %s` starts again", known.Kind.Phrase(), observed.Kind.Phrase(), name)
	}
	v.changes = accept.NewReview(known, observed)
	narrowed := judge.Narrow(known, observed, v.changes.Comparison)
	v.differences = slices.Concat(narrowed.Differences, narrowed.Latent)
	all := v.Judge.Findings(name, known, v.differences)
	all.Add(v.Judge.Announced(name, known, observed))
	all.Add(v.Judge.Miskeyed(name, known, observed, all.Findings))
	all.Add(v.reportPlan(name, planFindingsOf(name, v.seen, nil), known.Plan))
	v.findings = slices.Concat(all.Findings, v.seen.Failures(name))
	for _, ignored := range all.Ignored {
		// An ignore can split one cause in two, and the id then names the part that is reported.
		isReported := len(v.withID(ignored.ID)) > 0
		if !isReported && (!ignored.Accepted || v.failed.HaveOutgrown(known, ignored.Finding)) {
			v.findings = append(v.findings, ignored.Finding)
		}
	}
	// Alerts also tell of a small loss, once it has lasted.
	if missed := v.changes.Missed; len(missed) > 0 && len(v.seen.Errors) == 0 {
		outcome := report.Probe{Name: name, Kind: known.Kind, Contracts: v.changes.Compared, Uncompared: missed}
		v.findings = append(v.findings, outcome.CoverageLost(missed, "not checked"))
	}
	return nil
}

// withID returns the findings whose id, or that of a part, starts with prefix.
func (v *review) withID(prefix string) []*finding.Finding {
	return slices.DeleteFunc(slices.Clone(v.findings), func(f *finding.Finding) bool { return !f.HasID(prefix) })
}

func (v *review) note(format string, args ...any) {
	v.notices = append(v.notices, fmt.Sprintf(format, args...))
}

// catchUp compares again if another run has saved the snapshot while the probe ran.
func (v *review) catchUp() error {
	if !v.isOutdated(v.probe, v.known) {
		return nil
	}
	var err error
	v.known, err = v.loadBaseline(v.probe)
	if err != nil {
		return err
	}
	if err := v.findChanges(); err != nil {
		return err
	}
	var chosen []*finding.Finding
	for _, old := range v.chosen {
		same := v.withID(old.ID)
		for _, part := range old.Also {
			same = append(same, v.withID(part.ID)...)
		}
		if len(same) == 0 {
			v.note("%s is no longer a finding, since another run has just changed the snapshot: %s",
				old.ShortID(), old.Headline)
		}
		chosen = append(chosen, same...)
	}
	v.chosen = collect.Distinct(chosen)
	return nil
}
