package rules

import "github.com/drift/drift/internal/finding"

// The ids of the rules about what only a Pulumi package says.
const (
	DefaultReplaces finding.RuleID = "default-replaces"
	DefaultChanged  finding.RuleID = "default-changed"
	NowReplaces     finding.RuleID = "now-replaces"
)

var packageRules = []*Rule{
	{
		ID:         DefaultReplaces,
		Severity:   finding.Breaking,
		Summary:    "An input of a Pulumi package has another default, and a change to it replaces the resource.",
		Advice:     "Set it to its present value before upgrading",
		HitsUnset:  true,
		Acceptable: true,
	},
	{
		ID:         DefaultChanged,
		Severity:   finding.Warning,
		Summary:    "An input of a Pulumi package gained a default, lost it or has another.",
		Advice:     "Set it wherever its value matters, or expect an update",
		HitsUnset:  true,
		Acceptable: true,
	},
	{
		ID:         NowReplaces,
		Severity:   finding.Warning,
		Summary:    "A property of a Pulumi package gained willReplaceOnChanges or replaceOnChanges.",
		Advice:     "Read the preview before you next change it",
		Acceptable: true,
	},
}
