package prove

import (
	"fmt"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/mutate"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/phrase"
	"github.com/drift/drift/internal/trial"
)

// results gathers the trials of one probe, on one release or several.
type results struct {
	releases []string
	// mutations are in the order in which they were first tried.
	mutations []mutate.Mutation
	// byMutation has a result for each release that a mutation was tried on.
	byMutation map[mutate.Mutation][]releaseResult
	trials     int
}

type releaseResult struct {
	trial.Result
	release   string
	providers []string
}

func (r *results) add(release string, names providers, proof trial.Proof) {
	r.releases = append(r.releases, release)
	r.trials += proof.Trials
	for _, result := range proof.Results {
		if r.byMutation[result.Mutation] == nil {
			r.mutations = append(r.mutations, result.Mutation)
		}
		own := releaseResult{Result: result, release: release, providers: names.of(result.Addresses)}
		r.byMutation[result.Mutation] = append(r.byMutation[result.Mutation], own)
	}
}

// crashesOf lists the mutations that crash a release.
func (r *results) crashesOf(release string) []mutate.Mutation {
	crashes := func(result releaseResult) bool { return result.release == release && result.Crashes() }
	return slices.DeleteFunc(slices.Clone(r.mutations), func(m mutate.Mutation) bool {
		return !slices.ContainsFunc(r.byMutation[m], crashes)
	})
}

// crashes lists those of the first release, which a saved recording keeps.
func (r *results) crashes() []mutate.Mutation { return r.crashesOf(r.releases[0]) }

func (r *results) worst(m mutate.Mutation) releaseResult {
	return slices.MaxFunc(r.byMutation[m], func(a, b releaseResult) int { return a.Impact.Compare(b.Impact) })
}

// addResults gives the report a trial for each mutation, in their order, and a
// finding for each that makes a difference.
func (p *proof) addResults(all *results, known evidence) {
	r := p.report
	r.Probes[0].Trials = all.trials
	fixed := 0
	for _, m := range all.mutations {
		worst := all.worst(m)
		r.Trials = append(r.Trials, report.Trial{
			Probe: p.probe.Name, Resource: m.Resource, Contract: m.Contract, Path: worst.At, Change: m.Event.Name(),
			Operation: m.Operation, Orphans: worst.Orphans, Predicted: known.predictions[m],
			Impact: worst.Impact, Attributes: worst.Attributes, Expected: worst.Expected, Together: worst.Together,
		})
		if !worst.Crashes() && slices.Contains(p.saved.Crashes, m) {
			fixed++
		}
		if worst.Impact != finding.Unread {
			f := p.findingOf(worst.Result, known)
			f.Providers = worst.providers
			f.Releases = all.releasesOf(m)
			r.Findings = append(r.Findings, f)
		}
	}
	var notices []string
	if fixed > 0 {
		notices = append(notices, fmt.Sprintf("%d of its %d known crashes are fixed; save it again to keep them so",
			fixed, len(p.saved.Crashes)))
	}
	if len(all.releases) > 1 {
		for _, release := range all.releases {
			notices = append(notices, release+" crashes in "+phrase.Plural(len(all.crashesOf(release)), "trial"))
		}
	}
	r.Notices = append(r.Notices, observe.Notices(p.probe.Name, notices)...)
}

// releasesOf has the outcome on each release, if there are several.
func (r *results) releasesOf(m mutate.Mutation) []finding.Release {
	if len(r.releases) == 1 {
		return nil
	}
	var releases []finding.Release
	for _, result := range r.byMutation[m] {
		releases = append(releases, finding.Release{
			Release: result.release, Impact: result.Impact, Crashes: result.Crashes(), Sites: result.Sites,
		})
	}
	return releases
}

func (p *proof) findingOf(result trial.Result, known evidence) *finding.Finding {
	var likelihood finding.Likelihood
	var because string
	if result.Impact.Harms() || result.Event == finding.Reordered {
		likelihood, because = known.likelihoodOf(result)
	}
	change := result.Event.Name()
	identity := []string{result.Resource, result.Contract.String(), result.Path, change}
	if result.Operation != finding.Read {
		identity = append(identity, string(result.Operation))
	}
	f := rules.LookUp(p.ruleOf(result, likelihood)).NewFinding(p.probe.Name, identity...)
	f.Kind = schema.Responses
	f.Contracts = []schema.ID{result.Contract}
	f.Path = result.At
	f.Change = change
	f.Verdict = result.Verdict
	f.Operations = []finding.Operation{result.Operation}
	f.Resource = result.Resource
	f.Before = "recorded"
	f.After = change
	f.Likelihood = likelihood
	f.Because = because
	f.Sites = known.predictions.sitesOf(result)
	outcome := report.TrialOutcome(result.Resource, f.Verdict)
	f.Describe(outcome+" with "+report.TrialChange(f), finding.Rate{})
	return f
}

func (p *proof) ruleOf(result trial.Result, likelihood finding.Likelihood) finding.RuleID {
	// In a replay only a new crash counts.
	isReplay := p.From != "" && slices.Contains(p.saved.Tried, result.Event)
	switch {
	case result.Event == finding.Reordered && (result.Impact == finding.ZeroValue || result.Impact.ChangesPlan()):
		return rules.OrderMatters
	case !result.Crashes():
		return rules.TrialOutcome
	case p.isOfChange:
		return rules.CrashAdded
	case isReplay && slices.Contains(p.saved.Crashes, result.Mutation):
		return rules.CrashKnown
	case isReplay:
		return rules.CrashAdded
	case likelihood >= finding.Allowed:
		return rules.CrashReachable
	}
	return rules.CrashPossible
}
