package rules

import "github.com/drift/drift/internal/finding"

// The ids of the rules about what answers do, apart from their shape.
const (
	NotReadBack      finding.RuleID = "not-read-back"
	DefaultReturned  finding.RuleID = "default-returned"
	NotListed        finding.RuleID = "not-listed"
	ErrorCodeChanged finding.RuleID = "error-code-changed"
)

var habitRules = []*Rule{
	{
		ID:         NotReadBack,
		Severity:   finding.Warning,
		Summary:    "A value that always came back as it was written no longer does.",
		Advice:     "Check for a permanent diff, or an inconsistent result after apply",
		Acceptable: true,
	},
	{
		ID:         DefaultReturned,
		Severity:   finding.Warning,
		Summary:    "A value that came back only if it was sent now comes back without that.",
		Advice:     "Make the attribute computed, or a configuration that leaves it unset will show a difference",
		Acceptable: true,
	},
	{
		ID:         NotListed,
		Severity:   finding.Warning,
		Summary:    "A list that always held what a test had created no longer does.",
		Advice:     "Check whether the provider finds the resource by this list, and so takes it for gone",
		Acceptable: true,
	},
	{
		ID:         ErrorCodeChanged,
		Severity:   finding.Warning,
		Summary:    "An error keeps its status, and has another code or type than the same test got before.",
		Advice:     "Check wherever the provider tests for the old code, above all for not found",
		Acceptable: true,
	},
}
