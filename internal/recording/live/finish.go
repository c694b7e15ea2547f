package live

import (
	"context"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/drift/drift/internal/recording/credential"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/traffic"
)

// Finish records the requests that a failed call would have gone on to make. It makes the call again with
// some answers changed, so that it gets past the one that it failed on. What was already recorded is not
// sent again, and the rest goes to the API.
func (r *Recorder) Finish(ctx context.Context, entry *recording.Entry, changes replay.Changes) error {
	var rest callLog
	api := &resumedAPI{live: rest.capture(r.options.Upstream), withheld: r.withheld}
	driver, err := r.options.Plugin.Start(ctx, r.options.Settings, api)
	if err != nil {
		return err
	}
	defer driver.Close()
	script := replay.Script{Own: replay.NewTape(entry.All()), Shared: replay.NewTape(r.Recording.Exchanges())}
	script.Changes = changes
	run := func(call *provider.Call, match replay.Match) (provider.Outcome, []*traffic.Exchange) {
		script.Match = match
		api.player.Store(replay.NewPlayer(script))
		rest.reset()
		outcome, _ := provider.ThenPlan(ctx, driver, call, driver.Run(ctx, call))
		exchanges := rest.readWhole().exchanges
		r.withheld.ApplyAll(exchanges)
		return outcome, exchanges
	}

	// A sign-in has a nonce, and need not be made again. In the call itself, other arguments ask for something else.
	outcome, exchanges := run(&provider.Call{Operation: provider.Configure}, replay.Loosely)
	entry.Setup = slices.Concat(entry.Setup, exchanges)
	if !outcome.Succeeded() {
		return outcome.Err
	}
	_, exchanges = run(entry.Call, replay.Exactly)
	entry.Exchanges = slices.Concat(entry.Exchanges, exchanges)
	return ctx.Err()
}

// resumedAPI answers from a recording where it can, and otherwise from the live API.
type resumedAPI struct {
	player atomic.Pointer[replay.Player]
	live   http.RoundTripper
	// withheld gives a live request the stand-ins that the recorded ones have.
	withheld credential.Withheld
}

// RoundTrip implements http.RoundTripper.
func (a *resumedAPI) RoundTrip(r *http.Request) (*http.Response, error) {
	request, err := traffic.ReadRequest(r)
	if err != nil {
		return nil, err
	}
	a.withheld.Apply(&request)
	if player := a.player.Load(); player != nil {
		if answer := player.Answer(request); answer != nil {
			return replay.Response(r, answer), nil
		}
	}
	return a.live.RoundTrip(r)
}
