package alert

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/support/phrase"
)

// item is a fresh finding. live is nil if this run did not see it.
type item struct {
	summary
	live *finding.Finding
}

// items lists the fresh findings, the worst first. Those that r lacks come next, since no report will show them again.
func (o outbox) items(r *report.Report) []item {
	var earlier, live []item
	unseen := maps.Clone(o.Fresh)
	for _, f := range r.Findings {
		if b, fresh := unseen[f.ID]; fresh && f.Severity >= b.Severity {
			live = append(live, item{summary: summaryOf(f, b.Reached), live: f})
			delete(unseen, f.ID)
		}
	}
	for _, b := range slices.SortedFunc(maps.Values(unseen), summary.compare) {
		earlier = append(earlier, item{summary: b})
	}
	slices.SortStableFunc(live, func(a, b item) int { return a.byHarm(b.summary) })
	if len(live) > 0 && len(earlier) > 0 && live[0].byHarm(earlier[0].summary) < 0 {
		return slices.Concat(live[:1], earlier, live[1:])
	}
	return slices.Concat(earlier, live)
}

// describe has the consequence, the cause, where it shows, and then the details.
func describe(i item, options report.Options) string {
	lead := i.lead()
	lines := []string{fmt.Sprintf("*%s*  %s", strings.ToUpper(i.Severity.String()), code(lead.Title))}
	if lead.Cause != "" {
		lines = append(lines, code(lead.Cause))
	}
	lines = append(lines, i.origin())
	if i.live == nil {
		for _, site := range i.Sites {
			lines = append(lines, "• "+code(site))
		}
		if i.Derived {
			lines = append(lines, report.DerivedNote)
		}
		lines = append(lines, "Seen by an earlier run, whose alert was not confirmed.")
		return strings.Join(lines, "\n")
	}
	if id := report.ShortID(i.live, options); id != "" {
		lines[0] += "  " + code(id)
	}
	lines = append(lines, details(i.live, options)...)
	return strings.Join(fit(lines, len(lines), sectionBudget, func(line string) string { return line }), "\n")
}

// origin says what found it, and where.
func (s summary) origin() string {
	line := "Probe " + code(s.Probe)
	if len(s.Providers) > 0 {
		line += ", provider " + code(strings.Join(s.Providers, ", "))
	}
	line += ", rule " + code(string(s.Rule)) + ": "
	if len(s.Reached) > 0 {
		return line + "now also in " + code(report.Scope(&finding.Finding{Contracts: s.Reached}))
	}
	return line + code(s.Extent)
}

// details says where a finding crashes, what it hits and what to do.
func details(f *finding.Finding, options report.Options) (lines []string) {
	for _, site := range f.Sites[:min(len(f.Sites), mostSites)] {
		lines = append(lines, "• "+code(report.SiteLine(f, site)))
		if site.File == finding.DynamicProvider && site.Code != "" {
			lines = append(lines, "    "+code(site.Code))
		}
		if remedy := report.Remedy(f, site); remedy != "" {
			lines = append(lines, "    "+code(remedy))
		}
	}
	if more := len(f.Sites) - mostSites; more > 0 {
		lines = append(lines, phrase.More(more, "line"))
	}
	if verdict := report.ImpactLine(f); verdict != "" {
		lines = append(lines, code(verdict))
	}
	if hit := report.Hit(f); len(hit) > 0 {
		lines = append(lines, "Hits "+code(phrase.Few(hit, mostListed)))
	}
	if f.Derived {
		lines = append(lines, report.DerivedNote)
	}
	if advice := report.Advice(f, options); advice != "" {
		lines = append(lines, escape(advice, longestAdvice))
	}
	return lines
}
