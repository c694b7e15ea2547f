package report

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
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
	unsafeInSpan = regexp.MustCompile("[`<>&|]|::")
	punctuation  = regexp.MustCompile(`[^\pL\pN ,./'"=?;%+-]`)
)

// span sets outside text as code, where GitHub neither formats, links nor mentions.
func span(text string) string {
	text = Printable(text)
	if len(text) > longestSpan {
		text = strings.ToValidUTF8(text[:longestSpan], "") + "…"
	}
	if !unsafeInSpan.MatchString(text) {
		return "`" + text + "`"
	}
	return "<code>" + punctuation.ReplaceAllStringFunc(text, func(mark string) string { return fmt.Sprintf("&#%d;", []rune(mark)[0]) }) + "</code>"
}

func writeMarkdown(w io.Writer, r *Report, options Options) error {
	var page strings.Builder
	fmt.Fprintf(&page, "## drift: %s\n", Summary(r))
	if compared := r.compared(); compared != "" {
		fmt.Fprintf(&page, "\n%s\n", compared)
	}
	for _, line := range r.typesRead() {
		fmt.Fprintf(&page, "\n%s\n", span(strings.ReplaceAll(line, "`", "")))
	}
	section := func(title string, items []string, budget int) {
		if len(items) > 0 {
			fmt.Fprintf(&page, "\n### %s\n\n", title)
		}
		for i, item := range items {
			if page.Len()+len(item) > budget {
				fmt.Fprintf(&page, "- …and %d more, which the JSON and HTML reports list\n", len(items)-i)
				break
			}
			page.WriteString(item)
		}
	}
	var errs, notes []string
	for _, err := range r.Errors {
		errs = append(errs, "- "+span(err.String())+"\n")
	}
	section("Could not be checked", errs, markdownBudget/4)
	items := map[finding.Severity][]string{}
	for _, f := range r.Findings {
		if f.Severity > finding.Info || options.All || f.Rule == rules.NotInspected {
			items[f.Severity] = append(items[f.Severity], markdownFinding(f, options))
		}
	}
	section("Breaking", items[finding.Breaking], markdownBudget*3/4)
	section("Warnings", items[finding.Warning], markdownBudget*9/10)
	section("For information", items[finding.Info], markdownBudget*9/10)
	for _, notice := range r.Notices {
		notes = append(notes, "- "+span(notice)+"\n")
	}
	section("Notes", notes, markdownBudget)
	_, err := io.WriteString(w, page.String())
	return err
}

func markdownFinding(f *finding.Finding, options Options) string {
	const mostListed = 10
	lines := []string{fmt.Sprintf("- %s (%s)", span(f.Headline), f.Rule), fmt.Sprintf("Probe %s: %s", span(f.Probe), span(Extent(f)))}
	if id := ShortID(f, options); id != "" {
		lines[0] += " " + span(id)
	}
	for _, line := range Support(f) {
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
	lines = slices.Concat(lines, phrase.FewLines(sites, mostListed, "line"), phrase.FewLines(broken, mostListed, "line"))
	if len(f.Addresses) > 0 && !f.Proven {
		lines = append(lines, "Hits "+span(phrase.Few(f.Addresses, mostListed)))
	}
	if verdict := ImpactLine(f); verdict != "" {
		lines = append(lines, span(verdict))
	}
	if advice := Advice(f, options); advice != "" && !f.Kind.Declared() {
		lines = append(lines, Printable(advice))
	}
	return strings.Join(lines, "\n  - ") + "\n"
}
