package trial

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/mutate"
	"github.com/drift/drift/internal/support/rescue"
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

// isCostly reports whether each replay of the branch's answer starts a process, or waits.
func (b *branch) isCostly() bool {
	if len(b.trials) == 0 || b.trials[0].target == nil {
		return false
	}
	return b.trials[0].base.isSlow() || b.trials[0].base.isAskedOnce(b.trials[0].target.first())
}

// scheduler runs the trials of a plan from the top of each answer down.
//
// Below a value that is ignored, the mutations of one kind at one depth are made together, in one replay. If that
// makes no difference either, none of them does. Otherwise they are split, until each that does has had its own. Half
// of all trials can lie below such values, as they do below the managedFields of Kubernetes.
//
// The same goes for an answer that a provider asks for only once, where a replay costs a hundred times as much.
// And it goes for a call in which the provider waits. It assumes that no value there is used without a guard only
// while a neighbour is set, and then left out of state.
type scheduler struct {
	rp *replayer
	// working has room for as many replays as the machine can work on, and waiting for those that only wait.
	working, waiting chan struct{}
	total            int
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
	if !b.isIgnored() && !b.isCostly() {
		return each(ctx, b.children, s.runBranch)
	}
	// The likeliest kinds come first, in case a call's time runs out.
	for _, kind := range mutate.Kinds {
		ofKind := slices.DeleteFunc(b.below(), func(p *planned) bool { return p.Event != kind.Event })
		if err := each(ctx, alike(ofKind), s.runTogether); err != nil {
			return err
		}
	}
	return nil
}

// alike groups the trials that are at one depth of one answer.
func alike(trials []*planned) [][]*planned {
	type likeness struct {
		target *target
		depth  int
	}
	groups := map[likeness][]*planned{}
	for _, p := range trials {
		key := likeness{target: p.target, depth: len(p.path)}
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

// replay makes the mutations of some trials of one answer, or of one trial of the call.
func (s *scheduler) replay(ctx context.Context, trials ...*planned) (finding.Verdict, error) {
	leave, err := s.enter(ctx)
	if err != nil {
		return finding.Verdict{}, err
	}
	defer leave()
	first := trials[0]
	if first.base.hasUsedItsTime(s.rp.Timeout) {
		return unknown("the provider waits in each replay of this call, so not every mutation was tried"), nil
	}
	s.replays.Add(1)
	var result tried
	if first.target == nil {
		call := *first.base.entry.Call
		first.kind.Call(&call)
		result, err = s.rp.tryCall(ctx, first.base, &call, nil)
	} else {
		result, err = s.rp.try(ctx, first.base, first.target.changedBy(trials, s.rp.exchanges))
	}
	return result.Verdict, err
}

// enter waits for a turn to work. A replay that takes long is only waiting, and so makes room for another if it can.
func (s *scheduler) enter(ctx context.Context) (leave func(), err error) {
	select {
	case s.working <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	done := make(chan struct{})
	go func() {
		select {
		case <-done:
			<-s.working
			return
		case <-time.After(longReplay):
		}
		select {
		case <-done:
			<-s.working
		case s.waiting <- struct{}{}:
			<-s.working
			<-done
			<-s.waiting
		}
	}()
	return func() { close(done) }, nil
}

func (s *scheduler) count(p *planned) {
	s.rp.Progress(fmt.Sprintf("trial %d of %d, on %s", s.done.Add(1), s.total, p.Resource))
}
