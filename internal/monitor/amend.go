package monitor

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/judge"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/snapshot"
)

// amend returns the probe's snapshot with its chosen findings.
func (v *review) amend() (*schema.Set, error) {
	var reshaped, waived, planned []*finding.Finding
	for _, f := range v.chosen {
		if err := v.whyUnacceptable(f); err != nil {
			return nil, err
		}
		switch {
		case accept.IsOfPlan(f):
			planned = append(planned, f)
		case accept.NeedsWaiver(f, v.failed):
			waived = append(waived, f)
		default:
			reshaped = append(reshaped, f)
		}
	}
	amendment, err := v.reshape(reshaped)
	if err != nil {
		return nil, err
	}
	accept.Waive(amendment.Baseline, waived, v.differences, v.failed)
	accept.Plans(amendment.Baseline, planned)
	for _, f := range v.holding(amendment.Along) {
		v.note("%s is accepted too, since only the new value excused it: %s", f.ShortID(), f.Headline)
	}
	return amendment.Baseline, v.foreseeNextCheck(amendment.Baseline)
}

// whyUnacceptable says why a finding cannot be accepted at all, or is nil.
func (v *review) whyUnacceptable(f *finding.Finding) error {
	switch {
	case len(v.seen.Errors) > 0:
		return fmt.Errorf("%s cannot be accepted from an incomplete run; mend this first: %w", f.ShortID(), v.seen.Errors[0])
	case !rules.LookUp(f.Rule).Acceptable:
		return fmt.Errorf("%s (%s) is no part of a snapshot, so it cannot be accepted; "+
			"mend its cause, or add an `ignore` for the rule %s", f.ShortID(), f.Headline, f.Rule)
	case f.Rule == rules.CoverageLost && len(v.failed) > 0:
		return fmt.Errorf("%s cannot be accepted while a read fails, since that hides the calls that come after; "+
			"mend the read first", f.ShortID())
	}
	return nil
}

// reshape takes some findings into the snapshot's shapes.
func (v *review) reshape(findings []*finding.Finding) (accept.Amendment, error) {
	if len(findings) == 0 {
		return accept.Amendment{Baseline: v.known.set}, nil
	}
	amendment, err := v.changes.Accept(findings, v.asLoaded)
	ids := shortIDs(v.chosen)
	if entangled, ok := errors.AsType[accept.EntangledError](err); ok {
		others := shortIDs(v.holding(entangled.Others))
		return amendment, fmt.Errorf("%s cannot be accepted alone, since that would also hide %s; "+
			"accept them together with `drift accept %[1]s %[2]s`", ids, others)
	}
	if err != nil {
		return amendment, fmt.Errorf("%s cannot be accepted alone: %w; `drift record %s` accepts all of the probe's changes",
			ids, err, v.probe.Name)
	}
	return amendment, nil
}

// asLoaded returns a set as the next check would get it from its snapshot.
func (v *review) asLoaded(set *schema.Set) (*schema.Set, error) {
	stored, err := snapshot.Reload(set)
	if err == nil {
		infer.Finish(stored, v.Config.Options(v.probe).Inference)
	}
	return stored, err
}

// foreseeNextCheck notes what check will newly report against the amended snapshot. It fails if that check would.
func (v *review) foreseeNextCheck(amended *schema.Set) error {
	sides := judge.Sides{Probe: v.probe.Name, Before: amended.Clone(), After: v.seen.Sets[0].Clone()}
	sides.MayBeEmpty = v.probe.Plan != nil
	next := v.Judge.Compare(sides)
	if len(next.Errors) > 0 {
		return fmt.Errorf("%s cannot be accepted, since every check would then fail: %s",
			shortIDs(v.chosen), next.Errors[0].Message)
	}
	for _, f := range slices.Concat(next.Findings, lostCoverage(next, v.probe, v.seen, amended)) {
		isNew := len(v.withID(f.ID)) == 0 || f.Rule == rules.CoverageLost
		if isNew && f.Severity > finding.Info {
			v.note("`drift check` now reports %s: %s", f.ShortID(), f.Headline)
		}
	}
	for _, f := range v.reportPlan(v.probe.Name, planFindingsOf(v.probe.Name, v.seen, nil), amended.Plan).Findings {
		v.note("%s, which `drift check` reports as %s until that is mended or accepted too", f.Headline, f.ShortID())
	}
	for _, f := range v.seen.Failures(v.probe.Name) {
		v.note("%s on the live API, which accepting does not mend", f.Headline)
	}
	return nil
}

// holding returns the findings that have some of the changes.
func (v *review) holding(changes []finding.Change) []*finding.Finding {
	serials := map[int]bool{}
	for _, change := range changes {
		serials[change.Serial] = true
	}
	return slices.DeleteFunc(slices.Clone(v.findings), func(f *finding.Finding) bool {
		return !slices.ContainsFunc(f.Changes, func(change finding.Change) bool { return serials[change.Serial] })
	})
}

// shortIDs spells the findings' ids as `drift accept` takes them.
func shortIDs(findings []*finding.Finding) string {
	var ids []string
	for _, f := range findings {
		ids = append(ids, f.ShortID())
	}
	return strings.Join(ids, " ")
}
