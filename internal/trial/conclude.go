package trial

import (
	"cmp"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

// applyVerdicts gives each finding that was tried the verdict that follows from all its trials.
// unrun is how many of the provider's types the recording has no call of.
func applyVerdicts(trials []*findingTrial, unrun int) {
	byFinding := map[*finding.Finding][]*findingTrial{}
	for _, trial := range trials {
		byFinding[trial.finding] = append(byFinding[trial.finding], trial)
	}
	for f, own := range byFinding {
		verdict := conclude(f, own)
		if verdict.Impact == finding.Unread && !losesNothing(f) {
			verdict.UnrunTypes = unrun
		}
		// A new key that is not shown to break or change anything is as harmless as its rule says.
		mayShowInPlan := verdict.Impact == finding.ZeroValue && verdict.Proven && !verdict.PlanIsEmpty
		isHarmful := verdict.Impact.Harms() || mayShowInPlan
		if f.Event != finding.Appeared || isHarmful {
			f.ApplyVerdict(verdict)
		}
	}
}

// losesNothing reports whether a finding is only about a list that has never had an element, and is now null or absent.
// APIs and their decoders take these for one another, so it is not worth a warning for the types that did not run.
func losesNothing(f *finding.Finding) bool {
	return f.Event.Has(finding.Null|finding.Absent) && !slices.ContainsFunc(f.Changes, func(c finding.Change) bool {
		return c.Old == nil || c.Old.Types != schema.Array || c.Old.Elem != nil
	})
}

// conclude returns the worst verdict of a finding's trials. A harmless one speaks only for the places that were tried.
func conclude(f *finding.Finding, trials []*findingTrial) finding.Verdict {
	var worst finding.Verdict
	doubt := ""
	reached := map[int]bool{}
	for _, trial := range trials {
		worst = worst.Worst(trial.Verdict)
		doubt = cmp.Or(doubt, trial.Doubt)
		for _, answer := range trial.answers {
			for _, change := range answer.reached {
				reached[change] = true
			}
		}
	}
	switch {
	case worst.Impact.Harms():
		return worst
	case slices.ContainsFunc(f.Changes, func(c finding.Change) bool { return c.Sent }):
		return unknown(finding.SentDoubt)
	case doubt != "":
		return unknown(doubt)
	case len(reached) < len(f.Changes):
		return unknown("the calls that were run survive it, but it also shows where none was")
	}
	return worst
}
