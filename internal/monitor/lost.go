package monitor

import (
	"path/filepath"
	"slices"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
)

// lostCoverage returns a finding if a check missed a real share of its snapshot, and no error,
// failed read or emptied list already says why. r is the report of that one probe.
func lostCoverage(r *report.Report, p *config.Probe, seen observe.Observation, known *schema.Set) []*finding.Finding {
	// Recordings come and go with the tests that were run, so a few are always missing.
	const oneIn = 4
	outcome := r.Probes[0]
	missed := len(outcome.Uncompared)
	// A live probe asks the same on every run, so there even one is a loss.
	isLive := p.HTTP != nil || p.Refresh != nil || p.Plan != nil
	isRealShare := missed*oneIn >= outcome.Contracts+missed && (missed > 1 || missed == 1 && isLive)
	isExplained := len(r.Errors) > 0 || slices.ContainsFunc(r.Findings, (*finding.Finding).ExplainsGaps)
	if !isRealShare || isExplained || wereCutShort(outcome.Uncompared, seen, known) {
		return nil
	}
	return []*finding.Finding{outcome.CoverageLost(outcome.Uncompared, "not checked")}
}

// wereCutShort reports whether each of the contracts is a call that a failed read may not have got to.
func wereCutShort(contracts []schema.ID, seen observe.Observation, known *schema.Set) bool {
	failed := seen.FailedReads()
	for _, id := range contracts {
		contract := known.Contracts[id]
		makesIt := func(entry *recording.Entry) bool { return slices.Contains(contract.Resources, entry.Call.Label()) }
		if contract == nil || !slices.ContainsFunc(failed, makesIt) {
			return false
		}
	}
	return true
}

// orphans names the snapshots that no probe of the configuration is compared with.
func (m *Monitor) orphans() []string {
	relative, err := filepath.Rel(m.Config.Dir(), m.Config.Snapshots)
	if err != nil || !filepath.IsLocal(relative) {
		return nil // other configurations may share a folder that lies elsewhere
	}
	var notices []string
	store := m.Observer.Store()
	for _, name := range store.Probes() {
		if !slices.ContainsFunc(m.Config.Probes, func(p config.Probe) bool { return p.Name == name }) {
			notices = append(notices, store.Path(name)+" has no probe, so it is not checked; "+
				"add the probe again, or delete the file")
		}
	}
	return notices
}
