package monitor

import (
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
)

// ignores applies the configuration's ignores through one run.
type ignores struct {
	all  []config.Ignore
	used []atomic.Bool
	now  time.Time
}

func newIgnores(all []config.Ignore) *ignores {
	return &ignores{all: all, used: make([]atomic.Bool, len(all)), now: time.Now()}
}

// sort adds each verdict to r's findings, or to those ignored.
func (s *ignores) sort(r *report.Report, probe string, verdicts []diff.Difference) {
	var kept []diff.Difference
	silenced := make([][]diff.Difference, len(s.all))
	for _, verdict := range verdicts {
		if first := s.match(probe, verdict.Rule.ID, verdict.Change); first < 0 {
			kept = append(kept, verdict)
		} else {
			silenced[first] = append(silenced[first], verdict)
		}
	}
	r.Findings = append(r.Findings, diff.Group(probe, kept)...)
	for i, group := range silenced {
		for _, found := range diff.Group(probe, group) {
			r.Ignored = append(r.Ignored, report.Ignored{Finding: found, Reason: s.all[i].Reason})
		}
	}
}

func (s *ignores) expired() []string {
	var notices []string
	for _, entry := range s.all {
		if entry.Until.Passed(s.now) {
			notices = append(notices, fmt.Sprintf("%s: this ignore expired on %s and no longer applies (%s); remove it, or move its date", entry.Where(), entry.Until, entry.Reason))
		}
	}
	return notices
}

// unused lists the ignores that matched nothing, though every probe that they
// could apply to was checked.
func (s *ignores) unused(configured []config.Probe, r *report.Report) []string {
	checked := map[string]bool{}
	for _, probe := range r.Probes {
		checked[probe.Name] = true
	}
	for _, err := range r.Errors {
		delete(checked, err.Probe)
	}
	var notices []string
	for i, entry := range s.all {
		unchecked := slices.ContainsFunc(configured, func(p config.Probe) bool { return entry.Probe.Matches(p.Name) && !p.Off() && !checked[p.Name] })
		if !s.used[i].Load() && !unchecked && !entry.Until.Passed(s.now) {
			notices = append(notices, fmt.Sprintf("%s: this ignore is unused, having matched no finding (%s); remove it", entry.Where(), entry.Reason))
		}
	}
	return notices
}

// sortFindings moves to those ignored the findings that no comparison made.
func (s *ignores) sortFindings(r *report.Report) {
	r.Findings = slices.DeleteFunc(r.Findings, func(f *finding.Finding) bool {
		i := s.match(f.Probe, f.Rule, finding.Change{Contract: f.Contracts[0], Path: f.Path})
		if i >= 0 {
			r.Ignored = append(r.Ignored, report.Ignored{Finding: f, Reason: s.all[i].Reason})
		}
		return i >= 0
	})
}

// match returns the index of the first ignore that applies, or -1.
func (s *ignores) match(probe string, rule finding.RuleID, change finding.Change) int {
	first := -1
	for i, entry := range slices.Backward(s.all) {
		if entry.Silences(probe, rule, change, s.now) {
			first = i
			s.used[i].Store(true)
		}
	}
	return first
}
