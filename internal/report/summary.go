package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/support/phrase"
)

// Summary counts the findings, and never calls a run with errors clean.
func Summary(r *Report) string {
	gaps := 0
	newlySeen := 0
	for _, f := range r.Findings {
		if f.Rule == rules.Unobserved || f.Rule == rules.NotInspected {
			gaps++
		}
		if f.Classification == finding.NewlySeen && f.Severity == finding.Info {
			newlySeen++
		}
	}
	parts := []string{
		fmt.Sprintf("%d breaking", r.Count(finding.Breaking)),
		phrase.Plural(r.Count(finding.Warning), "warning"),
		phrase.Plural(r.Count(finding.Info)-gaps-newlySeen, harmlessNoun(r.Findings)),
	}
	if newlySeen > 0 {
		parts = append(parts, fmt.Sprintf("%d newly seen", newlySeen))
	}
	if gaps > 0 {
		parts = append(parts, fmt.Sprintf("%d unobserved or not inspected", gaps))
	}
	if len(r.Ignored) > 0 {
		parts = append(parts, fmt.Sprintf("%d ignored", len(r.Ignored)))
	}
	summary := strings.Join(parts, ", ")
	if len(r.Errors) == 0 {
		return summary
	}
	return fmt.Sprintf("Incomplete, with %s. In what was checked: %s", phrase.Plural(len(r.Errors), "error"), summary)
}

// harmlessNoun is what the harmless findings are called. Those of prove and scan are not changes.
func harmlessNoun(findings []*finding.Finding) string {
	for _, f := range slices.Backward(findings) {
		switch {
		case isFromTrial(f):
			return "other outcome"
		case f.Rule == rules.Trusted:
			return "other trusted field"
		}
	}
	return "harmless change"
}
