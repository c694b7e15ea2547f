package trial

import (
	"cmp"
	"slices"

	"github.com/drift/drift/internal/finding"
)

// applyVerdicts gives each finding that was tried the verdict that follows from all its trials.
func applyVerdicts(trials []*findingTrial) {
	byFinding := map[*finding.Finding][]*findingTrial{}
	for _, trial := range trials {
		byFinding[trial.finding] = append(byFinding[trial.finding], trial)
	}
	for f, own := range byFinding {
		verdict := conclude(f, own)
		// A new key that breaks nothing is as harmless as its rule says.
		if f.Event != finding.Appeared || verdict.Impact.Fails() {
			f.ApplyVerdict(verdict)
		}
	}
}

// conclude returns the worst verdict of a finding's trials. A harmless one speaks only for the places that were tried.
func conclude(f *finding.Finding, trials []*findingTrial) finding.Verdict {
	var worst finding.Verdict
	doubt := ""
	reached := map[int]bool{}
	for _, trial := range trials {
		worst = worst.Worst(trial.verdict)
		doubt = cmp.Or(doubt, trial.verdict.Doubt)
		for _, answer := range trial.answers {
			for _, change := range answer.reached {
				reached[change] = true
			}
		}
	}
	switch {
	case worst.Impact.Fails():
		return worst
	case slices.ContainsFunc(f.Changes, func(c finding.Change) bool { return c.Sent }):
		return unknown(finding.SentDoubt)
	case doubt != "":
		return unknown(doubt)
	case len(reached) < len(f.Changes):
		return unknown("the reads that were run survive it, but it also shows where none was")
	}
	return worst
}
