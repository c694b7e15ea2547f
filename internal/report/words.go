package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/phrase"
)

// Printable makes outside text inert on a terminal and in a workflow's log,
// where the runner obeys a leading :: and ##[ anywhere.
func Printable(text string) string {
	var safe strings.Builder
	for _, r := range strings.ToValidUTF8(text, "\uFFFD") {
		if unicode.IsGraphic(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	text = strings.ReplaceAll(safe.String(), "##[", `##\[`)
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		return strings.Replace(text, "::", `\::`, 1)
	}
	return text
}

// Scope says where a finding shows: its first contract, and how many more.
func Scope(f *finding.Finding) string {
	first := f.Contracts[0]
	noun := "more contract"
	if first.IsEndpoint() {
		noun = "more endpoint"
	}
	if len(f.Contracts) == 1 {
		return first.String()
	}
	return first.String() + " and " + phrase.Plural(len(f.Contracts)-1, noun)
}

// Extent is Scope with the rate or the two releases, where there are any.
func Extent(f *finding.Finding) string {
	switch {
	case f.Rate.Total > 0 && f.Upgrade != "":
		return Scope(f) + ", " + f.Rate.String() + ", from " + f.Upgrade
	case f.Rate.Total > 0:
		return Scope(f) + ", " + f.Rate.String()
	case f.Upgrade != "":
		return Scope(f) + ", from " + f.Upgrade
	}
	return Scope(f)
}

// Support says, a line each, where else a finding shows, why it is no change, and where to look at each side.
func Support(f *finding.Finding) []string {
	const mostPaths = 4
	var lines, paths []string
	for _, part := range f.Also {
		if part.Path.Key() == slices.Concat(f.Path, f.Inside).Key() {
			paths = append(paths, part.Path.String())
		}
	}
	if len(paths) > 0 {
		lines = append(lines, "also at "+phrase.Few(paths, mostPaths))
	}
	switch f.Classification {
	case finding.NewlySeen:
		lines = append(lines, "newly seen: "+f.Because)
	case finding.Explained:
		lines = append(lines, "explained: "+f.Because)
	case finding.Changed:
	}
	if f.Evidence != nil && f.Classification != 0 {
		lines = slices.Concat(lines, witnessLine("before: ", f.Evidence.Before), witnessLine("after:  ", f.Evidence.After))
	}
	return lines
}

func witnessLine(side string, w *finding.Example) []string {
	if w == nil {
		return nil
	}
	place := w.File
	switch {
	case w.Interaction > 0 && w.Request == "":
		place += fmt.Sprint(" sample ", w.Interaction)
	case w.Interaction > 0:
		place += fmt.Sprint(" interaction ", w.Interaction)
	}
	var counts []string
	if w.Tests > 0 {
		counts = append(counts, phrase.Plural(w.Tests, "test"))
	}
	if w.Objects > 0 {
		counts = append(counts, phrase.Plural(w.Objects, "object"))
	}
	line := side + strings.Trim(place+", "+w.Request, ", ")
	if len(counts) > 0 {
		line += " (" + strings.Join(counts, ", ") + ")"
	}
	return []string{line}
}

// brokenLines says, a line each, what a finding breaks in a configuration.
func brokenLines(f *finding.Finding) (lines []string) {
	for _, at := range f.BrokenLines() {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", at.File, at.Line, at.Note))
	}
	return lines
}

// SiteLine says what happens where.
func SiteLine(f *finding.Finding, site finding.Site) string {
	verb := "panics at"
	switch {
	case f.Impact == finding.DecodeError:
		verb = "fails to decode at"
	case site.InSDK:
		return fmt.Sprintf("inside its SDK at %s:%d, in %s", site.File, site.Line, site.Function)
	case site.Predicted:
		verb = "by its source, also panics at"
	}
	line := fmt.Sprintf("%s %s:%d, in %s", verb, site.File, site.Line, site.Function)
	if len(site.Readers) > 0 {
		line += " (" + phrase.Few(site.Readers.Names(), 2) + ")"
	}
	return line
}

// Remedy says what to do at a site.
func Remedy(f *finding.Finding, site finding.Site) string {
	if site.Guard == "" {
		return ""
	}
	if f.Impact == finding.DecodeError {
		return "fix: " + site.Guard
	}
	return "guard: " + site.Guard
}

// ImpactLine says what a run has proven, or else explains the impacts that have no site.
func ImpactLine(f *finding.Finding) string {
	const mostNamed = 5
	if !f.Proven {
		return map[finding.Impact]string{
			finding.ZeroValue: "zero-value: the code reads it without a panic, but state may get an empty or changed value",
			finding.Unread:    "unread: the code never uses it",
			finding.Unknown:   "impact unknown, so it may crash: " + f.Doubt,
		}[f.Impact]
	}
	outcome := map[finding.Impact]string{
		finding.Panic:       "it panics",
		finding.Vanishes:    "it is dropped from state, so the next apply makes a second one",
		finding.Hang:        "the read does not end",
		finding.DecodeError: "the answer does not decode",
		finding.ReadError:   "the read fails",
		finding.ZeroValue:   "the read succeeds, but state may get another value",
		finding.Unread:      "state stays the same",
	}[f.Impact]
	switch {
	case len(f.Attributes) > 0:
		outcome = "state gets another " + phrase.Few(f.Attributes, mostNamed)
	case f.Said != "" && f.Impact == finding.Panic:
		outcome = f.Said
	case f.Said != "":
		outcome += " (" + f.Said + ")"
	}
	return "proven by reading " + phrase.Few(f.Addresses, mostNamed) + ": " + outcome
}

// Advice says what to do about a finding; it is empty for a harmless one.
func Advice(f *finding.Finding, options Options) string {
	switch {
	case f.Advice == "" || f.Severity == finding.Info:
		return ""
	case ShortID(f, options) == "":
		return f.Advice + "."
	}
	return fmt.Sprintf("%s, then accept with `%s`.", f.Advice, options.Commands.accept(f))
}

// ShortID is what a finding is accepted by. It is empty where there is no snapshot that could take it.
func ShortID(f *finding.Finding, options Options) string {
	if rule := rules.LookUp(f.Rule); options.Commands == nil || rule == nil || !rule.Acceptable {
		return ""
	}
	return f.ShortID()
}

// Summary counts the findings, and never calls a run with errors clean.
func Summary(r *Report) string {
	gaps := 0
	newlySeen := 0
	rest := "harmless change"
	for _, f := range r.Findings {
		if f.Rule == rules.Trusted {
			rest = "other trusted field"
		}
		if f.Resource != "" {
			rest = "other outcome"
		}
		if f.Rule == rules.Unobserved || f.Rule == rules.NotInspected {
			gaps++
		}
		if f.Classification == finding.NewlySeen && f.Severity == finding.Info {
			newlySeen++
		}
	}
	summary := fmt.Sprintf("%d breaking, %s, %s", r.Count(finding.Breaking), phrase.Plural(r.Count(finding.Warning), "warning"), phrase.Plural(r.Count(finding.Info)-gaps-newlySeen, rest))
	if newlySeen > 0 {
		summary += fmt.Sprintf(", %d newly seen", newlySeen)
	}
	if gaps > 0 {
		summary += fmt.Sprintf(", %d unobserved or not inspected", gaps)
	}
	if len(r.Ignored) > 0 {
		summary += fmt.Sprintf(", %d ignored", len(r.Ignored))
	}
	if len(r.Errors) > 0 {
		return fmt.Sprintf("Incomplete, with %s. In what was checked: %s", phrase.Plural(len(r.Errors), "error"), summary)
	}
	return summary
}

func names(ids []schema.ID) []string {
	printed := make([]string, len(ids))
	for i, id := range ids {
		printed[i] = id.String()
	}
	return printed
}
