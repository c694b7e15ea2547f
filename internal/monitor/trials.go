package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/rescue"
	"github.com/drift/drift/internal/trial"
)

// tryFindings tries a check's findings on each probe that runs providers, and covers their endpoints.
// refreshed has those of the probes that were checked.
func (m *Monitor) tryFindings(ctx context.Context, r *report.Report, refreshed map[string]checked) {
	compared := slices.Clone(r.Findings)
	for i := range m.Config.Probes {
		p := &m.Config.Probes[i]
		if !p.RunsProviders() {
			continue
		}
		findings := triable(p, compared, r.Ignored)
		r.Fail(p.Name, rescue.Try(func() error {
			if result, wasChecked := refreshed[p.Name]; wasChecked {
				return m.tryOnChecked(ctx, r, p, result, findings)
			}
			return m.tryOnUnchecked(ctx, r, p, findings)
		}))
	}
	// Only now has each finding all its verdicts.
	for i := range m.Config.Probes {
		p := &m.Config.Probes[i]
		r.Fail(p.Name, rescue.Do(func() { reportSpread(r, p, refreshed[p.Name]) }))
	}
}

// triable divides the findings that a trial can say something about into a probe's own and those of others.
func triable(p *config.Probe, findings []*finding.Finding, ignored []report.Ignored) trial.Findings {
	var divided trial.Findings
	for _, f := range findings {
		switch {
		case !isTriable(f):
		case f.Probe == p.Name:
			divided.Own = append(divided.Own, f)
		case f.Event != 0 && f.Event != finding.Appeared:
			divided.Foreign = append(divided.Foreign, f)
		}
	}
	// An ignored change is still taken out, and still explains what it breaks.
	for _, f := range ignored {
		if f.Probe == p.Name && isTriable(f.Finding) {
			divided.Own = append(divided.Own, f.Finding)
		}
	}
	return divided
}

func isTriable(f *finding.Finding) bool {
	isOfAnswers := (f.Kind == schema.Responses || f.Kind.IsModel()) && len(f.Changes) > 0
	mayMatter := f.Event != 0 || f.Severity > finding.Info
	return isOfAnswers && mayMatter && f.Rule != rules.OutOfRange
}

// tryOnChecked also reports the failed reads and the changes of the plan that no finding explains.
func (m *Monitor) tryOnChecked(
	ctx context.Context, r *report.Report, p *config.Probe, result checked, findings trial.Findings,
) error {
	recorded := result.seen.Recorded
	if recorded == nil {
		return nil
	}
	shown, foreign := m.SplitByCassettes(p, findings.Foreign)
	unexplained, err := recorded.Try(ctx, trial.Findings{Own: findings.Own, Foreign: foreign})
	_, settlingErr := recorded.Settle(ctx, shown)
	r.Notices = append(r.Notices, observe.Notices(p.Name, recorded.NewWrites())...)
	r.Add(m.Judge.Ignores.Apply(recorded.Failures(p.Name, unexplained)))
	plan := planFindingsOf(p.Name, result.seen, findings.Own)
	namingErr := plan.nameFields(ctx, result.seen, result.snapshot.Plan)
	r.Add(m.reportPlan(p.Name, plan, result.snapshot.Plan))
	allDrift := planFindingsOf(p.Name, result.seen, nil).drifted
	noteExplained(findings.Own, slices.Concat(result.seen.Failures(p.Name), allDrift))
	return cmp.Or(err, settlingErr, namingErr)
}

// tryOnUnchecked runs a probe that was not asked for, if the findings of others can be tried on it.
func (m *Monitor) tryOnUnchecked(
	ctx context.Context, r *report.Report, p *config.Probe, findings trial.Findings,
) error {
	if p.Off() || len(findings.Foreign) == 0 {
		return nil
	}
	// A command may take hours and create things, so its saved recording comes first.
	if name := m.Observer.SavedRecordings()[p.Name]; name != "" && (p.Traffic != nil || p.OnDemand) {
		return m.tryOnSaved(ctx, r, p, name, findings)
	}
	known := m.Observer.Known(p)
	shown, foreign := m.SplitByCassettes(p, findings.Foreign)
	isCovered := len(shown) > 0 || known.Snapshot != nil && covers(known.Snapshot, foreign)
	if !p.MayRunUnasked() || !isCovered {
		return nil
	}
	seen := m.Observer.Run(ctx, p, known)
	r.Notices = append(r.Notices, observe.Notices(p.Name, seen.Notices)...)
	if seen.Recorded == nil {
		r.Notices = append(r.Notices, fmt.Sprintf("probe %q could not be run, so no finding was tried on it", p.Name))
		return nil
	}
	_, err := seen.Recorded.Try(ctx, trial.Findings{Foreign: foreign})
	_, settlingErr := seen.Recorded.Settle(ctx, shown)
	r.Notices = append(r.Notices, observe.Notices(p.Name, seen.Recorded.NewWrites())...)
	return cmp.Or(err, settlingErr)
}

func (m *Monitor) tryOnSaved(
	ctx context.Context, r *report.Report, p *config.Probe, name string, findings trial.Findings,
) error {
	recorded, err := m.Observer.Reopen(ctx, p, name)
	if errors.Is(err, secret.ErrNoKey) {
		r.Notices = append(r.Notices, fmt.Sprintf("no finding was tried on probe %q: %v", p.Name, err))
		return nil
	}
	if err == nil {
		_, err = recorded.Try(ctx, findings)
	}
	return err
}

// covers reports whether a snapshot has the endpoint of one of the findings.
func covers(known *schema.Set, findings []*finding.Finding) bool {
	for endpoint := range known.Contracts {
		for _, f := range findings {
			mayHaveIt := func(id schema.ID) bool {
				return trial.Covers(id, f.Kind, endpoint) || len(known.Operations) > 0 && trial.MayShareObjects(id, endpoint)
			}
			if slices.ContainsFunc(f.Contracts, mayHaveIt) {
				return true
			}
		}
	}
	return false
}

// noteExplained ties each change to the failed reads or changed plans that will stand for it once it is accepted.
func noteExplained(changes, failures []*finding.Finding) {
	for _, f := range changes {
		if !f.Proven || !f.Impact.Harms() {
			continue
		}
		isNamed := func(address string) bool { return slices.Contains(f.Addresses, address) }
		for _, failure := range failures {
			if slices.ContainsFunc(failure.Addresses, isNamed) {
				f.Explains = append(f.Explains, failure.ID)
			}
		}
	}
}
