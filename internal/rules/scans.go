package rules

import "github.com/drift/drift/internal/finding"

// The ids of the rules of `drift scan`, which judges source before anything has drifted.
const (
	TrustedSeenMissing finding.RuleID = "unguarded-seen-missing"
	TrustedAllowed     finding.RuleID = "unguarded-allowed"
	HazardAdded        finding.RuleID = "unguarded-added"
	TrustedUnobserved  finding.RuleID = "unguarded-unobserved"
	RawConfigTrusted   finding.RuleID = "unguarded-raw-config"
	Trusted            finding.RuleID = "unguarded"
)

var scanRules = []*Rule{
	{
		ID:       TrustedSeenMissing,
		Severity: finding.Breaking,
		Summary:  "The code trusts a field that a snapshot or cassette has already seen null, absent or empty.",
		Advice:   "Add the guard",
	},
	{
		ID:       TrustedAllowed,
		Severity: finding.Breaking,
		Summary: "The code trusts a field that the vendor's model allows to be null, absent or empty, though it has " +
			"not been seen so.",
		Advice: "Add the guard",
	},
	{
		ID:       HazardAdded,
		Severity: finding.Breaking,
		Summary:  "A newer checkout has an unguarded use that the older one did not.",
		Advice:   "Add the guard before releasing or upgrading",
	},
	{
		ID:       TrustedUnobserved,
		Severity: finding.Warning,
		Summary:  "The code trusts a field that no probe has ever observed.",
		Advice:   "Add the guard, or a probe that observes it",
	},
	{
		ID:       RawConfigTrusted,
		Severity: finding.Warning,
		Summary:  "GetAttr is called on a raw config, plan or state that a host such as Pulumi's bridge may leave null.",
		Advice:   "Add the guard",
	},
	{
		ID:       Trusted,
		Severity: finding.Info,
		Summary:  "The code trusts a field that has always been there, or a list to hold no null.",
	},
}
