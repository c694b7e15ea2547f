package judge

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
)

// Ignores applies a configuration's ignores through one run.
type Ignores struct {
	all []*ignoreInUse
	now time.Time
}

type ignoreInUse struct {
	config.Ignore
	hasMatched atomic.Bool
}

// NewIgnores returns the ignores as they stand now.
func NewIgnores(entries []config.Ignore) *Ignores {
	s := &Ignores{now: time.Now()}
	for _, entry := range entries {
		s.all = append(s.all, &ignoreInUse{Ignore: entry})
	}
	return s
}

// match returns the first ignore that applies, or nil. Every one that applies counts as used.
func (s *Ignores) match(probe string, rule finding.RuleID, change finding.Change) *ignoreInUse {
	var first *ignoreInUse
	for _, entry := range s.all {
		if entry.Silences(probe, rule, change, s.now) {
			first = cmp.Or(first, entry)
			entry.hasMatched.Store(true)
		}
	}
	return first
}

// group makes findings of differences. Those that an ignore silences are grouped apart, under its reason.
func (s *Ignores) group(probe string, differences []diff.Difference) *report.Report {
	byIgnore := map[*ignoreInUse][]diff.Difference{}
	for _, d := range differences {
		entry := s.match(probe, d.Rule.ID, d.Change)
		byIgnore[entry] = append(byIgnore[entry], d)
	}
	r := &report.Report{Findings: diff.Group(probe, byIgnore[nil])}
	for _, entry := range s.all {
		for _, f := range diff.Group(probe, byIgnore[entry]) {
			r.Ignored = append(r.Ignored, report.Ignored{Finding: f, Reason: entry.Reason})
		}
	}
	return r
}

// Apply returns a report of findings that no comparison made, in which some may be ignored.
func (s *Ignores) Apply(findings []*finding.Finding) *report.Report {
	r := &report.Report{}
	for _, f := range findings {
		entry := s.match(f.Probe, f.Rule, finding.Change{Contract: f.Contracts[0], Path: f.Path})
		if entry == nil {
			r.Findings = append(r.Findings, f)
		} else {
			r.Ignored = append(r.Ignored, report.Ignored{Finding: f, Reason: entry.Reason})
		}
	}
	return r
}

// Expired has a notice for each ignore whose last day has passed.
func (s *Ignores) Expired() []string {
	var notices []string
	for _, entry := range s.all {
		if entry.Until.Passed(s.now) {
			notices = append(notices, fmt.Sprintf("%s: this ignore expired on %s and no longer applies (%s); "+
				"remove it, or move its date", entry.Where(), entry.Until, entry.Reason))
		}
	}
	return notices
}

// Unused has a notice for each ignore that matched nothing, though r has checked every probe that it could apply to.
func (s *Ignores) Unused(configured []config.Probe, r *report.Report) []string {
	checked := map[string]bool{}
	for _, probe := range r.Probes {
		checked[probe.Name] = true
	}
	for _, err := range r.Errors {
		delete(checked, err.Probe)
	}
	var notices []string
	for _, entry := range s.all {
		mayHaveMatched := slices.ContainsFunc(configured, func(p config.Probe) bool {
			return entry.Probe.Matches(p.Name) && !p.Off() && !checked[p.Name]
		})
		if !entry.hasMatched.Load() && !mayHaveMatched && !entry.Until.Passed(s.now) {
			notices = append(notices, fmt.Sprintf("%s: this ignore is unused, having matched no finding (%s); remove it",
				entry.Where(), entry.Reason))
		}
	}
	return notices
}
