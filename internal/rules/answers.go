package rules

import "github.com/drift/drift/internal/finding"

// The ids of the rules about a whole answer, or about what a value means.
const (
	CoverageLost       finding.RuleID = "coverage-lost"
	NowFails           finding.RuleID = "now-fails"
	NotFoundChanged    finding.RuleID = "not-found-changed"
	NowFound           finding.RuleID = "now-found"
	SuccessChanged     finding.RuleID = "success-changed"
	EmptyAnswerChanged finding.RuleID = "empty-answer-changed"
	VariantAdded       finding.RuleID = "variant-added"
	PagingAppeared     finding.RuleID = "paging-appeared"
	ValueMasked        finding.RuleID = "value-masked"
	IDFormChanged      finding.RuleID = "id-form-changed"
)

var answerRules = []*Rule{
	{
		ID:       CoverageLost,
		Severity: finding.Warning,
		Summary: "A check did not see a quarter or more of the contracts in its snapshot; of recordings, at least two." +
			" With --notify, also any that five runs in a row did not see.",
		Advice:     "Find out why they are no longer asked",
		Acceptable: true,
	},
	{
		ID:         NowFails,
		Severity:   finding.Breaking,
		Summary:    "A question that succeeded now only fails.",
		Advice:     "Find out whether the endpoint has moved or gone",
		Acceptable: true,
	},
	{
		ID:         NotFoundChanged,
		Severity:   finding.Breaking,
		Summary:    "A question that got 404 or 410 now fails with another status.",
		Advice:     "Take the new status for not found, or a deleted resource will never leave state",
		Acceptable: true,
	},
	{
		ID:         NowFound,
		Severity:   finding.Warning,
		Summary:    "A question that got 404 or 410 now only succeeds.",
		Advice:     "Check what the provider makes of a default, or of a resource that it takes for gone",
		Acceptable: true,
	},
	{
		ID:         SuccessChanged,
		Severity:   finding.Warning,
		Summary:    "A question succeeds with another status than before.",
		Advice:     "Check which statuses the SDK takes for success",
		Acceptable: true,
	},
	{
		ID:         EmptyAnswerChanged,
		Severity:   finding.Info,
		Summary:    "A success that said nothing still does, under another status.",
		Acceptable: true,
	},
	{
		ID:         VariantAdded,
		Severity:   finding.Warning,
		Event:      finding.NewWord,
		Summary:    "A union has a new variant.",
		Advice:     "Check that the SDK and the provider take a variant that they do not know",
		Acceptable: true,
	},
	{
		ID:         PagingAppeared,
		Severity:   finding.Warning,
		Summary:    "A list that came whole now has a token or a Link header for a next page.",
		Advice:     "Follow the next page wherever the provider lists these",
		Acceptable: true,
	},
	{
		ID:         ValueMasked,
		Severity:   finding.Warning,
		Event:      finding.Masked,
		Summary:    "A string that came in the clear is now blanked out, as by asterisks.",
		Advice:     "Keep the configured value in state, or every plan will show a difference",
		Acceptable: true,
	},
	{
		ID:         IDFormChanged,
		Severity:   finding.Warning,
		Event:      finding.Reformatted,
		Summary:    "An id that was always an ARN, a URN or a resource path has another form, or other letter case.",
		Advice:     "Check wherever the provider parses or compares it",
		Acceptable: true,
	},
}
