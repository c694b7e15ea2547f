package source

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
)

// Rank folds a scan's findings and puts the riskiest first. Within a severity,
// that is the likelier change, and then a field that more resources read.
func Rank(findings []*finding.Finding) []*finding.Finding {
	ranked := fold(findings)
	reach := map[*finding.Finding]int{}
	for _, f := range ranked {
		reach[f] = reachOf(f)
	}
	slices.SortStableFunc(ranked, func(a, b *finding.Finding) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(b.Likelihood, a.Likelihood), reach[b]-reach[a])
	})
	return ranked
}

// fold makes one finding of the fields that are trusted on the same lines, and one of all raw values.
func fold(findings []*finding.Finding) (folded []*finding.Finding) {
	type cause struct {
		rule  finding.RuleID
		lines string
	}
	byCause := map[cause]*finding.Finding{}
	for _, f := range findings {
		key := cause{rule: f.Rule}
		if f.Rule != rules.RawConfigTrusted {
			for _, site := range f.Sites {
				key.lines += fmt.Sprintln(site.File, site.Line)
			}
		}
		first := byCause[key]
		if first == nil {
			byCause[key] = f
			folded = append(folded, f)
			continue
		}
		first.Also = append(first.Also, finding.Part{ID: f.ID, Path: f.Path})
		first.Verdict = first.Worst(f.Verdict)
		first.Likelihood = max(first.Likelihood, f.Likelihood)
		if f.Rule == rules.RawConfigTrusted {
			const message = "%d raw values go into GetAttr unchecked, which panics where the host leaves them null"
			first.Describe(fmt.Sprintf(message, len(first.Also)+1), finding.Rate{})
		}
	}
	return folded
}

// reachOf counts the resources that a finding's lines serve. Raw values come last, since no API can cause their panic.
func reachOf(f *finding.Finding) int {
	if f.Rule == rules.RawConfigTrusted {
		return -1
	}
	var readers finding.Readers
	for _, site := range f.Sites {
		readers = append(readers, site.Readers...)
	}
	return len(readers.Sorted())
}
