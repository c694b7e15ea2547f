package rules

import "github.com/drift/drift/internal/finding"

// The ids of the rules about what a running provider does, live or in a trial.
const (
	ReadPanicked     finding.RuleID = "read-panicked"
	ReadFailed       finding.RuleID = "read-failed"
	ReadHung         finding.RuleID = "read-hung"
	ResourceVanished finding.RuleID = "read-vanished"
	WritePanicked    finding.RuleID = "write-panicked"
	WriteFailed      finding.RuleID = "write-failed"
	CrashReachable   finding.RuleID = "trial-crash-reachable"
	CrashAdded       finding.RuleID = "trial-crash-added"
	CrashPossible    finding.RuleID = "trial-crash"
	CrashKnown       finding.RuleID = "trial-crash-known"
	OrderMatters     finding.RuleID = "trial-order-matters"
	TrialOutcome     finding.RuleID = "trial-outcome"
)

var runRules = []*Rule{
	{
		ID:       ReadPanicked,
		Severity: finding.Breaking,
		Summary:  "The provider panics on the API's answer as it is, and no change of shape explains that.",
		Advice:   "Guard each line",
	},
	{
		ID:       ReadFailed,
		Severity: finding.Breaking,
		Summary:  "The provider answers a read with an error, and no change of shape explains that.",
		Advice:   "Run `terraform plan -refresh-only` to see the whole error",
	},
	{
		ID:       ReadHung,
		Severity: finding.Breaking,
		Summary:  "The provider does not finish a read in time, and no change of shape explains that.",
		Advice:   "Find what the read waits for, or raise the probe's timeout",
	},
	{
		ID:       ResourceVanished,
		Severity: finding.Breaking,
		Summary:  "The provider drops a resource from state, and no change of shape explains that.",
		Advice:   "Apply no plan until you know that it was deleted. " + ifGone,
	},
	{
		ID:       WritePanicked,
		Severity: finding.Breaking,
		Summary:  "The provider panics in a create, update or delete, and no change of shape explains that.",
		Advice:   "Guard each line",
	},
	{
		ID:       WriteFailed,
		Severity: finding.Breaking,
		Summary:  "A create, update or delete fails, and no change of shape explains that.",
		Advice:   "Run the command yourself to see the whole error",
	},
	{
		ID:       CrashReachable,
		Severity: finding.Breaking,
		Summary:  "In a trial, the provider crashes on something that a snapshot, cassette or spec has shown or allows.",
		Advice:   "Make the provider take this answer",
	},
	{
		ID:       CrashAdded,
		Severity: finding.Breaking,
		Summary:  "In a trial, the provider crashes where its base, or the one that saved the recording, did not.",
		Advice:   "Make the provider take this answer, or accept it with an ignore, or by saving the recording again",
	},
	{
		ID:       CrashPossible,
		Severity: finding.Warning,
		Summary:  "In a trial, the provider panics, hangs or loses a resource on something that the API has not shown.",
		Advice:   "Make the provider take this answer before the API gives it",
	},
	{
		ID:       CrashKnown,
		Severity: finding.Info,
		Summary:  "In a trial, the provider crashes as it did when the recording was saved.",
	},
	{
		ID:       OrderMatters,
		Severity: finding.Info,
		Summary:  "In a trial, a list in another order changes state, which can be a permanent diff.",
	},
	{
		ID:       TrialOutcome,
		Severity: finding.Info,
		Summary:  "A trial ends in an error, in other state or without a verdict, or drops a resource together with its id.",
	},
}
