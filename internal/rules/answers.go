package rules

import (
	"cmp"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

// The ids of the rules about a whole answer, or about what a value means.
const (
	CoverageLost       finding.RuleID = "coverage-lost"
	EndpointDeprecated finding.RuleID = "endpoint-deprecated"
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

// ifGone is the advice on what may be a removed API. Its resources still exist, so they must stay in state.
const ifGone = "If the API is gone, move to its successor, or to a provider release that uses it"

// MoveOff is the advice on an announced removal.
func MoveOff(a schema.Announcement) string {
	return "Move to " + cmp.Or(a.Successor, "its successor") + ", or to a provider release that uses it"
}

// Removed is the advice once an announced removal has come.
func Removed(a schema.Announcement) string {
	return "Apply no plan, since this API had announced its removal. " + MoveOff(a)
}

var answerRules = []*Rule{
	{
		ID:       EndpointDeprecated,
		Severity: finding.Warning,
		Summary: "An answer announces its endpoint's removal in a Deprecation, Sunset or Warning header, even if it" +
			" always has. It is breaking from 30 days before a known date.",
		Advice:     MoveOff(schema.Announcement{}),
		Acceptable: true,
	},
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
		Summary:    "A request that succeeded now only fails, or is redirected away from its answer.",
		Advice:     "Apply no plan until you know why. " + ifGone,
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
		Summary:    "A question succeeds with another status than before, or by way of a redirect.",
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
