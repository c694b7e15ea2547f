package report

import (
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/phrase"
)

// markdownBudget leaves room for the closing lines within the 65,536
// characters of an issue or pull request, GitHub's smallest limit.
const (
	markdownBudget = 60_000
	longestSpan    = 400
)

var (
	// unsafeInSpan could end a code span or a table cell, or pass for a tag or a command.
	unsafeInSpan = lazy.Regexp("[`<>&|]|::")
	punctuation  = lazy.Regexp(`[^\pL\pN ,./'"=?;%+-]`)
)

// span sets outside text as code, where GitHub neither formats, links nor mentions.
func span(text string) string {
	text = Printable(text)
	if len(text) > longestSpan {
		text = truncate(text, longestSpan) + "…"
	}
	if !unsafeInSpan().MatchString(text) {
		return "`" + text + "`"
	}
	entity := func(mark string) string { return fmt.Sprintf("&#%d;", []rune(mark)[0]) }
	return "<code>" + punctuation().ReplaceAllStringFunc(text, entity) + "</code>"
}

func writeMarkdown(w io.Writer, r *Report, options Options) error {
	var doc markdown
	fmt.Fprintf(&doc, "## drift: %s\n", Summary(r))
	if compared := r.compared(); compared != "" {
		fmt.Fprintf(&doc, "\n%s\n", compared)
	}
	for _, line := range r.typesRead() {
		fmt.Fprintf(&doc, "\n%s\n", span(strings.ReplaceAll(line, "`", "")))
	}
	var errs, notes []string
	for _, err := range r.Errors {
		errs = append(errs, "- "+span(err.String())+"\n")
	}
	for _, notice := range r.Notices {
		notes = append(notes, "- "+span(notice)+"\n")
	}
	items := map[finding.Severity][]string{}
	for _, f := range r.Findings {
		isListed := options.shows(f) || f.Rule == rules.NotInspected
		if isListed && !isRanked(f) {
			items[f.Severity] = append(items[f.Severity], markdownFinding(f, options))
		}
	}
	entries := entriesOf(r)
	for _, e := range entries.shown(options) {
		severity := e.findings[0].Severity
		items[severity] = append(items[severity], markdownEntry(e.words(options.All)))
	}
	if folded := entries.folded(); folded != "" && !options.All {
		fmt.Fprintf(&doc, "\n%s, which `--all` lists.\n", folded)
	}
	// Each section must end early enough to leave room for those after it.
	doc.section("Could not be checked", errs, markdownBudget/4)
	doc.section("Breaking", items[finding.Breaking], markdownBudget*3/4)
	doc.section("Warnings", items[finding.Warning], markdownBudget*9/10)
	doc.section("For information", items[finding.Info], markdownBudget*9/10)
	doc.section("Notes", notes, markdownBudget)
	for _, baselines := range r.baselineTables() {
		doc.table(baselines)
	}
	_, err := io.WriteString(w, doc.String())
	return err
}

type markdown struct{ strings.Builder }

// section adds items until the whole document would be longer than end, and counts the rest.
func (doc *markdown) section(title string, items []string, end int) {
	if len(items) > 0 {
		fmt.Fprintf(doc, "\n### %s\n\n", title)
	}
	for i, item := range items {
		if doc.Len()+len(item) > end {
			fmt.Fprintf(doc, "- …and %d more, which the JSON and HTML reports list\n", len(items)-i)
			return
		}
		doc.WriteString(item)
	}
}

// table adds one that is folded away, with as many rows as there is room for.
func (doc *markdown) table(t table) {
	if doc.Len() > markdownBudget {
		return
	}
	fmt.Fprintf(doc, "\n<details><summary>%s</summary>\n\n", html.EscapeString(Printable(t.Title)))
	fmt.Fprintf(doc, "| %s |\n|%s\n", strings.Join(t.Headings, " | "), strings.Repeat("---|", len(t.Headings)))
	for i, cells := range t.Rows {
		row := "|"
		for _, cell := range cells {
			if cell != "" {
				row += " " + span(cell)
			}
			row += " |"
		}
		if doc.Len()+len(row) > markdownBudget {
			fmt.Fprintf(doc, "\n…and %d more, which the JSON and HTML reports list\n", len(t.Rows)-i)
			break
		}
		doc.WriteString(row + "\n")
	}
	doc.WriteString("\n</details>\n")
}

func markdownEntry(w entryWords) string {
	const mostListed = 10
	tags := strings.TrimSuffix(fmt.Sprintf("%s, %s", w.First.Rule, w.First.Likelihood), ", ")
	var guards []string
	for _, guard := range w.Guards {
		line := span(guard.Line)
		if guard.Site.Code != "" {
			line += ": " + span(guard.Site.Code)
		}
		for _, below := range guard.Below {
			line += ", " + span(below)
		}
		guards = append(guards, line)
	}
	lines := []string{fmt.Sprintf("- %s (%s)", span(w.Title), tags)}
	lines = append(lines, phrase.FewLines(guards, mostListed, "guard")...)
	for _, line := range slices.Concat(phrase.FewLines(w.Changes, mostListed, "such change"), w.Asides) {
		lines = append(lines, span(line))
	}
	return strings.Join(lines, "\n  - ") + "\n"
}

func markdownFinding(f *finding.Finding, options Options) string {
	const mostListed = 10
	lead := LeadOf(f)
	lines := []string{fmt.Sprintf("- %s (%s)", span(lead.Title), f.Rule)}
	if lead.Cause != "" {
		lines = append(lines, span(lead.Cause))
	}
	lines = append(lines, fmt.Sprintf("Probe %s: %s", span(f.Probe), span(Extent(f))))
	if id := ShortID(f, options); id != "" {
		lines[0] += " " + span(id)
	}
	for _, line := range evidenceLines(f) {
		lines = append(lines, span(line))
	}
	var sites, broken []string
	for _, site := range f.Sites {
		line := span(SiteLine(f, site))
		if site.Code != "" {
			line += ": " + span(site.Code)
		}
		if site.Guard != "" {
			line += ", " + span(Remedy(f, site))
		}
		sites = append(sites, line)
	}
	for _, line := range brokenLines(f) {
		broken = append(broken, span(line))
	}
	lines = append(lines, phrase.FewLines(sites, mostListed, "line")...)
	lines = append(lines, phrase.FewLines(broken, mostListed, "line")...)
	if hit := Hit(f); len(hit) > 0 {
		lines = append(lines, "Hits "+span(phrase.Few(hit, mostListed)))
	}
	if verdict := ImpactLine(f); verdict != "" {
		lines = append(lines, span(verdict))
	}
	for _, line := range runLines(f) {
		lines = append(lines, span(line))
	}
	if advice := Advice(f, options); advice != "" && !f.Kind.Declared() {
		lines = append(lines, Printable(advice))
	}
	return strings.Join(lines, "\n  - ") + "\n"
}
