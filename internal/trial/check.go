package trial

import (
	"context"
	"maps"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/traffic"
)

// Findings are those to try on a recording.
type Findings struct {
	// Own are the findings of the recording itself, which its answers already show.
	// Foreign are those of other probes.
	Own, Foreign []*finding.Finding
}

// Finisher records the rest of a live call that a change cut short, given the answers without the changes.
type Finisher func(ctx context.Context, entry *recording.Entry, repaired replay.Changes) error

// findingTrial is one finding, tried on one call.
type findingTrial struct {
	finding *finding.Finding
	isOwn   bool
	entry   *recording.Entry
	answers map[*traffic.Exchange]isolated
	tried
}

// checker is the work of Check.
type checker struct {
	Runner
	Findings
	isolator *isolator
	// drift has what the API has made the live plan do to each resource.
	drift map[*recording.Entry]provider.Plan
}

// Check tries each finding by itself, and gives it its verdict if some call has a place for it.
// It returns the calls that failed on the live API and that no finding explains.
func (r Runner) Check(ctx context.Context, findings Findings, finish Finisher) ([]*recording.Entry, error) {
	failed := r.Recording.Where((*recording.Entry).Failed)
	c := &checker{Runner: r, Findings: findings, drift: map[*recording.Entry]provider.Plan{}}
	drifted, _ := r.Recording.Plans()
	for _, planned := range drifted {
		c.drift[planned.Entry] = planned.Plan
	}
	c.isolator = &isolator{
		contracts: newContractIndex(r.Contracts), own: findings.Own, repairs: map[*traffic.Exchange]*repair{},
	}
	trials := c.plan()
	if len(trials) > 0 {
		if err := c.finishAll(ctx, failed, finish); err != nil {
			return failed, err
		}
		trials = c.plan() // there may be more answers now
	}
	for _, session := range r.Recording.Sessions {
		own := slices.DeleteFunc(slices.Clone(trials), func(t *findingTrial) bool { return t.entry.Session != session })
		if err := c.run(ctx, own); err != nil {
			return failed, err
		}
	}
	applyVerdicts(trials, r.unrunTypes())
	return slices.DeleteFunc(failed, func(entry *recording.Entry) bool {
		return isExplainedByTrial(entry, trials) || c.explainByWholeAnswer(entry)
	}), nil
}

// plan lists a trial for each finding and each call that has a place for it.
func (c *checker) plan() []*findingTrial {
	var trials []*findingTrial
	entries := c.Recording.Where(func(e *recording.Entry) bool { return e.Unchecked == nil && !e.IsMeantToFail })
	for i, f := range slices.Concat(c.Own, c.Foreign) {
		if f.Event == 0 {
			continue
		}
		for _, entry := range entries {
			trial := &findingTrial{finding: f, isOwn: i < len(c.Own), entry: entry}
			c.isolate(trial)
			if len(trial.answers) > 0 {
				trials = append(trials, trial)
			}
		}
	}
	return trials
}

// isolate fills in the answers of a trial's call that have a place for its finding.
func (c *checker) isolate(trial *findingTrial) {
	f := trial.finding
	isolate := c.isolator.putIn
	if trial.isOwn {
		isolate = c.isolator.leaveIn
	}
	trial.answers = map[*traffic.Exchange]isolated{}
	for _, e := range trial.entry.All() {
		endpoint := c.isolator.contracts.endpointOf(e)
		var answer isolated
		switch {
		case slices.ContainsFunc(f.Contracts, func(id schema.ID) bool { return Covers(id, f.Kind, endpoint) }):
			answer = isolate(f, e)
		case !trial.isOwn && trial.entry.Call.Operation.Writes():
			answer = c.isolator.putInSameObject(f, e)
		}
		if len(answer.reached) > 0 {
			trial.answers[e] = answer
		}
	}
}

func (c *checker) finishAll(ctx context.Context, failed []*recording.Entry, finish Finisher) error {
	repaired := c.isolator.repaired(c.Recording.Exchanges())
	for _, entry := range failed {
		if entry.Unchecked != nil {
			continue // it panicked on a fault, and no change cut it short
		}
		if err := finish(ctx, entry, repaired); err != nil {
			return c.explain(err, entry)
		}
	}
	return nil
}

// run gives each trial of one session its verdict.
func (c *checker) run(ctx context.Context, trials []*findingTrial) error {
	const spares = 1
	if len(trials) == 0 {
		return nil
	}
	rp := c.newReplayer(ctx, trials[0].entry.Session, c.isolator.repaired(c.Recording.Exchanges()), spares)
	defer rp.close()
	var entries []*recording.Entry
	index := map[*recording.Entry]int{}
	for _, trial := range trials {
		if _, listed := index[trial.entry]; !listed {
			index[trial.entry] = len(entries)
			entries = append(entries, trial.entry)
		}
	}
	baselines, err := rp.baselines(ctx, entries)
	if err != nil {
		return err
	}
	if err := rp.addColdReplays(ctx, lackingAnswers(trials, baselines, index)); err != nil {
		return err
	}
	c.Progress("trying each change by itself")
	return rp.explain(inParallel(ctx, len(trials), func(i int) error {
		return c.try(ctx, rp, trials[i], baselines[index[trials[i].entry]])
	}))
}

// lackingAnswers returns the baselines whose warm replay did without an answer that some trial changes.
func lackingAnswers(trials []*findingTrial, baselines []*baseline, index map[*recording.Entry]int) []*baseline {
	var lacking []*baseline
	for _, t := range trials {
		if base := baselines[index[t.entry]]; base.lacks(slices.Collect(maps.Keys(t.answers))) {
			lacking = append(lacking, base)
		}
	}
	return collect.Distinct(lacking)
}

func (c *checker) try(ctx context.Context, rp *replayer, t *findingTrial, base *baseline) (err error) {
	t.Verdict = unknown("the call does not replay without the change")
	switch {
	case base.isSound():
		t.tried, err = rp.try(ctx, base, t.changes())
	case t.isOwn && t.entry.Failed() && base.warm.Unmatched:
		err = c.blameUnfinished(ctx, rp, t, base)
	}
	if t.Impact == finding.Unread {
		err = t.lookWithMarker(ctx, rp, base)
	}
	if t.isOwn {
		t.Verdict = c.byLiveRead(t)
	}
	t.PutIn = t.Proven && !t.isOwn
	return err
}

func (t *findingTrial) changes() replay.Changes {
	changes := replay.Changes{}
	for exchange, isolated := range t.answers {
		changes[exchange] = isolated.answer()
	}
	return changes
}

func isExplainedByTrial(entry *recording.Entry, trials []*findingTrial) bool {
	return slices.ContainsFunc(trials, func(t *findingTrial) bool {
		return t.entry == entry && t.isOwn && t.Proven && t.Impact.Fails()
	})
}

// explainByWholeAnswer gives a live failure to a finding about a whole answer, such as its status, if there is one.
func (c *checker) explainByWholeAnswer(entry *recording.Entry) bool {
	for _, f := range c.Own {
		isOfFinding := func(e *traffic.Exchange) bool {
			return slices.ContainsFunc(f.Contracts, func(id schema.ID) bool { return c.isolator.contracts.isOf(id, e) })
		}
		if len(f.Path) == 0 && f.Severity > finding.Info && slices.ContainsFunc(entry.All(), isOfFinding) {
			f.ApplyVerdict(c.Verdict(entry))
			return true
		}
	}
	return false
}
