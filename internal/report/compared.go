package report

import (
	"fmt"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/phrase"
)

// CoverageLost returns the finding that some of the probe's contracts went uncompared. predicate ends its headline,
// as "not checked in the last 5 runs" does.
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
	known := p.Contracts + len(p.Uncompared)
	headline := fmt.Sprintf("%d of the %d contracts in the snapshot %s %s", len(lost), known, verb, predicate)
	f.Describe(headline, finding.Rate{})
	return f
}

// compared says how many of the known contracts were compared. It is empty for a report that compares none.
func (r *Report) compared() string {
	compared := 0
	known := 0
	for _, p := range r.Probes {
		wasCompared := p.Kind != "" && p.Trials == 0
		if wasCompared {
			compared += p.Contracts
			known += p.Contracts + len(p.Uncompared)
		}
	}
	if known == 0 {
		return ""
	}
	return fmt.Sprintf("Compared %d of %s.", compared, phrase.Plural(known, "contract"))
}

// TypeShare is how many of a provider's resource and data source types a refresh probe read.
type TypeShare struct {
	Read  int `json:"read"`
	Total int `json:"total"`
}

// typesRead has a line for each probe that ran a provider.
func (r *Report) typesRead() (lines []string) {
	for _, p := range r.Probes {
		if p.Types.Total == 0 {
			continue
		}
		types := phrase.Plural(p.Types.Total, "resource and data source type")
		line := fmt.Sprintf("Probe %s read %d of the provider's %s", p.Name, p.Types.Read, types)
		if p.Types.Read < p.Types.Total {
			line += "; `drift coverage` names the rest"
		}
		lines = append(lines, line+".")
	}
	return lines
}
