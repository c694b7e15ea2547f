package trial

import (
	"context"
	"maps"
	"time"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/traffic"
)

var configure = &provider.Call{Operation: provider.Configure}

// replayer replays the calls of one session on a pool of configured providers.
type replayer struct {
	Runner
	session *recording.Session
	// entries and exchanges are all those of the session.
	entries   []*recording.Entry
	exchanges []*traffic.Exchange
	pool      *pool
	// shared has the exchanges of every call.
	shared replay.Tape
	// base has the changes that every replay starts from, Configure's too.
	base replay.Changes
}

// newReplayer returns one that the caller closes.
func (r Runner) newReplayer(
	ctx context.Context, session *recording.Session, base replay.Changes, spares int,
) *replayer {
	own := r.Recording.Of(session)
	rp := &replayer{Runner: r, session: session, entries: own.Entries, exchanges: own.Exchanges(), base: base}
	rp.shared = replay.NewTape(rp.exchanges)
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
	player := rp.idlePlayer()
	w.api.Play(player)
	w.isConfigured = true
	outcome := w.driver.Run(ctx, configure)
	if outcome.Succeeded() {
		return w, nil
	}
	w.driver.Close()
	if request := rp.unrecordedIn(player.Log(), rp.session); request != "" {
		return w, UnrecordedError{Request: request}
	}
	return w, outcome.Err
}

// run is what came of one replay.
type run struct {
	provider.Outcome
	replay.Log
	// planning is the outcome of the plan that followed. It has no status if none was made from recorded answers.
	planning provider.Outcome
	// hasStopped is set if either has ended the provider.
	hasStopped bool
	// duration is that of the call alone.
	duration time.Duration
}

// question is one replay to make.
type question struct {
	call   *provider.Call
	script replay.Script
	// wait is how long the call is known to take, which adds to the timeout.
	wait time.Duration
	// needsPlan says whether a call that has succeeded is to be followed by a plan. It may be nil, for no.
	needsPlan func(run) bool
}

// replayOn makes a call on one worker, which it first configures if need be. The script's changes add to the base.
func (rp *replayer) replayOn(ctx context.Context, w *worker, q question) run {
	ctx, cancel := context.WithTimeout(ctx, rp.Timeout+q.wait)
	defer cancel()
	script := q.script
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
			return run{Outcome: outcome, Log: player.Log(), hasStopped: true}
		}
	}
	started := time.Now()
	r := run{Outcome: w.driver.Run(ctx, q.call)}
	r.duration = time.Since(started)
	r.Log = player.Log()
	r.hasStopped = r.Stopped()
	if !r.isSound() || q.needsPlan == nil || !q.needsPlan(r) {
		return r
	}
	planning := w.driver.Plan(ctx, q.call, r.Instance)
	r.hasStopped = planning.Stopped()
	if log := player.Log(); !log.Unmatched {
		r.Log = log
		r.planning = planning
	}
	return r
}

// replayWarm makes a call on a provider that may have made others.
func (rp *replayer) replayWarm(ctx context.Context, q question) (run, error) {
	w, err := rp.take(ctx)
	if err != nil {
		return run{}, err
	}
	result := rp.replayOn(ctx, w, q)
	rp.pool.release(w, result.hasStopped)
	return result, ctx.Err()
}

// replayCold makes a call on a new provider, which thus repeats the requests that it makes only once.
// An engine configures a process only once, and so does drift.
func (rp *replayer) replayCold(ctx context.Context, q question) (run, error) {
	w, err := rp.pool.takeFresh(ctx, nil)
	if err != nil {
		return run{}, err
	}
	result := rp.replayOn(ctx, w, q)
	if len(q.script.Changes) == 0 && result.Succeeded() {
		rp.pool.release(w, result.hasStopped)
	} else {
		w.driver.Close() // it may remember a changed answer
	}
	return result, ctx.Err()
}

// try is one trial: it replays a baseline's call with some answers changed.
func (rp *replayer) try(ctx context.Context, base *baseline, changes replay.Changes) (tried, error) {
	return rp.tryCall(ctx, base, base.entry.Call, changes)
}

// tryCall is try where the call itself may have been changed.
func (rp *replayer) tryCall(
	ctx context.Context, base *baseline, call *provider.Call, changes replay.Changes,
) (tried, error) {
	replayCall := rp.replayWarm
	for exchange := range changes {
		if base.isAskedOnce(exchange) {
			replayCall = rp.replayCold
		}
	}
	q := question{call: call, wait: base.duration}
	q.script = replay.Script{Own: base.tape, Changes: changes, Volatile: base.volatile}
	// The same state gives the same plan, unless it is the plan that gets the changed answer.
	q.needsPlan = func(r run) bool {
		return base.hasPlan() && (!r.wasServed(changes) || len(provider.Differences(base.warm.State, r.State)) > 0)
	}
	trial, err := replayCall(ctx, q)
	if err != nil {
		return tried{}, err
	}
	base.spent.Add(int64(trial.duration))
	state := trial.State
	if trial.planning.Err != nil {
		trial.Outcome = trial.planning
		trial.State = state
	}
	result := judge(base, trial, changes)
	if result.Impact == finding.Panic {
		result.Verdict = rp.verdictOfFailure(base.entry, trial.Outcome)
	}
	if result.Impact.Fails() {
		result.Verdict = withOrphan(result.Verdict, base.entry, trial.Outcome, trial.Order)
	}
	return result, nil
}

// wasServed reports whether the provider got one of the changed answers, if there are any.
func (r run) wasServed(changes replay.Changes) bool {
	for exchange := range changes {
		if r.Served[exchange] {
			return true
		}
	}
	return len(changes) == 0
}
