package diff

import "github.com/drift/drift/internal/finding"

// The rules of drift scan, which judges source before anything has drifted.
const (
	TrustedSeenMissing finding.RuleID = "unguarded-seen-missing"
	TrustedAllowed     finding.RuleID = "unguarded-allowed"
	TrustedUnobserved  finding.RuleID = "unguarded-unobserved"
	Trusted            finding.RuleID = "unguarded"
	RawConfigTrusted   finding.RuleID = "unguarded-raw-config"
	HazardAdded        finding.RuleID = "unguarded-added"
)

var scanRules = []*Rule{
	{
		ID: TrustedSeenMissing, Severity: finding.Breaking, Advice: "Add the guard",
		Summary: "The code trusts a field that a snapshot or cassette has already seen null, absent or empty.",
	},
	{
		ID: TrustedAllowed, Severity: finding.Breaking, Advice: "Add the guard",
		Summary: "The code trusts a field that the vendor's model allows to be null, absent or empty, though it has not been seen so.",
	},
	{
		ID: HazardAdded, Severity: finding.Breaking, Advice: "Add the guard before releasing or upgrading",
		Summary: "A newer checkout has an unguarded use that the older one did not.",
	},
	{
		ID: TrustedUnobserved, Severity: finding.Warning, Advice: "Add the guard, or a probe that observes it",
		Summary: "The code trusts a field that no probe has ever observed.",
	},
	{
		ID: RawConfigTrusted, Severity: finding.Warning, Advice: "Add the guard",
		Summary: "GetAttr is called on a raw config, plan or state that a host such as Pulumi's bridge may leave null.",
	},
	{
		ID: Trusted, Severity: finding.Info,
		Summary: "The code trusts a field that has always been there, or a list to hold no null.",
	},
}
