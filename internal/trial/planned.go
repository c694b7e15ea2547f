package trial

import (
	"fmt"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/phrase"
)

// PlanFindings makes one finding of the resources of a type whose next plan changes the same attributes.
func PlanFindings(
	probe string, planned []recording.Planned, ruleOf func(finding.Impact) finding.RuleID,
) []*finding.Finding {
	var findings []*finding.Finding
	byID := map[string]*finding.Finding{}
	for _, p := range planned {
		identity := append([]string{p.Call.Label(), string(p.Impact())}, p.Attributes()...)
		identity = append(identity, p.InheritedFrom...)
		f := rules.LookUp(ruleOf(p.Impact())).NewFinding(probe, identity...)
		if byID[f.ID] == nil {
			f.Kind = schema.Responses
			f.Contracts = []schema.ID{p.Call.TypeID()}
			f.Before = "stored"
			f.After = string(p.Impact())
			f.Describe(headlineOf(f.Rule, p), finding.Rate{})
			byID[f.ID] = f
			findings = append(findings, f)
		}
		byID[f.ID].Verdict = byID[f.ID].Worst(verdictOfPlan(p.Call, p.Plan))
	}
	return findings
}

func headlineOf(rule finding.RuleID, p recording.Planned) string {
	const mostNamed = 5
	attributes := phrase.Few(p.Attributes(), mostNamed)
	switch {
	case rule == rules.PlanNotEmpty:
		written := finding.EngineOf([]string{p.Call.Address}).Say("configuration")
		return fmt.Sprintf("%s had another %s in its %s than in the API when it was recorded",
			p.Call.Label(), attributes, written)
	case len(p.InheritedFrom) > 0:
		return fmt.Sprintf("%s takes its %s from %s, which the API has changed",
			p.Call.Label(), attributes, phrase.Few(p.InheritedFrom, mostNamed))
	}
	return fmt.Sprintf("%s reads another %s than its state holds", p.Call.Label(), attributes)
}
