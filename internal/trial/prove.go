package trial

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/drift/drift/internal/schema/naming"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/mutate"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/schema"
)

// Proof is what all the trials of Prove showed.
type Proof struct {
	Results []Result
	// Trials counts the replays behind them.
	Trials int
	// Failed are the calls whose unchanged replay fails, with that outcome.
	Failed []*recording.Entry
	// Unmatched are those in which the provider asks for something that was not recorded.
	Unmatched []*recording.Entry
}

// Result is how the trials of one mutation came out, at worst.
type Result struct {
	mutate.Mutation
	At schema.Path
	finding.Verdict
	// Expected marks a resource that is dropped because its id is, which is how an API says that it is gone.
	Expected bool
}

// Crashes reports whether the provider panics, hangs or loses a resource that is still there.
func (r Result) Crashes() bool {
	return r.Impact == finding.Panic || r.Impact == finding.Hang || r.Impact == finding.Vanishes && !r.Expected
}

// Prove tries every kind of mutation on every field of the calls that wanted picks.
func (r Runner) Prove(ctx context.Context, wanted func(*provider.Call) bool) (Proof, error) {
	const spares = 2 // many trials panic
	rp := r.newReplayer(ctx, nil, spares)
	defer rp.close()
	entries := r.Recording.Where(func(e *recording.Entry) bool { return wanted(e.Call) && e.Unchecked == nil })
	baselines, err := rp.baselines(ctx, entries)
	if err != nil {
		return Proof{}, err
	}

	var proof Proof
	plan := &planner{contracts: newContractIndex(r.Contracts), planned: map[slot]bool{}}
	for _, base := range baselines {
		switch {
		case base.second.Unmatched:
			proof.Unmatched = append(proof.Unmatched, base.entry)
		case !base.isSound():
			replayed := *base.entry
			replayed.Outcome = base.second.Outcome
			proof.Failed = append(proof.Failed, &replayed)
		default:
			plan.add(base, answersTo(base, baselines, r.Recording))
		}
	}

	trials := plan.trials
	verdicts := make([]finding.Verdict, len(trials))
	var done atomic.Int64
	err = inParallel(ctx, len(trials), func(i int) (err error) {
		verdicts[i], err = rp.try(ctx, trials[i].base, trials[i].changes())
		r.Progress(fmt.Sprintf("trial %d of %d, on %s", done.Add(1), len(trials), trials[i].Resource))
		return err
	})
	if err != nil {
		return proof, r.explain(err)
	}
	proof.Trials = len(trials)
	proof.Results = worstOfEach(trials, verdicts)
	return proof, nil
}

// worstOfEach gives one result for each mutation, in the order of their first trials.
func worstOfEach(trials []planned, verdicts []finding.Verdict) []Result {
	var results []Result
	index := map[mutate.Mutation]int{}
	for i, trial := range trials {
		result := Result{Mutation: trial.Mutation, At: trial.path, Verdict: verdicts[i]}
		result.Expected = result.Impact == finding.Vanishes && (trial.changesName || naming.IsIdentifier(trial.path))
		known, seen := index[trial.Mutation]
		switch {
		case !seen:
			index[trial.Mutation] = len(results)
			results = append(results, result)
		case result.Impact.Compare(results[known].Impact) > 0:
			results[known] = result
		}
	}
	return results
}

// AllowedBy returns a set, of responses or a model, that has shown or allows the mutation; or nil.
func (r Result) AllowedBy(sets []*schema.Set) *schema.Set {
	for _, set := range sets {
		for id, contract := range set.Contracts {
			if contract.Root != nil && Covers(id, set.Kind, r.Contract) && r.isAllowedIn(set, contract.Root) {
				return set
			}
		}
	}
	return nil
}

func (r Result) isAllowedIn(set *schema.Set, root *schema.Node) bool {
	resolve := set.Resolve
	if set.Kind.IsModel() {
		resolve = set.Allows
	}
	n := resolve(root)
	for _, step := range r.At {
		child := n.Child(step)
		if child == nil && step.Kind == schema.FieldStep && set.Kind.IsModel() && n.IsMap() {
			child = n.Values // a map whose few keys looked like fields
		}
		n = resolve(child)
		if n == nil {
			return false
		}
	}
	return mutate.KindOf(r.Event).IsAllowed(n, resolve(n.Elem))
}
