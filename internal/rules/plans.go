package rules

import (
	"github.com/drift/drift/internal/finding"
)

// The ids of the rules about the next plan, where no change of shape explains it.
const (
	PlanReplaces finding.RuleID = "plan-replaces"
	PlanUpdates  finding.RuleID = "plan-updates"
	PlanNotEmpty finding.RuleID = "plan-not-empty"
)

var planRules = []*Rule{
	{
		ID:         PlanReplaces,
		Severity:   finding.Breaking,
		Summary:    "The API answers with another value than is stored, and the next plan replaces the resource for it.",
		Advice:     "Apply no plan until the configuration has the API's value, or ignores the attribute",
		Acceptable: true,
	},
	{
		ID:         PlanUpdates,
		Severity:   finding.Warning,
		Summary:    "The API answers with another value than is stored, and the next plan updates the resource for it.",
		Advice:     "Give the configuration the API's value; if an apply does not end the diff, report it to the provider",
		Acceptable: true,
	},
	{
		ID:         PlanNotEmpty,
		Severity:   finding.Warning,
		Summary:    "The plan was not empty when the snapshot was recorded: a permanent diff, or an edit not yet applied.",
		Advice:     "Apply it; if the diff is still there, give the configuration the API's value",
		Acceptable: true,
	},
}
