package monitor

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/estate"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/phrase"
)

func coverageOf(p report.Probe) string {
	const mostNamed = 5
	var names []string
	for _, id := range p.Uncompared {
		names = append(names, id.String())
	}
	notice := fmt.Sprintf("compared %d of %d known contracts, and not %s", p.Contracts, p.Contracts+len(names), phrase.Few(names, mostNamed))
	if p.Name == diffProbe {
		return notice
	}
	return fmt.Sprintf("probe %q: %s", p.Name, notice)
}

// lostCoverage returns a finding if a check missed a real share of its snapshot, and no error, failed read or emptied list already says why.
// A live probe asks the same on every run, so there even one is a loss.
func lostCoverage(r *report.Report, probe *config.Probe, seen observe.Observation, baseline *schema.Set) []*finding.Finding {
	const oneIn = 4
	p := r.Probes[0]
	live := probe.HTTP != nil || probe.Refresh != nil
	missed := len(p.Uncompared)
	known := p.Contracts + len(p.Uncompared)
	explained := len(r.Errors) > 0 || slices.ContainsFunc(r.Findings, (*finding.Finding).ExplainsGaps) || cutShort(p.Uncompared, seen, baseline)
	if missed == 0 || missed == 1 && !live || missed*oneIn < known || explained {
		return nil
	}
	return []*finding.Finding{p.CoverageLost(p.Uncompared, "not checked")}
}

// cutShort reports whether each of the contracts is a call of some read that failed, and so may have ended before it.
func cutShort(contracts []schema.ID, seen observe.Observation, baseline *schema.Set) bool {
	failed := failedIn(seen)
	return !slices.ContainsFunc(contracts, func(id schema.ID) bool {
		c := baseline.Contracts[id]
		return c == nil || !slices.ContainsFunc(failed, func(read *estate.Read) bool { return slices.Contains(c.Resources, read.Label()) })
	})
}

// orphans names the snapshots that no probe of the configuration is compared with. Where
// the folder is another's than the configuration's own, other configurations may share it.
func (m *Monitor) orphans() (notices []string) {
	if relative, err := filepath.Rel(m.Config.Dir(), m.Config.Snapshots); err != nil || !filepath.IsLocal(relative) {
		return nil
	}
	for _, name := range m.store().Probes() {
		if !slices.ContainsFunc(m.Config.Probes, func(p config.Probe) bool { return p.Name == name }) {
			notices = append(notices, fmt.Sprintf("%s has no probe, so it is not checked; add the probe again, or delete the file", m.store().Path(name)))
		}
	}
	return notices
}
