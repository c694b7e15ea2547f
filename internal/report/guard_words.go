package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/phrase"
)

// entryWords are what text, Markdown and HTML say of an entry.
type entryWords struct {
	// First gives its severity, rule and likelihood.
	First  *finding.Finding
	Title  string
	Guards []guardWords
	// Changes are the answers that lead to it, the likeliest first.
	Changes []string
	// Asides say what showed it.
	Asides []string
}

// guardWords say where one check is missing.
type guardWords struct {
	Site finding.Site
	Line string
	// Below has the check, and the other lines that need it.
	Below []string
}

// words has every change if all is set, and otherwise the first few that are likely.
func (e entry) words(all bool) entryWords {
	first := e.findings[0]
	w := entryWords{First: first, Title: e.title(), Changes: e.changes(all)}
	for _, sites := range partition(e.sites, func(site finding.Site) string { return site.Guard }) {
		w.Guards = append(w.Guards, e.guardWords(sites))
	}
	if verdict := ImpactLine(first); verdict != "" {
		w.Asides = append(w.Asides, verdict)
	}
	for _, f := range e.findings {
		w.Asides = append(w.Asides, runLines(f)...)
	}
	w.Asides = collect.Distinct(w.Asides)
	return w
}

// together returns the verdict of all the entry's trials, and their types.
func (e entry) together() (verdict finding.Verdict, resources string) {
	verdict.Impact = e.findings[0].Impact
	verdict.Sites = e.sites
	var types []string
	for _, f := range e.findings {
		verdict.Operations = collect.SortedUnion(verdict.Operations, f.Operations)
		verdict.Orphans = verdict.Orphans || f.Orphans
		types = append(types, f.Resource)
	}
	return verdict, phrase.Few(collect.Distinct(types), mostTypes)
}

func (e entry) title() string {
	first := e.findings[0]
	verdict, resources := e.together()
	switch {
	case !isFromTrial(first):
		return first.Headline
	case first.Rule == rules.OrderMatters:
		return orderOutcome(first) + " if the API changed its order"
	case first.Impact.Harms():
		return harm(verdict, first.Engine(), resources, conditional)
	}
	return TrialOutcome(resources, verdict)
}

func orderOutcome(f *finding.Finding) string {
	switch {
	case f.Impact == finding.Replace:
		return f.Engine().Say("a plan would replace ") + f.Resource
	case f.Impact == finding.Diff:
		return f.Resource + " would show a permanent diff"
	case f.PlanIsEmpty:
		return f.Resource + f.Engine().Say(" would get other state, and an empty plan,")
	}
	return f.Resource + " would get other values"
}

// guardWords takes lines that need the same check.
func (e entry) guardWords(sites []finding.Site) guardWords {
	first := e.findings[0]
	site := sites[0]
	w := guardWords{Site: site, Line: SiteLine(first, site)}
	if isFromTrial(first) {
		verdict, resources := e.together()
		if operations := operationsIn(verdict.Operations); operations != "" {
			resources = "the " + operations + " of " + resources
		}
		w.Line = resources + " " + failsAt(site)
	}
	if remedy := Remedy(first, site); remedy != "" {
		w.Below = append(w.Below, remedy)
	}
	if len(sites) > 1 {
		w.Below = append(w.Below, "also at "+lineNumbers(sites[1:]))
	}
	for _, inner := range first.Sites {
		if inner.InSDK {
			w.Below = append(w.Below, SiteLine(first, inner))
		}
	}
	return w
}

// lineNumbers spells sites as "a.go:3, 7; b.go:12".
func lineNumbers(sites []finding.Site) string {
	var files []string
	for _, ofFile := range partition(sites, func(site finding.Site) string { return site.File }) {
		var numbers []string
		for _, site := range ofFile {
			numbers = append(numbers, fmt.Sprint(site.Line))
		}
		files = append(files, ofFile[0].File+":"+strings.Join(numbers, ", "))
	}
	return strings.Join(files, "; ")
}

func (e entry) changes(all bool) (lines []string) {
	const few = 3
	likely := 0
	for _, findings := range partition(e.findings, fieldOf) {
		if line := e.changeLine(findings); line != "" {
			lines = append(lines, line)
			if !isFromTrial(findings[0]) || isLikely(findings[0]) {
				likely++
			}
		}
	}
	if all {
		return lines
	}
	return phrase.FewLines(lines, min(likely, few), "such change")
}

// field is what the findings on one line of an entry share.
type field struct {
	contract                 schema.ID
	path, evidence, releases string
	// whole is the name of a change that is of no one value.
	whole    string
	isLikely bool
}

func fieldOf(f *finding.Finding) field {
	of := field{contract: f.Contracts[0], path: f.Path.String(), evidence: evidenceOf(f), releases: releaseLine(f)}
	of.isLikely = isLikely(f)
	if kindOf(f.Change).Edit == nil {
		of.whole = cmp.Or(f.Change, f.ID)
	}
	return of
}

// changeLine joins the changes of one field, as in "$.image null or absent, in GET /vms/{id} 200".
func (e entry) changeLine(findings []*finding.Finding) string {
	f := findings[0]
	switch {
	case isFromTrial(f):
	case f != e.findings[0]:
		return "also " + f.Headline
	case namesItsSubject(f):
		return ""
	default:
		return "in " + Extent(f)
	}
	var changes, attributes []string
	for _, f := range findings {
		changes = append(changes, f.Change)
		attributes = collect.SortedUnion(attributes, f.Attributes)
	}
	line := fmt.Sprintf("%s %s, in %s", f.Path, strings.Join(collect.Distinct(changes), " or "), f.Contracts[0])
	if kindOf(f.Change).Edit == nil {
		line = TrialChange(f)
	}
	parts := []string{line, evidenceOf(f), strings.Join(attributes, ", "), f.Doubt, releaseLine(f)}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}

// evidenceOf says what makes a change likely, if anything does.
func evidenceOf(f *finding.Finding) string {
	if f.Likelihood == finding.Nullable {
		return "nullable in the SDK"
	}
	return f.Because
}

// releaseLine says which binaries crash, where several were tried.
func releaseLine(f *finding.Finding) string {
	var crashing, sound []string
	for _, release := range f.Releases {
		if release.Crashes {
			crashing = append(crashing, release.Release)
		} else {
			sound = append(sound, release.Release)
		}
	}
	switch {
	case len(crashing) == 0:
		return ""
	case len(sound) == 0:
		return "crashes " + strings.Join(crashing, ", ")
	}
	return "crashes " + strings.Join(crashing, ", ") + ", but not " + strings.Join(sound, ", ")
}

// folded counts the unlikely entries by their harm, and is empty if there are none.
func (l entryList) folded() string {
	if len(l.unlikely) == 0 {
		return ""
	}
	counts := map[finding.Impact]int{}
	for _, e := range l.unlikely {
		counts[e.findings[0].Impact]++
	}
	var parts []string
	for _, impact := range finding.Impacts {
		if counts[impact] > 0 {
			parts = append(parts, fmt.Sprint(counts[impact], " ", impact))
		}
	}
	return fmt.Sprintf("%d to mend first, and %d more for less likely changes (%s)",
		len(l.likely), len(l.unlikely), strings.Join(parts, ", "))
}
