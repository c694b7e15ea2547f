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
func (c *checker) byLiveRead(t *findingTrial, hybrid finding.Verdict) finding.Verdict {
	live := t.entry.Outcome
	switch {
	case hybrid.Impact == finding.Unread:
		return hybrid
	case !live.Succeeded() && failsAlike(hybrid, c.Verdict(t.entry)):
		return hybrid
	case !live.Succeeded():
		hybrid.Proven = false
		hybrid.Addresses = nil
		return hybrid
	case hybrid.Impact != finding.ZeroValue:
		// The live read has the change too, so at the least it does not fail on it.
		return finding.Verdict{Impact: finding.ZeroValue}
	}
	changed := c.changedLive(t)
	moved := slices.DeleteFunc(slices.Clone(hybrid.Attributes), func(attribute string) bool {
		return !slices.ContainsFunc(changed, func(other string) bool { return provider.Overlap(attribute, other) })
	})
	if len(moved) == 0 {
		return finding.Verdict{Impact: finding.ZeroValue}
	}
	addresses := []string{t.entry.Call.Address}
	return finding.Verdict{Impact: finding.ZeroValue, Proven: true, Addresses: addresses, Attributes: moved}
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
	verdict, err := rp.try(ctx, base, changes)
	if verdict.Impact != finding.Unread {
		t.verdict = finding.Verdict{Impact: finding.ZeroValue, Attributes: verdict.Attributes}
	}
	return err
}
