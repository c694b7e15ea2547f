package report

import (
	"fmt"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/phrase"
)

// CoverageLost returns the finding that some of the probe's contracts were what predicate says.
func (p Probe) CoverageLost(lost []schema.ID, predicate string) *finding.Finding {
	f := rules.LookUp(rules.CoverageLost).NewFinding(p.Name)
	f.Kind = p.Kind
	f.Contracts = lost
	f.Before = "compared"
	f.After = "unobserved"
	verb := "were"
	if len(lost) == 1 {
		verb = "was"
	}
	f.Describe(fmt.Sprintf("%d of the %d contracts in the snapshot %s %s", len(lost), p.Contracts+len(p.Uncompared), verb, predicate), finding.Rate{})
	return f
}

// compared says how many of the known contracts were compared. It is empty for a report that compares none.
func (r *Report) compared() string {
	compared, known := 0, 0
	for _, p := range r.Probes {
		if p.Kind != "" && p.Trials == 0 {
			compared = compared + p.Contracts
			known = known + p.Contracts + len(p.Uncompared)
		}
	}
	if known == 0 {
		return ""
	}
	return fmt.Sprintf("Compared %d of %s.", compared, phrase.Plural(known, "contract"))
}
