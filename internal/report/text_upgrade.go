package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/support/phrase"
)

// group is the findings of one resource.
type group struct {
	name     string
	findings []*finding.Finding
}

// upgrades writes the changes of declared schemas. A major release has
// hundreds, so each probe gets a summary, and then one group for each resource.
func (t textWriter) upgrades(r *Report) {
	byProbe := map[string][]*finding.Finding{}
	for _, f := range r.Findings {
		if f.Kind.Declared() {
			byProbe[f.Probe] = append(byProbe[f.Probe], f)
		}
	}
	for _, probe := range r.Probes {
		if findings := byProbe[probe.Name]; probe.Kind.Declared() && (len(findings) > 0 || probe.Upgrade != "") {
			t.upgrade(probe, findings)
		}
	}
}

func (t textWriter) upgrade(probe Probe, findings []*finding.Finding) {
	groups := groupByResource(findings, t.All)
	_, title, _ := strings.Cut(probe.Kind.Phrase(), " ") // without its article
	if probe.Snapshot != "" {
		title = "Probe " + probe.Name
	}
	if probe.Upgrade != "" {
		title += ", " + probe.Upgrade
	}
	t.printf(bold, "%s: %s", title, Summary(&Report{Findings: findings}))
	t.tally(findings)
	t.line()
	for _, g := range groups {
		t.printf(bold, "%s", g.name)
		for _, f := range g.findings {
			t.declaredFinding(f)
		}
		t.line()
	}
	if t.Commands != nil && len(groups) > 0 {
		t.printf(plain, "Accept one by its id, as with `%s`, or all with `%s`.",
			t.Commands.accept(groups[0].findings[0]), t.Commands.record(probe.Name))
	}
}

func (t textWriter) declaredFinding(f *finding.Finding) {
	t.headline("  ", f, plain)
	most := 5
	if t.All {
		most = len(f.Addresses) + len(f.Contracts)
	}
	if len(f.Contracts) > 1 {
		t.printf(faint, "            also in %s", phrase.Few(names(f.Contracts[1:]), most))
	}
	for _, line := range brokenLines(f) {
		t.printf(plain, "            %s", line)
	}
	unnamed := slices.DeleteFunc(slices.Clone(f.Addresses), func(address string) bool {
		return slices.ContainsFunc(f.BrokenLines(), func(at finding.Location) bool { return at.Address == address })
	})
	if len(unnamed) > 0 && !f.Proven {
		t.printf(plain, "            hits %s", phrase.Few(unnamed, most))
	}
	for _, site := range f.Sites {
		t.printf(plain, "            %s", SiteLine(f, site))
		if site.Code != "" {
			t.printf(faint, "                %s", site.Code)
		}
		if site.Guard != "" {
			t.printf(plain, "                %s", Remedy(f, site))
		}
	}
	if verdict := cmp.Or(ImpactLine(f), f.Because); verdict != "" {
		t.printf(plain, "            %s", verdict)
	}
}

// tally counts the findings of each rule, with its advice said once.
func (t textWriter) tally(findings []*finding.Finding) {
	counts := map[finding.RuleID]int{}
	hit := map[string]bool{}
	lowered := 0
	lines := map[finding.Location]bool{}
	for _, f := range findings {
		if rule := rules.LookUp(f.Rule); f.Severity == finding.Info && rule != nil && rule.Severity > finding.Info {
			lowered++
		} else {
			counts[f.Rule]++
		}
		for _, at := range f.BrokenLines() {
			lines[finding.Location{File: at.File, Line: at.Line}] = true
		}
		for _, address := range f.Addresses {
			hit[address] = true
		}
	}
	for _, rule := range rules.All() {
		if counts[rule.ID] > 0 {
			t.line(t.paint(severityStyles[rule.Severity], fmt.Sprintf("%6d", counts[rule.ID])), strings.TrimRight(fmt.Sprintf("  %-23s  %s", rule.ID, rule.Advice), " "))
		}
	}
	if lowered > 0 {
		t.line(t.paint(severityStyles[finding.Info], fmt.Sprintf("%6d", lowered)), "  that the provider does not depend on")
	}
	if len(lines) > 0 {
		t.printf(bold, "This hits %s, and %s of your configuration; those findings come first.", phrase.Plural(len(hit), "resource"), phrase.Plural(len(lines), "line"))
	} else if len(hit) > 0 {
		t.printf(bold, "This hits %s in your state; those findings come first.", phrase.Plural(len(hit), "resource"))
	}
}

// groupByResource keeps the order of sorted findings between groups: those
// that hit stored resources first, then the most severe.
func groupByResource(findings []*finding.Finding, all bool) []*group {
	groups := map[string]*group{}
	for _, f := range findings {
		if name := f.Contracts[0].String(); f.Severity > finding.Info || all {
			groups[name] = cmp.Or(groups[name], &group{name: name})
			groups[name].findings = append(groups[name].findings, f)
		}
	}
	return slices.SortedFunc(maps.Values(groups), func(a, b *group) int {
		return cmp.Or(finding.ByUrgency(a.findings[0], b.findings[0]), strings.Compare(a.name, b.name))
	})
}
