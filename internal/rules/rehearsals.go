package rules

import "github.com/drift/drift/internal/finding"

// The ids of the rules of `drift rehearse`, which tries a provider's new release on stored resources.
const (
	UpgradePanicked     finding.RuleID = "upgrade-panicked"
	UpgradeDisconnected finding.RuleID = "upgrade-disconnected"
	UpgradeFailed       finding.RuleID = "upgrade-failed"
	UpgradeReplaces     finding.RuleID = "upgrade-replaces"
	UpgradeUpdates      finding.RuleID = "upgrade-updates"
	UpgradeWarned       finding.RuleID = "upgrade-warned"
)

var rehearsalRules = []*Rule{
	{
		ID:       UpgradePanicked,
		Severity: finding.Breaking,
		Summary:  "The provider panicked while upgrading or planning a stored resource.",
		Advice:   "Hold the upgrade, and report the line",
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
		Summary:  "The new release refuses a stored resource, or fails to plan it or its configuration.",
		Advice:   "Mend the configuration, or go through an intermediate release",
	},
	{
		ID:       UpgradeReplaces,
		Severity: finding.Breaking,
		Summary:  "Only the plan with the new release replaces or destroys a resource, or creates it again.",
		Advice:   "Hold the upgrade until the configuration keeps these attributes as they are, or ignores them",
	},
	{
		ID:       UpgradeUpdates,
		Severity: finding.Warning,
		Summary:  "Only the plan with the new release updates or adds a resource.",
		Advice:   "Read the first plan after the upgrade, or set these attributes to what they are",
	},
	{
		ID:       UpgradeWarned,
		Severity: finding.Warning,
		Summary:  "The provider answered the upgrade of a stored resource with a warning.",
		Advice:   "Read the warning before upgrading",
	},
}
