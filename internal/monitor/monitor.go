package monitor

import (
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/judge"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/phrase"
	"github.com/drift/drift/internal/support/rescue"
)

// Monitor runs the probes of one configuration, once.
type Monitor struct {
	Config   *config.Config
	Observer *observe.Observer
	Judge    *judge.Judge
}

// Each does some work for each probe, several at once, and gathers their reports in the configuration's order.
// A fault of drift's own in one becomes that probe's error.
func (m *Monitor) Each(selection Selection, work func(*config.Probe) *report.Report) *report.Report {
	probes := selection.Probes
	reports := make([]*report.Report, len(probes))
	var done atomic.Int64
	var group errgroup.Group
	group.SetLimit(m.Config.Concurrency)
	m.Observer.Progress("running " + phrase.Plural(len(probes), "probe"))
	for i, p := range probes {
		group.Go(func() error {
			if err := rescue.Do(func() { reports[i] = work(p) }); err != nil {
				reports[i] = &report.Report{Probes: []report.Probe{{Name: p.Name}}}
				reports[i].Fail(p.Name, err)
			}
			m.Observer.Progress(fmt.Sprintf("%d of %d probes done", done.Add(1), len(probes)))
			return nil
		})
	}
	_ = group.Wait() // failures are in the reports
	whole := &report.Report{Shard: selection.Shard, Notices: slices.Clone(selection.PassedOver)}
	for _, r := range reports {
		whole.Add(r)
	}
	return whole
}

// baseline is a probe's snapshot as it was when it was loaded.
type baseline struct {
	// set is nil if there was none to load.
	set    *schema.Set
	digest string
}

// loadBaseline is for a command that may save the snapshot again.
func (m *Monitor) loadBaseline(p *config.Probe) (baseline, error) {
	// The digest comes first, so that a save between the two counts as a change.
	digest := m.Observer.Store().Digest(p.Name)
	set, err := m.Observer.Snapshot(p)
	if err != nil {
		return baseline{}, err
	}
	return baseline{set: set, digest: digest}, nil
}

// isOutdated reports whether another run has saved the snapshot since.
func (m *Monitor) isOutdated(p *config.Probe, b baseline) bool {
	return m.Observer.Store().Digest(p.Name) != b.digest
}

// saved describes a snapshot that was just saved.
func (m *Monitor) saved(p *config.Probe, set *schema.Set, changed bool) report.Probe {
	outcome := report.Probe{Name: p.Name, Snapshot: m.Observer.Store().Path(p.Name), Contracts: len(set.Contracts)}
	outcome.Recorded = report.Unchanged
	if changed {
		outcome.Recorded = report.Updated
	}
	return outcome
}

// mostNamed is how many findings or contracts a message names before it counts the rest.
const mostNamed = 5
