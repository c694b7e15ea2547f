package trial

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/traffic"
)

// baseline is the unchanged replay of one call, which its trials are compared with.
type baseline struct {
	entry *recording.Entry
	tape  replay.Tape
	// warm is its replay on a provider that has made the call before. Trials are compared with it.
	warm run
	// cold is the log of its replay on a new provider. It is empty unless that could ask for more.
	cold replay.Log
	// volatile has the endpoints whose arguments differ from the recording's, as with a time or a nonce.
	volatile map[replay.Endpoint]bool
	// unstable lists the attributes that differ from one replay to the next.
	unstable []string
	// duration is that of its quicker replay, and spent what its trials have taken so far, in nanoseconds.
	duration time.Duration
	spent    atomic.Int64
}

// isSlow reports whether the provider waits in the call, though it gets every answer at once.
func (b *baseline) isSlow() bool { return b.duration > longReplay }

// hasUsedItsTime bounds the trials of a slow call. Side by side, they then take about four times the timeout.
func (b *baseline) hasUsedItsTime(timeout time.Duration) bool {
	return b.isSlow() && time.Duration(b.spent.Load()) > 4*mostWaiting*timeout
}

// isSound reports whether a trial can be compared with a replay.
func (r run) isSound() bool { return r.Succeeded() && !r.Unmatched }

func (b *baseline) isSound() bool { return b.warm.isSound() }

// isAskedOnce reports whether a provider makes a request only as it starts, and then remembers the answer.
func (b *baseline) isAskedOnce(e *traffic.Exchange) bool {
	return b.cold.Served[e] && !b.warm.Served[e]
}

// hasPlan reports whether the plan of a trial can be compared with the baseline's.
func (b *baseline) hasPlan() bool { return b.warm.planning.Succeeded() }

// unchanged is the question that repeats the recording.
func (b *baseline) unchanged() question {
	return question{call: b.entry.Call, script: replay.Script{Own: b.tape, Match: replay.Loosely}, wait: b.entry.Wait}
}

// lane is some entries, by their index, and how many of them are replayed at a time.
type lane struct {
	jobs  []int
	width int
}

// baselines returns one for each entry, in their order.
func (rp *replayer) baselines(ctx context.Context, entries []*recording.Entry) ([]*baseline, error) {
	rp.Progress("replaying the calls unchanged")
	baselines := make([]*baseline, len(entries))
	// Those that only sleep take no core, so they run beside the others.
	var quick, sleeping []int
	for i, entry := range entries {
		if entry.Wait > 0 {
			sleeping = append(sleeping, i)
		} else {
			quick = append(quick, i)
		}
	}
	lanes := []lane{{jobs: quick, width: poolSize()}, {jobs: sleeping, width: mostWaiting}}
	err := each(ctx, lanes, func(ctx context.Context, l lane) error {
		return atMost(ctx, l.width, len(l.jobs), func(i int) (err error) {
			baselines[l.jobs[i]], err = rp.baseline(ctx, entries[l.jobs[i]])
			return err
		})
	})
	return baselines, rp.explain(err)
}

// baseline replays a call twice on one provider, and then has that plan.
func (rp *replayer) baseline(ctx context.Context, entry *recording.Entry) (*baseline, error) {
	w, err := rp.take(ctx)
	if err != nil {
		return nil, err
	}
	b := &baseline{entry: entry, tape: replay.NewTape(entry.All())}
	first := rp.replayOn(ctx, w, b.unchanged())
	b.warm = first
	if first.isSound() {
		again := b.unchanged()
		again.needsPlan = func(run) bool { return entry.Call.IsPlanned() }
		b.warm = rp.replayOn(ctx, w, again)
		b.unstable = provider.Differences(first.State, b.warm.State)
	}
	b.duration = min(first.duration, b.warm.duration)
	b.volatile = maps.Clone(first.Volatile)
	maps.Copy(b.volatile, b.warm.Volatile)
	rp.pool.release(w, b.warm.hasStopped)
	return b, ctx.Err()
}

// lacks reports whether a sound baseline's warm replay did without one of some exchanges.
func (b *baseline) lacks(exchanges []*traffic.Exchange) bool {
	return b.isSound() && slices.ContainsFunc(exchanges, func(e *traffic.Exchange) bool { return !b.warm.Served[e] })
}

// addColdReplays finds out what each of some calls asks a new provider for. It takes a process for each.
func (rp *replayer) addColdReplays(ctx context.Context, baselines []*baseline) error {
	return rp.explain(inParallel(ctx, len(baselines), func(i int) error {
		b := baselines[i]
		cold, err := rp.replayCold(ctx, b.unchanged())
		if cold.isSound() {
			b.cold = cold.Log
			maps.Copy(b.volatile, cold.Volatile)
		}
		return err
	}))
}
