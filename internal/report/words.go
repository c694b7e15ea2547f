package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/phrase"
)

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

// Extent is Scope with the rate and the two releases, where there are any.
func Extent(f *finding.Finding) string {
	extent := Scope(f)
	if f.Rate.Total > 0 {
		extent += ", " + f.Rate.String()
	}
	if f.Upgrade != "" {
		extent += ", from " + f.Upgrade
	}
	return extent
}

// evidenceLines says where else a finding shows, why it is no change, and where to look at each side.
func evidenceLines(f *finding.Finding) []string {
	const mostPaths = 4
	var lines, paths []string
	for _, part := range f.Also {
		isOtherPath := len(part.Path) > 0 && f.Kind != schema.TerraformProvider // whose parts are other types
		if isOtherPath && part.Path.Key() == slices.Concat(f.Path, f.Inside).Key() {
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
		if f.Because != "" && f.Severity == finding.Warning {
			lines = append(lines, "only a warning: "+f.Because)
		}
	}
	if f.Evidence != nil && f.Classification != 0 {
		lines = append(lines, exampleLine("before: ", f.Evidence.Before)...)
		lines = append(lines, exampleLine("after:  ", f.Evidence.After)...)
	}
	return lines
}

// exampleLine gives no line for a side that has no example.
func exampleLine(side string, example *finding.Example) []string {
	if example == nil {
		return nil
	}
	place := example.File
	switch {
	case example.Interaction > 0 && example.Request == "":
		place += fmt.Sprint(" sample ", example.Interaction)
	case example.Interaction > 0:
		place += fmt.Sprint(" interaction ", example.Interaction)
	}
	var counts []string
	if example.Tests > 0 {
		counts = append(counts, phrase.Plural(example.Tests, "test"))
	}
	if example.Objects > 0 {
		counts = append(counts, phrase.Plural(example.Objects, "object"))
	}
	line := side + strings.Trim(place+", "+example.Request, ", ")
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
	line := failsAt(site)
	switch {
	case f.Impact == finding.DecodeError:
		line = "fails to decode " + placeOf(site)
	case site.InSDK:
		return "inside its SDK " + placeOf(site)
	case site.Predicted:
		line = "by its source, also " + line
	case operationsIn(site.Operations) != "":
		line = operationsIn(site.Operations) + " " + line
	}
	if len(site.Readers) > 0 {
		line += " (" + phrase.Few(site.Readers.Names(), 2) + ")"
	}
	switch {
	case site.Orphans && len(site.Operations) > 1:
		line += ", and a create orphans its object"
	case site.Orphans:
		line += ", and the object is orphaned"
	}
	return line
}

// failsAt says, in the word of the site's language, that the provider fails there.
func failsAt(site finding.Site) string {
	if site.Throws() {
		return "throws " + placeOf(site)
	}
	return "panics " + placeOf(site)
}

func placeOf(site finding.Site) string {
	place := fmt.Sprintf("at %s:%d", site.File, site.Line)
	if site.File == finding.DynamicProvider {
		place = "in the dynamic provider" // whose lines are those of serialised code, which nobody has to look at
	}
	if site.Function == "" {
		return place
	}
	return place + ", in " + site.Function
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
	words := wordsFor(f.Verdict, f.Engine())
	if !wasRun(f) {
		if f.Impact == finding.Unknown {
			return words.prediction + f.Doubt
		}
		if f.ReadAt != nil && words.withLine != "" {
			return fmt.Sprintf(words.withLine, placeOf(*f.ReadAt))
		}
		return words.prediction
	}
	outcome := words.proof
	switch {
	case len(f.Attributes) > 0 && words.withAttributes != "":
		outcome = fmt.Sprintf(words.withAttributes, phrase.Few(f.Attributes, mostNamed))
	case f.UnrunTypes > 0:
		outcome += ", but " + phrase.Plural(f.UnrunTypes, "other type") + " of the provider did not run"
	case f.Said != "" && (f.Impact == finding.Panic || isRehearsed(f)):
		outcome = f.Said
	case f.Said != "":
		outcome += " (" + f.Said + ")"
	}
	resources := phrase.Few(f.Addresses, mostNamed)
	switch {
	case isRehearsed(f) && resources == "":
		return "rehearsed: " + outcome
	case isRehearsed(f):
		return "rehearsed on " + resources + ": " + outcome
	case f.PutIn:
		resources += " with this change put in"
	}
	return "proven by " + doing(f.Operations) + " " + resources + ": " + outcome
}

func wasRun(f *finding.Finding) bool { return f.Proven || isRehearsed(f) }

// Hit returns the resources that a finding hits, unless its ImpactLine names them.
func Hit(f *finding.Finding) []string {
	if wasRun(f) {
		return nil
	}
	return f.Addresses
}

// DerivedNote goes with every finding whose plan had no real configuration.
const DerivedNote = "The plan had a configuration derived from the stored state, so yours may plan otherwise."

// runLines say what a finding was run with.
func runLines(f *finding.Finding) (lines []string) {
	if len(f.Providers) > 0 {
		lines = append(lines, "provider "+strings.Join(f.Providers, ", "))
	}
	if f.Derived {
		lines = append(lines, DerivedNote)
	}
	return lines
}

// Advice says what to do about a finding; it is empty for a harmless one.
func Advice(f *finding.Finding, options Options) string {
	advice := f.Engine().Say(f.Advice)
	switch {
	case advice == "" || f.Severity == finding.Info:
		return ""
	case ShortID(f, options) == "":
		return advice + "."
	case f.Announced.Deprecated:
		return fmt.Sprintf("%s. Until then, accept with `%s`.", advice, options.Commands.accept(f))
	}
	return fmt.Sprintf("%s, then accept with `%s`.", advice, options.Commands.accept(f))
}

// ShortID is what a finding is accepted by. It is empty where there is no snapshot that could take it.
func ShortID(f *finding.Finding, options Options) string {
	if rule := rules.LookUp(f.Rule); options.Commands == nil || rule == nil || !rule.Acceptable {
		return ""
	}
	return f.ShortID()
}

func names(ids []schema.ID) []string {
	printed := make([]string, len(ids))
	for i, id := range ids {
		printed[i] = id.String()
	}
	return printed
}
