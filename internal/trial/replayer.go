package trial

import (
	"context"
	"maps"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/replay"
)

var configure = &provider.Call{Operation: provider.Configure}

// replayer replays the calls of one session on a pool of configured providers.
type replayer struct {
	Runner
	session *recording.Session
	// entries are all those of the session.
	entries []*recording.Entry
	pool    *pool
	// shared has the exchanges of every call.
	shared replay.Tape
	// base has the changes that every replay starts from, Configure's too.
	base replay.Changes
}

// newReplayer returns one that the caller closes.
func (r Runner) newReplayer(ctx context.Context, session *recording.Session, base replay.Changes, spares int) *replayer {
	own := r.Recording.Of(session)
	rp := &replayer{Runner: r, session: session, entries: own.Entries, shared: replay.NewTape(own.Exchanges()), base: base}
	rp.pool = newPool(ctx, spares, rp.startWorker)
	return rp
}

func (rp *replayer) close() { rp.pool.close() }

// explain words an error that stopped all trials.
func (rp *replayer) explain(err error) error { return rp.Runner.explain(err, rp.entries[0]) }

func (rp *replayer) startWorker(ctx context.Context) (*worker, error) {
	w := &worker{api: &replay.Transport{}}
	var err error
	plugin := rp.Plugins[rp.session]
	w.driver, err = plugin.Start(ctx, rp.session.SettingsFor(plugin), w.api)
	return w, err
}

// idlePlayer answers a provider between calls, where it touches no trial's log.
func (rp *replayer) idlePlayer() *replay.Player {
	return replay.NewPlayer(replay.Script{Shared: rp.shared, Changes: rp.base, Match: replay.Loosely})
}

// take returns a worker that is configured, from unchanged answers.
func (rp *replayer) take(ctx context.Context) (*worker, error) {
	w, err := rp.pool.take(ctx)
	if err != nil || w.isConfigured {
		return w, err
	}
	w.api.Play(rp.idlePlayer())
	w.isConfigured = true
	outcome := w.driver.Run(ctx, configure)
	if !outcome.Succeeded() {
		w.driver.Close()
	}
	return w, outcome.Err
}

// run is what came of one replay.
type run struct {
	provider.Outcome
	replay.Log
}

// replayOn makes a call on one worker, which it first configures if need be. The script's changes add to the base.
func (rp *replayer) replayOn(ctx context.Context, w *worker, call *provider.Call, script replay.Script) run {
	ctx, cancel := context.WithTimeout(ctx, rp.Timeout)
	defer cancel()
	changes := replay.Changes{}
	maps.Copy(changes, rp.base)
	maps.Copy(changes, script.Changes)
	script.Changes = changes
	script.Shared = rp.shared
	player := replay.NewPlayer(script)
	w.api.Play(player)
	defer w.api.Play(rp.idlePlayer())
	if !w.isConfigured {
		w.isConfigured = true
		if outcome := w.driver.Run(ctx, configure); !outcome.Succeeded() {
			return run{outcome, player.Log()}
		}
	}
	outcome := w.driver.Run(ctx, call)
	return run{outcome, player.Log()}
}

// replayWarm makes a call on a provider that may have made others.
func (rp *replayer) replayWarm(ctx context.Context, call *provider.Call, script replay.Script) (run, error) {
	w, err := rp.take(ctx)
	if err != nil {
		return run{}, err
	}
	result := rp.replayOn(ctx, w, call, script)
	rp.pool.release(w, result.Outcome)
	return result, ctx.Err()
}

// replayCold makes a call on a new provider, which thus repeats the requests that it makes only once.
// An engine configures a process only once, and so does drift.
func (rp *replayer) replayCold(ctx context.Context, call *provider.Call, script replay.Script) (run, error) {
	w, err := rp.pool.takeFresh(ctx, nil)
	if err != nil {
		return run{}, err
	}
	result := rp.replayOn(ctx, w, call, script)
	if len(script.Changes) == 0 && result.Succeeded() {
		rp.pool.release(w, result.Outcome)
	} else {
		w.driver.Close() // it may remember a changed answer
	}
	return result, ctx.Err()
}

// try is one trial: it replays a baseline's call with some answers changed.
func (rp *replayer) try(ctx context.Context, base *baseline, changes replay.Changes) (finding.Verdict, error) {
	replayCall := rp.replayWarm
	for exchange := range changes {
		if base.isAskedOnce(exchange) {
			replayCall = rp.replayCold
		}
	}
	script := replay.Script{Own: base.tape, Changes: changes, Volatile: base.volatile}
	trial, err := replayCall(ctx, base.entry.Call, script)
	if err != nil {
		return finding.Verdict{}, err
	}
	verdict := judge(base, trial, changes)
	if verdict.Impact == finding.Panic {
		verdict = rp.verdictOfFailure(base.entry, trial.Outcome)
	}
	return verdict, nil
}
