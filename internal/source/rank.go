package source

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// Findings returns a finding for each hazard.
func (s Survey) Findings() (findings []*finding.Finding) {
	for _, h := range s.Hazards {
		findings = append(findings, h.scanFinding())
	}
	finding.Sort(findings)
	return findings
}

func (h *Hazard) scanFinding() *finding.Finding {
	if h.risk == unpromised || h.risk == allowed {
		by := " by " + h.model.File + h.model.Kind.Leniency()
		predicate := "is trusted without a guard, but is allowed to be " + either(h.allowedAs) + by
		f := h.finding(rules.TrustedAllowed, scanProbe, predicate)
		f.After = either(h.allowedAs)
		f.Because = "allowed" + by
		return f
	}
	rule, predicate := h.risk.wording()
	f := h.finding(rule, scanProbe, predicate+either(h.seenAs))
	if len(h.seenAs) > 0 {
		f.Contracts = schema.SortedIDs(h.contracts)
		f.After = either(h.seenAs)
	}
	return f
}

// wording gives the rule of a risk that no model is behind, and what its finding says of the field.
func (r risk) wording() (rule finding.RuleID, predicate string) {
	switch r {
	case nullElement:
		return rules.Trusted, "is trusted to hold no null"
	case alwaysThere:
		return rules.Trusted, "is trusted without a guard, and has always been there"
	case seenMissing:
		return rules.TrustedSeenMissing, "is trusted without a guard, but has been seen "
	case rawValue:
		return rules.RawConfigTrusted, "goes into GetAttr unchecked, which panics where the host leaves it null"
	default:
		return rules.TrustedUnobserved, "is trusted without a guard, and no probe has observed it"
	}
}

func (h *Hazard) finding(rule finding.RuleID, probe, predicate string) *finding.Finding {
	f := rules.LookUp(rule).NewFinding(probe, h.Field)
	f.Kind = schema.Responses
	f.Path = h.path
	f.Contracts = []schema.ID{{Subject: h.Field}}
	f.Before = "trusted"
	f.After = "trusted"
	f.Impact = finding.Panic
	f.Sites = h.Sites
	f.Describe(h.Field+" "+predicate, finding.Rate{})
	return f
}

// Rank folds a scan's findings and puts the riskiest first. Within a severity, what
// was seen comes before what is only allowed, and then a field that more resources read.
func Rank(findings []*finding.Finding) []*finding.Finding {
	ranked := fold(findings)
	reach := map[*finding.Finding]int{}
	for _, f := range ranked {
		reach[f] = reachOf(f)
	}
	slices.SortStableFunc(ranked, func(a, b *finding.Finding) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), seenFirst(a)-seenFirst(b), reach[b]-reach[a])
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

func seenFirst(f *finding.Finding) int {
	if f.Rule == rules.TrustedAllowed {
		return 1
	}
	return 0
}
