package source

import (
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// Findings returns a finding for each hazard.
func (s Survey) Findings() (findings []*finding.Finding) {
	for _, h := range s.Hazards {
		f := h.scanFinding()
		f.Likelihood = h.likelihood()
		findings = append(findings, f)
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
