package trial

import (
	"context"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/replay"
)

// The trial of one of a recording's own findings runs on a hybrid: the live answer, with values that drift made up
// in the place of what has changed. A hybrid shows which change the provider fails on, and which attributes a value
// goes into. Only the live read shows what really happens.

// byLiveRead turns the verdict of such a trial into what the live read bears out.
func (c *checker) byLiveRead(t *findingTrial) finding.Verdict {
	live := t.entry.Outcome
	hybrid := t.Verdict
	switch {
	case hybrid.Impact == finding.Unread:
		return hybrid
	case !live.Succeeded() && failsAlike(hybrid, c.Verdict(t.entry)):
		return hybrid
	case !live.Succeeded() && len(t.fed) > 0:
		return finding.Verdict{Impact: finding.ZeroValue, Attributes: t.fed}
	case !live.Succeeded():
		hybrid.Proven = false
		hybrid.Addresses = nil
		return hybrid
	}
	// The live read has the change too, so at the least it does not fail on it.
	drift := c.drift[t.entry]
	caused := drift.Where(func(attribute string) bool { return provider.OverlapsAny(attribute, t.fed) })
	if !caused.IsEmpty() {
		return verdictOfPlan(t.entry.Call, caused)
	}
	verdict := finding.Verdict{Impact: finding.ZeroValue}
	verdict.PlanIsEmpty = live.Plan != nil && !t.entry.Call.IsDerived() && !isPlanned(*live.Plan, t.fed)
	changed := c.changedLive(t)
	moved := slices.DeleteFunc(slices.Clone(t.fed), func(attribute string) bool {
		return !provider.OverlapsAny(attribute, changed)
	})
	if len(moved) > 0 {
		verdict.Proven = true
		verdict.Addresses = []string{t.entry.Call.Address}
		verdict.Operations = []finding.Operation{t.entry.Call.Operation.Kind()}
		verdict.Attributes = moved
	}
	return verdict
}

// isPlanned reports whether a plan may change one of some attributes. If none is known, any change counts.
func isPlanned(plan provider.Plan, attributes []string) bool {
	isMeant := func(attribute string) bool {
		return len(attributes) == 0 || provider.OverlapsAny(attribute, attributes)
	}
	return !plan.Where(isMeant).IsEmpty()
}

// blameUnfinished is the trial of a call that a change has cut short, and whose later requests were never made.
// Without the change it asks for those. The change is to blame if the call fails as it did only with it.
func (c *checker) blameUnfinished(ctx context.Context, rp *replayer, t *findingTrial, base *baseline) error {
	live := c.Verdict(t.entry)
	result, err := rp.try(ctx, base, t.changes())
	if err == nil && failsAlike(result.Verdict, live) {
		t.Verdict = live
	}
	return err
}

func failsAlike(a, b finding.Verdict) bool {
	isSameLine := func(x, y finding.Site) bool { return x.IsSameLine(y) }
	return a.Impact == b.Impact && slices.EqualFunc(a.Sites, b.Sites, isSameLine)
}

// changedLive returns the attributes to which a live read gave another value than the stored one.
func (c *checker) changedLive(t *findingTrial) []string {
	prior := t.entry.Outcome.Prior
	now := t.entry.Outcome.State
	if prior == nil {
		return nil
	}
	// A new key does harm only where the next plan would undo it.
	if t.finding.Event == finding.Appeared {
		attributes := c.Plugins[t.entry.Session].Description().Type(t.entry.Call.TypeID()).Attributes
		prior = attributes.WithoutComputed(prior)
		now = attributes.WithoutComputed(now)
	}
	return provider.Differences(prior.WithoutBlanks(), now.WithoutBlanks())
}

// lookWithMarker takes over from a trial that made no difference. Where the value was blank anyway, it could not have,
// so this puts a marker there. A provider that reads the marker would miss the value of someone who has set it.
func (t *findingTrial) lookWithMarker(ctx context.Context, rp *replayer, base *baseline) error {
	changes := replay.Changes{}
	for exchange, isolated := range t.answers {
		if marked := isolated.marked(); marked != nil {
			changes[exchange] = marked
		}
	}
	if len(changes) == 0 {
		return nil
	}
	marked, err := rp.try(ctx, base, changes)
	if marked.Impact != finding.Unread {
		t.Verdict = finding.Verdict{Impact: finding.ZeroValue, Attributes: marked.fed}
		t.fed = marked.fed
	}
	return err
}
