package trial

import (
	"context"
	"maps"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/traffic"
)

// baseline is the unchanged replay of one call, which its trials are compared with.
type baseline struct {
	entry *recording.Entry
	tape  replay.Tape
	// first is its replay just after Configure.
	first run
	// second is its next replay on the same provider. Most trials run on such a warm provider, and are compared with it.
	second run
	// volatile has the endpoints whose arguments differ from the recording's, as with a time or a nonce.
	volatile map[replay.Endpoint]bool
	// unstable lists the attributes that differ from one replay to the next.
	unstable []string
}

// isSound reports whether a trial can be compared with a replay.
func (r run) isSound() bool { return r.Succeeded() && !r.Unmatched }

func (b *baseline) isSound() bool { return b.second.isSound() }

// isAskedOnce reports whether a provider makes a request only as it starts, and then remembers the answer.
func (b *baseline) isAskedOnce(e *traffic.Exchange) bool {
	return b.first.Served[e] && !b.second.Served[e]
}

// baselines returns one for each entry, in their order.
func (rp *replayer) baselines(ctx context.Context, entries []*recording.Entry) ([]*baseline, error) {
	rp.Progress("replaying the reads unchanged")
	baselines := make([]*baseline, len(entries))
	err := inParallel(ctx, len(entries), func(i int) (err error) {
		baselines[i], err = rp.baseline(ctx, entries[i])
		return err
	})
	return baselines, rp.explain(err)
}

// baseline replays a call twice on one provider: just after it is configured, and again.
func (rp *replayer) baseline(ctx context.Context, entry *recording.Entry) (*baseline, error) {
	w, err := rp.take(ctx)
	if err != nil {
		return nil, err
	}
	b := &baseline{entry: entry, tape: replay.NewTape(entry.All())}
	script := replay.Script{Own: b.tape, Match: replay.Loosely}
	b.first = rp.replayOn(ctx, w, entry.Call, script, atConfigure)
	b.second = b.first
	if b.first.isSound() {
		b.second = rp.replayOn(ctx, w, entry.Call, script, atCall)
		b.unstable = provider.Differences(b.first.State, b.second.State)
	}
	b.volatile = maps.Clone(b.first.Volatile)
	maps.Copy(b.volatile, b.second.Volatile)
	rp.pool.release(w, b.second.Outcome)
	return b, ctx.Err()
}
