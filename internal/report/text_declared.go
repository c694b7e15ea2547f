package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/phrase"
)

// declaredChanges writes the changes of declared schemas. A major release has
// hundreds, so each probe gets a summary, and then one group for each resource.
func (t textWriter) declaredChanges(r *Report) {
	byProbe := map[string][]*finding.Finding{}
	for _, f := range r.Findings {
		if f.Kind.Declared() {
			byProbe[f.Probe] = append(byProbe[f.Probe], f)
		}
	}
	for _, probe := range r.Probes {
		findings := byProbe[probe.Name]
		hasNews := len(findings) > 0 || probe.Upgrade != ""
		if probe.Kind.Declared() && hasNews {
			t.declaredProbe(probe, findings)
		}
	}
}

func (t textWriter) declaredProbe(probe Probe, findings []*finding.Finding) {
	shown := slices.DeleteFunc(slices.Clone(findings), func(f *finding.Finding) bool { return !t.shows(f) })
	groups := groupByContract(shown)
	title := probe.Kind.Noun()
	if probe.Snapshot != "" {
		title = "Probe " + probe.Name
	}
	if probe.Upgrade != "" {
		title += ", " + probe.Upgrade
	}
	t.printf(bold, "%s: %s", title, Summary(&Report{Findings: findings}))
	t.countsByRule(findings)
	t.hits(findings)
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
	const indent = "            " // past the severity
	t.lead("  ", indent, f, LeadOf(f), plain)
	most := t.mostNamed(f)
	if len(f.Contracts) > 1 {
		t.printf(faint, "%salso in %s", indent, phrase.Few(names(f.Contracts[1:]), most))
	}
	for _, line := range brokenLines(f) {
		t.printf(plain, "%s%s", indent, line)
	}
	unnamed := slices.DeleteFunc(slices.Clone(f.Addresses), func(address string) bool {
		return slices.ContainsFunc(f.BrokenLines(), func(at finding.Location) bool { return at.Address == address })
	})
	if len(unnamed) > 0 && !f.Proven {
		t.printf(plain, "%shits %s", indent, phrase.Few(unnamed, most))
	}
	t.sites(indent, f)
	if verdict := cmp.Or(ImpactLine(f), f.Because); verdict != "" {
		t.printf(plain, "%s%s", indent, verdict)
	}
	t.asides(indent, runLines(f))
}

// countsByRule counts the findings of each rule, with its advice said once.
func (t textWriter) countsByRule(findings []*finding.Finding) {
	counts := map[finding.RuleID]int{}
	engines := map[finding.RuleID]finding.Engine{}
	lowered := 0
	why := "that the provider does not depend on"
	for _, f := range findings {
		rule := rules.LookUp(f.Rule)
		harmfulByRule := rule != nil && rule.Severity > finding.Info
		if harmfulByRule && f.Severity == finding.Info {
			lowered++
			if f.Kind == schema.TerraformProvider {
				why = "that hit nothing in your configuration"
			}
		} else {
			counts[f.Rule]++
		}
		if len(f.Addresses) > 0 || counts[f.Rule] == 1 {
			engines[f.Rule] = f.Engine()
		}
	}
	row := func(count int, severity finding.Severity, text string) {
		if count > 0 {
			t.line(t.paint(severityStyles[severity], fmt.Sprintf("%6d", count)), "  ", strings.TrimRight(text, " "))
		}
	}
	for _, rule := range rules.All() {
		row(counts[rule.ID], rule.Severity, fmt.Sprintf("%-23s  %s", rule.ID, engines[rule.ID].Say(rule.Advice)))
	}
	row(lowered, finding.Info, why)
}

// hits counts the user's own resources and lines that the findings break.
func (t textWriter) hits(findings []*finding.Finding) {
	addresses := map[string]bool{}
	lines := map[finding.Location]bool{}
	for _, f := range findings {
		for _, address := range f.Addresses {
			addresses[address] = true
		}
		for _, at := range f.BrokenLines() {
			lines[finding.Location{File: at.File, Line: at.Line}] = true
		}
	}
	resources := phrase.Plural(len(addresses), "resource")
	switch {
	case len(lines) > 0:
		t.printf(bold, "This hits %s, and %s of your configuration; those findings come first.",
			resources, phrase.Plural(len(lines), "line"))
	case len(addresses) > 0:
		where := finding.EngineOf(slices.Collect(maps.Keys(addresses))).Say("your state")
		t.printf(bold, "This hits %s in %s; those findings come first.", resources, where)
	}
}
