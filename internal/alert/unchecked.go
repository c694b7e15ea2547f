package alert

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// runsUnchecked is how long a contract may go unseen before even that small loss of coverage is told.
const runsUnchecked = 5

// lingering counts the run against each contract that it did not show, and
// returns a finding for each probe that has left some unchecked for too long.
func (m *memory) lingering(r *report.Report, s sight, ignores []config.Ignore) (findings []*finding.Finding) {
	for _, probe := range r.Probes {
		if !s.checked[probe.Name] {
			continue
		}
		runs := map[schema.ID]int{}
		for _, id := range probe.Uncompared {
			runs[id] = min(m.Unchecked[probe.Name][id]+1, runsUnchecked)
		}
		m.Unchecked[probe.Name] = runs
		if len(runs) == 0 {
			delete(m.Unchecked, probe.Name)
		}
		lost := slices.DeleteFunc(schema.SortedIDs(slices.Collect(maps.Keys(runs))), func(id schema.ID) bool {
			return runs[id] < runsUnchecked || slices.ContainsFunc(ignores, func(ignore config.Ignore) bool {
				return ignore.Silences(probe.Name, rules.CoverageLost, finding.Change{Contract: id}, time.Now())
			})
		})
		explained := slices.ContainsFunc(r.Findings, func(f *finding.Finding) bool { return f.Probe == probe.Name && f.ExplainsGaps() })
		if len(lost) > 0 && !explained {
			findings = append(findings, probe.CoverageLost(lost, fmt.Sprintf("not checked in the last %d runs", runsUnchecked)))
		}
	}
	return findings
}
