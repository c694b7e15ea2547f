package trial

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/mutate"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/support/rescue"
	"github.com/drift/drift/internal/traffic"
)

// branch has the trials of one place in an answer, and leads to those of the places below it.
type branch struct {
	trials   []*planned
	children []*branch
}

// below returns the trials of all the places below a branch.
func (b *branch) below() []*planned {
	var trials []*planned
	for _, child := range b.children {
		trials = append(append(trials, child.trials...), child.below()...)
	}
	return trials
}

// isIgnored reports whether nothing that was done to a value has made a difference, not even another type.
// Then no decoder looks into it, and most likely no code does.
func (b *branch) isIgnored() bool {
	isRetyped := func(p *planned) bool { return p.Event == finding.Retyped }
	matters := func(p *planned) bool { return p.verdict.Impact != finding.Unread }
	return slices.ContainsFunc(b.trials, isRetyped) && !slices.ContainsFunc(b.trials, matters)
}

// takesNewProviders reports whether the branch's answer is asked for only once, so that each replay starts a process.
func (b *branch) takesNewProviders() bool {
	return len(b.trials) > 0 && b.trials[0].base.isAskedOnce(b.trials[0].repeats[0])
}

// scheduler runs the trials of a plan from the top of each answer down.
//
// Below a value that is ignored, the mutations of one kind at one depth are made together, in one replay. If that
// makes no difference either, none of them does. Otherwise they are split, until each that does has had its own. Half
// of all trials can lie below such values, as they do below the managedFields of Kubernetes.
//
// The same goes for an answer that a provider asks for only once, where a replay costs a hundred times as much.
// It assumes that no value there is used without a guard only while a neighbour is set, and then left out of state.
type scheduler struct {
	rp *replayer
	// slots has room for as many replays as the pool has workers.
	slots chan struct{}
	total int
	// done counts the mutations that have a verdict, and replays what it took.
	done, replays atomic.Int64
}

// each does some work for each item, all at once. The replays among it wait for their slots.
func each[T any](ctx context.Context, items []T, work func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, item := range items {
		group.Go(func() error {
			return rescue.Try(func() error { return work(ctx, item) })
		})
	}
	return group.Wait()
}

func (s *scheduler) runBranch(ctx context.Context, b *branch) error {
	if err := each(ctx, b.trials, s.runAlone); err != nil {
		return err
	}
	if b.isIgnored() || b.takesNewProviders() {
		return each(ctx, alike(b.below()), s.runTogether)
	}
	return each(ctx, b.children, s.runBranch)
}

// alike groups the trials of one kind, at one depth of one answer.
func alike(trials []*planned) [][]*planned {
	type likeness struct {
		base   *baseline
		answer *traffic.Exchange
		event  finding.Event
		depth  int
	}
	groups := map[likeness][]*planned{}
	for _, p := range trials {
		key := likeness{base: p.base, answer: p.answer.Exchange, event: p.Event, depth: len(p.path)}
		groups[key] = append(groups[key], p)
	}
	return slices.Collect(maps.Values(groups))
}

func (s *scheduler) runAlone(ctx context.Context, p *planned) (err error) {
	p.verdict, err = s.replay(ctx, p)
	s.count(p)
	return err
}

func (s *scheduler) runTogether(ctx context.Context, trials []*planned) error {
	if len(trials) == 1 {
		return s.runAlone(ctx, trials[0])
	}
	verdict, err := s.replay(ctx, trials...)
	if err != nil {
		return err
	}
	if verdict.Impact != finding.Unread {
		const parts = 4
		return each(ctx, slices.Collect(slices.Chunk(trials, (len(trials)+parts-1)/parts)), s.runTogether)
	}
	for _, p := range trials {
		p.verdict = verdict
		p.together = true
		s.count(p)
	}
	return nil
}

// replay makes the mutations of some trials of one answer.
func (s *scheduler) replay(ctx context.Context, trials ...*planned) (finding.Verdict, error) {
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return finding.Verdict{}, ctx.Err()
	}
	s.replays.Add(1)
	// The changed answer is made only now, since a copy for each planned trial would not fit in memory.
	var edits []mutate.Edit
	for _, p := range trials {
		edits = append(edits, p.edit)
	}
	changed := trials[0].answer.With(edits...)
	changes := replay.Changes{}
	for _, exchange := range trials[0].repeats {
		changes[exchange] = changed
	}
	result, err := s.rp.try(ctx, trials[0].base, changes)
	return result.Verdict, err
}

func (s *scheduler) count(p *planned) {
	s.rp.Progress(fmt.Sprintf("trial %d of %d, on %s", s.done.Add(1), s.total, p.Resource))
}
