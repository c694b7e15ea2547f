package alert

import (
	"fmt"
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

// longUnchecked counts the run against each contract that it did not show, and returns a finding for each probe
// that has left some unchecked for too long.
func (m *memory) longUnchecked(r *report.Report, visible visibility, ignores []config.Ignore) []*finding.Finding {
	var findings []*finding.Finding
	for _, probe := range r.Probes {
		if !visible.checked[probe.Name] {
			continue
		}
		isIgnored := func(id schema.ID) bool {
			return slices.ContainsFunc(ignores, func(ignore config.Ignore) bool {
				return ignore.Silences(probe.Name, rules.CoverageLost, finding.Change{Contract: id}, time.Now())
			})
		}
		explainsGaps := func(f *finding.Finding) bool { return f.Probe == probe.Name && f.ExplainsGaps() }
		lost := slices.DeleteFunc(m.countUnchecked(probe), isIgnored)
		if len(lost) > 0 && !slices.ContainsFunc(r.Findings, explainsGaps) {
			predicate := fmt.Sprintf("not checked in the last %d runs", runsUnchecked)
			findings = append(findings, probe.CoverageLost(lost, predicate))
		}
	}
	return findings
}

// countUnchecked returns the contracts that have now gone unseen for runsUnchecked runs.
func (m *memory) countUnchecked(probe report.Probe) (overdue []schema.ID) {
	runs := map[schema.ID]int{}
	for _, id := range probe.Uncompared {
		runs[id] = min(m.Unchecked[probe.Name][id]+1, runsUnchecked)
		if runs[id] == runsUnchecked {
			overdue = append(overdue, id)
		}
	}
	m.Unchecked[probe.Name] = runs
	if len(runs) == 0 {
		delete(m.Unchecked, probe.Name)
	}
	return schema.SortedIDs(overdue)
}
