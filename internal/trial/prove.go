package trial

import (
	"context"
	"time"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/mutate"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

// Proof is what all the trials of Prove showed.
type Proof struct {
	Results []Result
	// Trials counts the replays behind them.
	Trials int
	// Failed are the calls on whose recorded answers the provider really fails, with that outcome.
	Failed []*recording.Entry
	// Untried are the others that have no sound baseline.
	Untried []Untried
}

// Untried is a call that could not be tried. That says nothing about the provider or the API.
type Untried struct {
	Call *provider.Call
	// Why has no value in it. Unrecorded names the request that no recording has, if that is why.
	Why, Unrecorded string
	// HasAged is set if a time in its answers has passed, which may be all that is wrong.
	HasAged bool
}

// Result is how the trials of one mutation came out, at worst.
type Result struct {
	mutate.Mutation
	At schema.Path
	finding.Verdict
	// Expected marks a resource that is dropped because its id or configuration is, or with a 404,
	// which is how an API says that it is gone.
	Expected bool
	// IsEcho is set if the changed value is one that the resource is configured with.
	IsEcho bool
	// Together is set if it was made in one replay with others, which all made no difference.
	Together bool
}

// Crashes reports whether the provider panics, hangs, breaks the engine's rules or loses a resource that is there.
func (r Result) Crashes() bool { return r.Impact.Compare(finding.Inconsistent) >= 0 && !r.Expected }

// Prove tries every kind of mutation on every field of the calls that wanted picks.
func (r Runner) Prove(ctx context.Context, wanted func(*provider.Call) bool) (Proof, error) {
	var proof Proof
	plan := &planner{contracts: newContractIndex(r.Contracts), planned: map[slot]bool{}}
	for _, session := range r.Recording.Sessions {
		// A call is replayed only if its traffic was seen to pass through drift. Any other might reach the API.
		entries := r.Recording.Of(session).Where(func(e *recording.Entry) bool {
			isTriable := e.Unchecked == nil && !e.IsMeantToFail && len(e.All()) > 0
			return isTriable && r.Plugins[session] != nil && wanted(e.Call)
		})
		if len(entries) == 0 {
			continue
		}
		if err := r.proveSession(ctx, entries, plan, &proof); err != nil {
			return proof, err
		}
	}
	proof.Results = worstOfEach(plan.trials)
	return proof, nil
}

// proveSession runs the trials of some entries of one session that no earlier session has had.
func (r Runner) proveSession(ctx context.Context, entries []*recording.Entry, plan *planner, proof *Proof) error {
	const spares = 2 // many trials panic
	rp := r.newReplayer(ctx, entries[0].Session, nil, spares)
	defer rp.close()
	baselines, err := rp.baselines(ctx, entries)
	if err != nil {
		return err
	}
	cold := needingColdReplays(baselines)
	if err := rp.addColdReplays(ctx, cold); err != nil {
		return err
	}

	earlier := len(plan.trials)
	plan.tops = branch{}
	plan.branches = map[slot]*branch{}
	for _, base := range baselines {
		if base.isSound() {
			of := r.Plugins[rp.session].Description().Type(base.entry.Call.TypeID())
			plan.add(base, of, answersTo(base, cold, rp.entries))
		} else {
			r.addUnsound(proof, base)
		}
	}
	s := &scheduler{rp: rp, total: len(plan.trials) - earlier}
	s.working = make(chan struct{}, poolSize())
	s.waiting = make(chan struct{}, mostWaiting)
	err = s.runBranch(ctx, &plan.tops)
	proof.Trials += int(s.replays.Load())
	return rp.explain(err)
}

// addUnsound accounts for a call whose unchanged replay fails. A replay has other credentials and another
// clock than the live read, so its failure counts only if that failed too, or if another release panics.
func (r Runner) addUnsound(proof *Proof, base *baseline) {
	entry := base.entry
	isOwnRelease := r.Plugins[entry.Session] == entry.Session.RecordedWith
	hasAged := entry.HasAged(time.Now())
	panics := base.warm.HasCrashed() && !base.warm.Unmatched && !hasAged
	switch {
	case isOwnRelease && entry.Failed():
		proof.Failed = append(proof.Failed, entry)
	case !isOwnRelease && (panics || entry.Failed() && !base.warm.Unmatched):
		replayed := *entry
		replayed.Outcome = base.warm.Outcome
		proof.Failed = append(proof.Failed, &replayed)
	default:
		untried := Untried{Call: entry.Call, Why: r.whyUnsound(base), HasAged: hasAged}
		untried.Unrecorded = r.unrecordedIn(base.warm.Log, entry.Session)
		proof.Untried = append(proof.Untried, untried)
	}
}

func (r Runner) whyUnsound(base *baseline) string {
	switch {
	case base.warm.Unmatched:
		return UnrecordedError{Request: r.unrecordedIn(base.warm.Log, base.entry.Session)}.predicate()
	case base.warm.Err == nil:
		return "drops it on the recorded answers"
	}
	return "fails on the recorded answers (" + r.said(base.warm.Err, base.entry) + ")"
}

// worstOfEach gives one result for each mutation, in the order of their first trials.
func worstOfEach(trials []*planned) []Result {
	var results []Result
	index := map[mutate.Mutation]int{}
	for _, trial := range trials {
		result := Result{Mutation: trial.Mutation, At: trial.path, Verdict: trial.verdict, Together: trial.together}
		result.IsEcho = trial.isEcho
		saysGone := trial.Event == finding.NotFound || trial.changesName || trial.isEcho || naming.IsIdentifier(trial.path)
		result.Expected = result.Impact == finding.Vanishes && saysGone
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
	// A description is empty where it was left unset, which says nothing of a resource that has set one.
	if r.IsEcho && r.Impact != finding.Panic {
		return nil
	}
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
		if step.Kind == schema.ValueStep && !set.Kind.IsModel() && hasUnlikeValues(n) {
			return false
		}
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

// hasUnlikeValues reports whether the keys that were taken for data name different things, as the URNs of extensions
// do. What one of those lacks says nothing of another. They stand beside named fields, or their values share no key.
func hasUnlikeValues(n *schema.Node) bool {
	if n.Values == nil || !n.IsMap() {
		return true
	}
	for _, field := range n.Values.Fields {
		if !field.Optional {
			return false
		}
	}
	return len(n.Values.Fields) > 1
}
