package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/mutate"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/phrase"
)

// Trial is what one change of one field did to one type of resource.
type Trial struct {
	Probe      string            `json:"probe"`
	Resource   string            `json:"resource"`
	Operation  finding.Operation `json:"operation"`
	Contract   schema.ID         `json:"contract"`
	Path       schema.Path       `json:"path"`
	Change     string            `json:"change"`
	Impact     finding.Impact    `json:"impact"`
	Attributes []string          `json:"attributes,omitempty"`
	// Orphans marks a create that has made its object, and left no state for it.
	Orphans bool `json:"orphaned,omitzero"`
	// Expected marks a resource that is dropped together with its id.
	Expected bool `json:"expected,omitzero"`
	// Together marks one that was made in one replay with others, which all changed nothing.
	Together bool `json:"together,omitzero"`
	// Predicted is what source analysis says of the same change.
	Predicted *finding.Verdict `json:"predicted,omitzero"`
}

// isFromTrial reports whether a finding is the outcome of a mutation, rather than a change that was observed.
func isFromTrial(f *finding.Finding) bool { return f.Resource != "" }

// TrialOutcome says what a trial did to a type of resource, as in "acme_vm panics in create".
func TrialOutcome(resource string, v finding.Verdict) string {
	outcome := resource + " " + wordsFor(v, finding.Engine{}).one
	if in := operationsIn(v.Operations); in != "" {
		outcome += " in " + in
	}
	return outcome
}

// TrialChange says what a trial changed, as in "$.image as null". It can follow "with".
func TrialChange(f *finding.Finding) string {
	switch kind := kindOf(f.Change); {
	case kind.Call != nil:
		return "a call " + kind.Phrase
	case kind.Answer != nil:
		return f.Contracts[0].Call.String() + " " + kind.Phrase
	default:
		return f.Path.String() + " " + kind.Phrase
	}
}

// trialCause is TrialChange as a condition.
func trialCause(f *finding.Finding) string {
	if kindOf(f.Change).Call != nil {
		return "if its host made " + TrialChange(f)
	}
	return "if the API answered with " + TrialChange(f)
}

// kindOf returns the mutation of a name. For any other name, that has only a phrase.
func kindOf(change string) mutate.Kind {
	for _, kind := range mutate.Kinds {
		if kind.Event.Name() == change {
			return kind
		}
	}
	return mutate.Kind{Phrase: change}
}

// trialSummary counts the trials by their impact, the worst first. The expected ones follow the last kind of failure.
func trialSummary(r *Report) string {
	trials := r.Trials
	counts := map[finding.Impact]int{}
	expected := 0
	for _, trial := range trials {
		if trial.Expected {
			expected++
		} else {
			counts[trial.Impact]++
		}
	}
	var parts []string
	for _, impact := range finding.Impacts {
		if counts[impact] > 0 {
			parts = append(parts, fmt.Sprint(counts[impact], " ", severalDo(impact, r.Findings)))
		}
		if impact == finding.ReadError && expected > 0 {
			parts = append(parts, fmt.Sprint(expected, " are dropped with their id, as expected"))
		}
	}
	return phrase.Plural(len(trials), "trial") + ": " + strings.Join(parts, ", ")
}

// severalDo says what the trials of one impact did, in the words of each language that their findings are in.
func severalDo(impact finding.Impact, findings []*finding.Finding) string {
	var verbs []string
	for _, f := range findings {
		if f.Impact == impact {
			verbs = append(verbs, wordsFor(f.Verdict, finding.Engine{}).several)
		}
	}
	return cmp.Or(strings.Join(collect.SortedUnion(verbs), " or "), wordsOf[impact].several)
}
