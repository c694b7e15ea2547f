package rules

import "github.com/drift/drift/internal/finding"

// The ids of the rules of `drift rehearse`, which sends stored state through a provider's upgrade.
const (
	UpgradePanicked     finding.RuleID = "upgrade-panicked"
	UpgradeDisconnected finding.RuleID = "upgrade-disconnected"
	UpgradeFailed       finding.RuleID = "upgrade-failed"
	UpgradeWarned       finding.RuleID = "upgrade-warned"
)

var rehearsalRules = []*Rule{
	{
		ID:       UpgradePanicked,
		Severity: finding.Breaking,
		Summary:  "The provider panicked while upgrading a stored resource.",
		Advice:   "Hold the upgrade, unless that line only lacks a configured client",
	},
	{
		ID:       UpgradeDisconnected,
		Severity: finding.Breaking,
		Summary:  "The provider broke the connection, or never answered, while upgrading a stored resource.",
		Advice:   "Hold the upgrade, and report it with its rate",
	},
	{
		ID:       UpgradeFailed,
		Severity: finding.Breaking,
		Summary:  "The provider answered the upgrade of a stored resource with an error.",
		Advice:   "Hold the upgrade, or go through an intermediate release",
	},
	{
		ID:       UpgradeWarned,
		Severity: finding.Warning,
		Summary:  "The provider answered the upgrade of a stored resource with a warning.",
		Advice:   "Read the warning before upgrading",
	},
}
