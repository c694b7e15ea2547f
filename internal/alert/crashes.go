package alert

import (
	"maps"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
)

// Once a change that fails a live read is recorded, the failure is reported by itself, and no
// other change to that read can be tried. Neither is news to those who were told of the change,
// until the failure reaches another resource or line.

// crash is what is remembered of a finding that made live reads fail.
type crash struct {
	// Reads are the ids that the failures have by themselves.
	Reads []string `json:"reads,omitempty"`
	// Judged has the severities that trials gave the probe's other findings.
	Judged map[string]finding.Severity `json:"judged,omitempty"`
}

func crashOf(f *finding.Finding, r *report.Report) crash {
	if len(f.Explains) == 0 {
		return crash{}
	}
	c := crash{Reads: f.Explains, Judged: map[string]finding.Severity{}}
	for _, other := range r.Findings {
		if other.Probe == f.Probe && other.Proven && other.Severity < finding.Breaking {
			c.Judged[other.ID] = other.Severity
		}
	}
	return c
}

// causesOf returns the keys of the open entries that explained the failed read f, and have since been accepted.
func (v review) causesOf(f *finding.Finding, r *report.Report) []string {
	return slices.DeleteFunc(slices.Clone(v.crashes), func(key string) bool {
		entry := v.earlier[key]
		if !slices.Contains(entry.Crash.Reads, f.ID) {
			return true
		}
		return key != f.ID && (!v.recordedSince(entry) || slices.ContainsFunc(r.Findings, func(other *finding.Finding) bool { return other.HasID(key) }))
	})
}

// inherited joins what some earlier entries knew of their crashes, for the failed read f.
func (v review) inherited(f *finding.Finding, causes []string) crash {
	c := crash{Reads: []string{f.ID}, Judged: map[string]finding.Severity{}}
	for _, key := range causes {
		maps.Copy(c.Judged, v.earlier[key].Crash.Judged)
	}
	return c
}

// asJudged returns f with the severity that it last had, if it can no longer be tried because of a crash that was told.
func (v review) asJudged(f *finding.Finding, r *report.Report) *finding.Finding {
	for _, key := range v.crashes {
		told := v.earlier[key].Crash
		severity, judged := told.Judged[f.ID]
		if judged && !f.Proven && f.Impact == finding.Unknown && slices.ContainsFunc(r.Findings, func(other *finding.Finding) bool { return slices.Contains(told.Reads, other.ID) }) {
			milder := *f
			milder.Severity = min(f.Severity, severity)
			return &milder
		}
	}
	return f
}

// failsFurther reports whether a failure has reached a resource or line that it had not.
// An entry with no reach does not say where it was.
func failsFurther(f *finding.Finding, told alerted) bool {
	return len(told.Reach) > 0 && !told.Reach.Covers(f.Places()...)
}

// receded keeps the entry of a crash that had spread beyond what its snapshot accepts, and is back
// within that, so that one which comes and goes is not told each time. Its end is not announced.
func (v review) receded(key string) {
	entry := v.earlier[key]
	if v.present[key] || len(entry.Reach) == 0 || v.recordedSince(entry) {
		return
	}
	if v.couldSee(entry) {
		entry.Damper.missed(runsToClear)
	}
	if !entry.Damper.forgotten() {
		v.Findings[key] = entry
	}
}

func openCrashes(entries map[string]alerted) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(entries)), func(key string) bool { return entries[key].Damper.Over || len(entries[key].Crash.Reads) == 0 })
}
