package monitor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/support/phrase"
	"github.com/drift/drift/internal/trial"
)

// outcomes gathers the trials of one probe, on one binary or several.
type outcomes struct {
	probe string
	// gate means that only a crash outside known counts.
	gate  bool
	known []trial.Spot

	labels []string
	spots  []trial.Spot
	// results has, for each spot, one for each binary that it was tried on.
	results map[trial.Spot][]labelledResult
	trials  int
}

type labelledResult struct {
	trial.Result
	label string
}

func (o *outcomes) add(label string, proof trial.Proof) {
	if o.results == nil {
		o.results = map[trial.Spot][]labelledResult{}
	}
	o.labels = append(o.labels, label)
	o.trials = o.trials + proof.Trials
	for _, result := range proof.Results {
		if o.results[result.Spot] == nil {
			o.spots = append(o.spots, result.Spot)
		}
		o.results[result.Spot] = append(o.results[result.Spot], labelledResult{result, label})
	}
}

// crashes lists those of the first binary.
func (o *outcomes) crashes() []trial.Spot {
	return slices.DeleteFunc(slices.Clone(o.spots), func(spot trial.Spot) bool {
		first := o.results[spot][0]
		return first.label != o.labels[0] || !first.Crashes()
	})
}

func (o *outcomes) report(r *report.Report, shapes []*schema.Set) {
	r.Probes[0].Trials = o.trials
	fixed := 0
	for _, spot := range o.spots {
		results := o.results[spot]
		worst := slices.MaxFunc(results, func(a, b labelledResult) int { return a.Impact.Compare(b.Impact) }).Result
		r.Trials = append(r.Trials, report.Trial{
			Probe: o.probe, Resource: spot.Resource, Contract: spot.Contract, Path: worst.At, Change: string(spot.Change),
			Impact: worst.Impact, Attributes: worst.Attributes, Expected: worst.Expected,
		})
		if !worst.Crashes() && slices.Contains(o.known, spot) {
			fixed++
		}
		if worst.Impact == finding.Unread {
			continue
		}
		f := o.finding(worst, shapes)
		for _, result := range results {
			if len(o.labels) > 1 {
				f.Releases = append(f.Releases, finding.Release{Release: result.label, Impact: result.Impact, Crashes: result.Crashes(), Sites: result.Sites})
			}
		}
		r.Findings = append(r.Findings, f)
	}
	if fixed > 0 {
		r.Notices = append(r.Notices, fmt.Sprintf("probe %q: %d of its %d known crashes are fixed; save it again to keep them so", o.probe, fixed, len(o.known)))
	}
	if len(o.labels) == 1 {
		return
	}
	for _, label := range o.labels {
		crashes := 0
		for _, results := range o.results {
			if slices.ContainsFunc(results, func(result labelledResult) bool { return result.label == label && result.Crashes() }) {
				crashes++
			}
		}
		r.Notices = append(r.Notices, fmt.Sprintf("probe %q: %s crashes in %s", o.probe, label, phrase.Plural(crashes, "trial")))
	}
}

var changePhrases = map[edit.Change]string{
	edit.Null: "as null", edit.Absent: "absent", edit.Empty: "empty", edit.Retyped: "of another type",
	edit.NullElement: "with a null element", edit.Reversed: "in reverse order",
}

func (o *outcomes) finding(result trial.Result, shapes []*schema.Set) *finding.Finding {
	rule := rules.TrialOutcome
	because := ""
	switch {
	case o.gate && result.Crashes() && slices.Contains(o.known, result.Spot):
		rule = rules.CrashKnown
	case o.gate && result.Crashes():
		rule = rules.CrashAdded
	case result.Crashes():
		rule = rules.CrashPossible
		if set := result.ShownBy(shapes); set != nil {
			rule = rules.CrashReachable
			because = "seen in " + cmp.Or(set.File, "a recording")
			if set.Kind.Declared() {
				because = allowedBy + set.File + set.Kind.Leniency()
			}
		}
	case result.Change == edit.Reversed && result.Impact == finding.ZeroValue:
		rule = rules.OrderMatters
	}
	f := rules.LookUp(rule).NewFinding(o.probe, result.Resource, result.Contract.String(), result.Path, string(result.Change))
	f.Kind = schema.Responses
	f.Contracts = []schema.ID{result.Contract}
	f.Path = result.At
	f.Change = string(result.Change)
	f.Verdict = result.Verdict
	f.Resource = result.Resource
	f.Because = because
	f.Before = "recorded"
	f.After = string(result.Change)
	outcome := report.TrialOutcome(result.Resource, result.Impact)
	f.Describe(fmt.Sprintf("%s with %s %s", outcome, result.Path, changePhrases[result.Change]), finding.Rate{})
	return f
}

const allowedBy = "allowed by "

// onlyAllowed ranks a crash on what a model allows behind one on what has been seen.
func onlyAllowed(f *finding.Finding) int {
	if strings.HasPrefix(f.Because, allowedBy) {
		return 1
	}
	return 0
}
