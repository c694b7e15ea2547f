package monitor

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/judge"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
)

// Check runs probes and compares them with their snapshots.
func (m *Monitor) Check(ctx context.Context, selection Selection) *report.Report {
	var mutex sync.Mutex
	refreshed := map[string]checked{}
	r := m.Each(selection, func(p *config.Probe) *report.Report {
		result := m.check(ctx, p)
		if p.RunsProviders() {
			mutex.Lock()
			defer mutex.Unlock()
			refreshed[p.Name] = result
		}
		return result.report
	})
	m.tryFindings(ctx, r, refreshed)

	r.Notices = slices.Concat(r.Notices, stillFailing(r), m.Judge.Ignores.Expired(), m.orphans())
	if !m.Judge.Focus.IsNarrowed() {
		r.Notices = append(r.Notices, m.Judge.Ignores.Unused(m.Config.Probes, r)...)
	}
	r.Fail("", m.Judge.Focus.Unmatched())
	m.Judge.BySource(ctx, r)
	judge.Locate(r, m.Config.Source, m.Config.File)
	finding.Sort(r.Findings)
	return r
}

// checked is one probe after its comparison.
type checked struct {
	report *report.Report
	// snapshot is nil if it could not be loaded. The probe was then not run.
	snapshot *schema.Set
	seen     observe.Observation
}

// Compare runs one probe and compares it with its snapshot, with no trial and no source.
func (m *Monitor) Compare(ctx context.Context, p *config.Probe) *report.Report {
	return m.check(ctx, p).report
}

func (m *Monitor) check(ctx context.Context, p *config.Probe) checked {
	r := &report.Report{}
	result := checked{report: r}
	var err error
	result.snapshot, err = m.Observer.Snapshot(p)
	r.Fail(p.Name, err)
	if err == nil {
		result.seen = m.Observer.Run(ctx, p, observe.Known{Snapshot: result.snapshot})
		r.Add(result.seen.Report(p.Name))
	}
	if len(result.seen.Sets) == 0 {
		r.Probes = []report.Probe{{Name: p.Name}}
	} else {
		result.seen.Conceal(result.snapshot)
		sides := judge.Sides{Probe: p.Name, Before: result.snapshot, After: result.seen.Sets[0]}
		sides.Incomplete = len(r.Errors) > 0
		sides.MayBeEmpty = p.Plan != nil
		r.Add(m.Judge.Compare(sides))
		r.Add(m.Judge.Ignores.Apply(lostCoverage(r, p, result.seen, result.snapshot)))
	}
	r.Probes[0].Snapshot = m.Observer.Store().Path(p.Name)
	r.Probes[0].Tests = result.seen.Tests
	if recorded := result.seen.Recorded; recorded != nil {
		r.Probes[0].Types = recorded.TypeShare()
	}
	return result
}

// stillFailing says which accepted changes the provider has not been mended for.
func stillFailing(r *report.Report) []string {
	var notices []string
	for _, f := range r.Ignored {
		if !f.Accepted || !f.Impact.Fails() {
			continue
		}
		notice := fmt.Sprintf("probe %q: the provider still fails on an accepted change, %s", f.Probe, f.Headline)
		if len(f.Sites) > 0 {
			notice += "; it " + report.SiteLine(f.Finding, f.Sites[0])
		}
		notices = append(notices, notice)
	}
	return notices
}
