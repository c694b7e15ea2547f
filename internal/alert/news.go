package alert

import (
	"maps"
	"slices"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
)

// flakyPatience is how many runs an intermittent fault in a whole body may
// sit out. Few samples often miss one, and it should not clear and return.
const flakyPatience = 2

// news is what Slack has not been told yet.
type news struct {
	fresh     []*finding.Finding
	cleared   []alerted
	failing   []failingProbe
	recovered []string
	// open counts the findings that were announced before and still stand.
	open int
}

type failingProbe struct {
	report.Error
	runs int
}

func (n news) empty() bool {
	return len(n.fresh)+len(n.cleared)+len(n.failing)+len(n.recovered) == 0
}

// review returns the news in r, and the memory that holds once it is told.
func review(known memory, r *report.Report, settings config.Slack) (news, memory) {
	var n news
	next := newMemory()
	n.reviewFailures(known, next, r, settings.FailedRuns)
	for _, f := range r.Findings {
		before, told := known.recall(f)
		if f.Severity < settings.MinSeverity {
			// It has not cleared if it is only judged more mildly than when it was told.
			if told && (f.Standing.IsVariation() || f.Contracts[0].Failed()) {
				next.Findings[f.ID] = before
			}
			continue
		}
		entry := alerted{Probe: f.Probe, Severity: f.Severity, Contracts: f.Contracts, Path: f.Path, Headline: f.Headline}
		if len(f.Path) == 0 && f.Rate.Intermittent() {
			entry.Patience = flakyPatience
		}
		if told && before.Severity >= f.Severity {
			entry.Severity = before.Severity
			n.open++
		} else {
			n.fresh = append(n.fresh, f)
		}
		next.Findings[f.ID] = entry
	}
	n.reviewAbsent(known, next, r)
	return n, next
}

// reviewAbsent clears a remembered finding only if this run could have seen it.
func (n *news) reviewAbsent(known, next memory, r *report.Report) {
	checked := map[string]bool{}
	for _, probe := range r.Probes {
		checked[probe.Name] = next.Failures[probe.Name].Runs == 0
	}
	blindSpots := map[string][]*finding.Finding{}
	folded := map[string]bool{}
	for _, f := range r.Findings {
		for _, part := range f.Also {
			_, folded[part.ID] = next.Findings[f.ID]
		}
		if f.Rule == diff.Unobserved || len(f.Path) == 0 && f.Severity == finding.Breaking && !f.Rate.Intermittent() {
			blindSpots[f.Probe] = append(blindSpots[f.Probe], f)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(known.Findings)) {
		entry := known.Findings[id]
		if _, stands := next.Findings[id]; stands || folded[id] {
			continue
		}
		switch {
		case !checked[entry.Probe] || slices.ContainsFunc(blindSpots[entry.Probe], entry.hiddenBy):
			next.Findings[id] = entry
		case entry.Patience > 0:
			entry.Patience--
			next.Findings[id] = entry
		default:
			n.cleared = append(n.cleared, entry)
		}
	}
}

func (a alerted) hiddenBy(blindSpot *finding.Finding) bool {
	// An unobserved field, unlike an element, hides only what lies below it:
	// it is also how a null or an absence looks once it has been accepted.
	below := len(a.Path) > len(blindSpot.Path) || len(a.Path) == 0 || a.Path[len(a.Path)-1].Kind != schema.FieldStep
	return below && a.Path.HasPrefix(blindSpot.Path) && slices.ContainsFunc(a.Contracts, func(c schema.ID) bool { return slices.Contains(blindSpot.Contracts, c) })
}

func (n *news) reviewFailures(known, next memory, r *report.Report, threshold int) {
	errorOf := map[string]report.Error{}
	for _, err := range slices.Backward(r.Errors) {
		errorOf[err.Probe] = err
	}
	maps.Copy(next.Failures, known.Failures)
	for _, probe := range r.Probes {
		streak := known.Failures[probe.Name]
		err, failed := errorOf[probe.Name]
		if !failed {
			delete(next.Failures, probe.Name)
			if streak.Alerted {
				n.recovered = append(n.recovered, probe.Name)
			}
			continue
		}
		if streak.Runs++; !streak.Alerted && streak.Runs >= threshold {
			streak.Alerted = true
			n.failing = append(n.failing, failingProbe{err, streak.Runs})
		}
		next.Failures[probe.Name] = streak
	}
}

// untold returns the memory to keep when the news could not be delivered:
// the old one, but with the failures counted on.
func untold(known, next memory) memory {
	kept := newMemory()
	maps.Copy(kept.Findings, known.Findings)
	maps.Copy(kept.Failures, known.Failures)
	for probe, streak := range next.Failures {
		kept.Failures[probe] = failure{Runs: streak.Runs, Alerted: known.Failures[probe].Alerted}
	}
	return kept
}
