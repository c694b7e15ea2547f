// Package monitor is the way through: from probes, past snapshots and rules,
// to a report.
package monitor

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/snapshot"
	"github.com/drift/drift/internal/support/phrase"
	"github.com/drift/drift/internal/support/rescue"
)

// Monitor runs one configuration.
type Monitor struct {
	Config *config.Config
	Stdin  io.Reader
	Focus  *Focus
	Shard  report.Shard
	// Progress is told what is being waited for, from any goroutine.
	Progress func(status string)

	// passedOver says why Select left out each probe that is not yet set up.
	passedOver []string
}

func (m *Monitor) observer() *observe.Observer {
	observer := observe.New(m.Config, m.Stdin)
	observer.Progress = m.Progress
	return observer
}

func (m *Monitor) store() snapshot.Store {
	return snapshot.Store{Dir: m.Config.Snapshots, MostLines: m.Config.SnapshotLines}
}

// each runs work for the probes, several at once, and gathers their reports
// in the configuration's order.
func (m *Monitor) each(probes []*config.Probe, work func(*config.Probe) *report.Report) *report.Report {
	reports := make([]*report.Report, len(probes))
	var done atomic.Int64
	var group errgroup.Group
	group.SetLimit(m.Config.Concurrency)
	m.Progress("running " + phrase.Plural(len(probes), "probe"))
	for i, p := range probes {
		group.Go(func() error {
			if err := rescue.Do(func() { reports[i] = work(p) }); err != nil {
				reports[i] = &report.Report{Probes: []report.Probe{{Name: p.Name}}}
				reports[i].Fail(p.Name, err)
			}
			m.Progress(fmt.Sprintf("%d of %d probes done", done.Add(1), len(probes)))
			return nil
		})
	}
	_ = group.Wait() // failures are in the reports
	whole := &report.Report{Shard: m.Shard, Notices: slices.Clip(m.passedOver)}
	for _, r := range reports {
		whole.Add(r)
	}
	return whole
}

// Check runs probes and compares them with their snapshots.
func (m *Monitor) Check(ctx context.Context, probes []*config.Probe) *report.Report {
	ignores := newIgnores(m.Config.Ignore)
	observer := m.observer()
	defer observer.Close()
	var mutex sync.Mutex
	runs := map[string]observe.Observation{}
	r := m.each(probes, func(p *config.Probe) *report.Report {
		r, seen := m.check(ctx, observer, p, ignores)
		if p.Refresh != nil {
			mutex.Lock()
			defer mutex.Unlock()
			runs[p.Name] = seen
		}
		return r
	})
	m.prove(ctx, observer, r, runs, ignores)
	r.Fail("", rescue.Do(func() { m.reportSpread(r, runs) }))
	r.Notices = slices.Concat(r.Notices, stillFailing(r), ignores.expired(), m.orphans())
	if len(m.Focus.resources) == 0 {
		r.Notices = append(r.Notices, ignores.unused(m.Config.Probes, r)...)
	}
	r.Fail("", m.Focus.unmatched())
	m.judge(ctx, r)
	place(r, m.Config.Source, m.Config.File)
	finding.Sort(r.Findings)
	return r
}

func (m *Monitor) check(ctx context.Context, observer *observe.Observer, p *config.Probe, ignores *ignores) (*report.Report, observe.Observation) {
	r := &report.Report{Probes: []report.Probe{{Name: p.Name, Snapshot: m.store().Path(p.Name)}}}
	known, err := m.store().Load(p.Name)
	if err != nil {
		r.Fail(p.Name, err)
		return r, observe.Observation{}
	}
	infer.Finish(known, m.Config.Options(p).Inference)
	seen := observer.Run(ctx, p)
	note(r, p.Name, seen)
	if seen.Run != nil {
		r.Probes[0].Types = report.TypeShare{Read: seen.Run.Recording.TypeCount(), Total: seen.Run.Program.TypeCount()}
	}
	if len(seen.Sets) > 0 {
		seen.Conceal(known)
		m.compare(r, known, seen.Sets[0], ignores)
		lost := &report.Report{Findings: lostCoverage(r, p, seen, known)}
		ignores.sortFindings(lost)
		r.Add(lost)
	}
	return r, seen
}

func note(r *report.Report, name string, seen observe.Observation) {
	r.Fail(name, seen.Errors...)
	for _, notice := range seen.Notices {
		if name != "" {
			notice = fmt.Sprintf("probe %q: %s", name, notice)
		}
		r.Notices = append(r.Notices, notice)
	}
}
