package rules

import "github.com/drift/drift/internal/finding"

// The ids of the rules for a difference that no harmful rule takes.
const (
	OutOfRange   finding.RuleID = "integer-out-of-range"
	Added        finding.RuleID = "added"
	Narrowed     finding.RuleID = "narrowed"
	Unobserved   finding.RuleID = "unobserved"
	NotInspected finding.RuleID = "not-inspected"
	Loosened     finding.RuleID = "loosened"
	IDComputed   finding.RuleID = "id-computed"
)

var harmlessRules = []*Rule{
	{
		ID:       OutOfRange,
		Severity: finding.Info,
		Event:    finding.OutOfSpan,
		Summary: "An integer is negative or too large for the unsigned or narrow type that it is decoded into. Only " +
			"source analysis reports this, as breaking.",
	},
	{
		ID:         Added,
		Severity:   finding.Info,
		Event:      finding.Appeared,
		Summary:    "Something is new, or has shown its type for the first time.",
		Acceptable: true,
	},
	{
		ID:         Narrowed,
		Severity:   finding.Info,
		Summary:    "A value showed fewer types than before, or an optional key was always there.",
		Acceptable: true,
	},
	{
		ID:       Unobserved,
		Severity: finding.Info,
		Summary: "There was no evidence this time: an empty list, a null parent, an optional key or an endpoint not " +
			"called.",
		Acceptable: true,
	},
	{
		ID:       NotInspected,
		Severity: finding.Info,
		Summary:  "A body is neither JSON nor XML, and never was.",
	},
	{
		ID:         Loosened,
		Severity:   finding.Info,
		Summary:    "An input takes more than it did, or is no longer required.",
		Acceptable: true,
	},
	{
		ID:         IDComputed,
		Severity:   finding.Info,
		Summary:    "A resource's id is now computed only, as it is after a move to the plugin framework.",
		Acceptable: true,
	},
}
