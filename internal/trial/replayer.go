package trial

import (
	"context"
	"maps"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/replay"
)

var configure = &provider.Call{Operation: provider.Configure}

// replayer replays the calls of a recording on a pool of configured providers.
type replayer struct {
	Runner
	pool *pool
	// shared has the exchanges of every call.
	shared replay.Tape
	// base has the changes that every replay starts from, Configure's too.
	base replay.Changes
}

// newReplayer returns one that the caller closes.
func (r Runner) newReplayer(ctx context.Context, base replay.Changes, spares int) *replayer {
	rp := &replayer{Runner: r, shared: replay.NewTape(r.Recording.Exchanges()), base: base}
	rp.pool = newPool(ctx, spares, rp.startWorker)
	return rp
}

func (rp *replayer) close() { rp.pool.close() }

func (rp *replayer) startWorker(ctx context.Context) (*worker, error) {
	w := &worker{api: &replay.Transport{}}
	var err error
	w.driver, err = rp.Plugin.Start(ctx, rp.Recording.SettingsFor(rp.Plugin), w.api)
	if err != nil {
		return nil, err
	}
	return w, rp.configure(ctx, w)
}

// configure gives a worker the unchanged answers to its first requests, and closes it if that fails.
func (rp *replayer) configure(ctx context.Context, w *worker) error {
	w.api.Play(rp.idlePlayer())
	outcome := w.driver.Run(ctx, configure)
	w.isStale = false
	if !outcome.Succeeded() {
		w.driver.Close()
	}
	return outcome.Err
}

// idlePlayer answers a provider between calls, where it touches no trial's log.
func (rp *replayer) idlePlayer() *replay.Player {
	return replay.NewPlayer(replay.Script{Shared: rp.shared, Changes: rp.base, Match: replay.Loosely})
}

func (rp *replayer) take(ctx context.Context) (*worker, error) {
	w, err := rp.pool.take(ctx)
	if err == nil && w.isStale {
		err = rp.configure(ctx, w)
	}
	return w, err
}

// start says where a replay begins.
type start uint8

const (
	atCall start = iota
	// atConfigure has the provider repeat the requests that it makes only once.
	atConfigure
)

// run is what came of one replay.
type run struct {
	provider.Outcome
	replay.Log
}

// replayOn makes a call on one worker. The script's changes add to the base.
func (rp *replayer) replayOn(
	ctx context.Context, w *worker, call *provider.Call, script replay.Script, from start,
) run {
	ctx, cancel := context.WithTimeout(ctx, rp.Timeout)
	defer cancel()
	changes := replay.Changes{}
	maps.Copy(changes, rp.base)
	maps.Copy(changes, script.Changes)
	w.isStale = from == atConfigure && len(script.Changes) > 0
	script.Changes = changes
	script.Shared = rp.shared

	player := replay.NewPlayer(script)
	w.api.Play(player)
	defer w.api.Play(rp.idlePlayer())
	if from == atConfigure {
		if outcome := w.driver.Run(ctx, configure); !outcome.Succeeded() {
			return run{outcome, player.Log()}
		}
	}
	outcome := w.driver.Run(ctx, call)
	return run{outcome, player.Log()}
}

// try is one trial: it replays a baseline's call with some answers changed.
func (rp *replayer) try(ctx context.Context, base *baseline, changes replay.Changes) (finding.Verdict, error) {
	w, err := rp.take(ctx)
	if err != nil {
		return finding.Verdict{}, err
	}
	from := atCall
	for exchange := range changes {
		if base.isAskedOnce(exchange) {
			from = atConfigure
		}
	}
	script := replay.Script{Own: base.tape, Changes: changes, Volatile: base.volatile}
	trial := rp.replayOn(ctx, w, base.entry.Call, script, from)
	rp.pool.release(w, trial.Outcome)

	verdict := judge(base, trial, changes)
	if verdict.Impact == finding.Panic {
		verdict = rp.verdictOfFailure(base.entry, trial.Outcome)
	}
	return verdict, ctx.Err()
}
