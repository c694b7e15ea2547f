package live

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/support/rescue"
	"github.com/drift/drift/internal/traffic"
)

// When calls run side by side, nothing says which of them made a request. So their exchanges are gathered as one,
// and the calls are then replayed in turn, which gives each its own. A call that fails, meets a fault or
// does not replay is made again by itself, where what it met is known.

// parallelism is that of Terraform, which APIs are used to.
const parallelism = 10

// isSlowFor reports whether some more calls like this one would wait longer than it takes to start a provider again.
func (a *attempt) isSlowFor(remaining int) bool {
	const worthIt = 2 * time.Second
	isSound := a.Outcome.Succeeded() && a.Unchecked == nil
	waited := a.calls.waited - a.setupWait
	return isSound && remaining > 1 && waited*time.Duration(remaining) > worthIt
}

// batch is what came of some calls that were to run side by side.
type batch struct {
	sound []*attempt
	// doubtful are to be made again in turn. notMade were not begun, since the provider had stopped.
	doubtful, notMade []*provider.Call
}

// readSideBySide makes calls on a provider that is configured. earlier are its attempts so far.
func (r *Recorder) readSideBySide(ctx context.Context, calls []*provider.Call, earlier []*attempt) batch {
	r.options.Progress(fmt.Sprintf("reading %d resources side by side", len(calls)))
	r.calls.reset()
	outcomes := make([]provider.Outcome, len(calls))
	var stopped atomic.Bool
	var group errgroup.Group
	group.SetLimit(parallelism)
	begun := 0
	for begun < len(calls) && !stopped.Load() && ctx.Err() == nil {
		i := begun
		group.Go(func() error {
			return rescue.Do(func() {
				outcomes[i] = r.driver.Run(ctx, calls[i])
				if outcomes[i].Stopped() {
					stopped.Store(true)
				}
			})
		})
		begun++
	}
	_ = group.Wait() // a call without an outcome is made again
	gathered := r.calls.readWhole().exchanges
	if stopped.Load() {
		r.Close()
	}

	result := batch{notMade: calls[begun:]}
	replayer := r.startSorting(ctx, gathered, earlier)
	defer replayer.close()
	for i, call := range calls[:begun] {
		a := &attempt{Entry: &recording.Entry{Call: call, Outcome: outcomes[i]}, configured: true}
		a.isDiscovered = r.discovered[call]
		if a.Outcome.Succeeded() {
			a.Exchanges = replayer.exchangesOf(ctx, call)
			a.calls.exchanges = a.Exchanges
			a.judge(r.options.Snapshot)
		}
		if len(a.Exchanges) > 0 && a.Unchecked == nil && !a.isWorthRepeating {
			result.sound = append(result.sound, a)
		} else {
			result.doubtful = append(result.doubtful, call)
		}
	}
	return result
}

// sorter replays calls to find out which exchanges are whose.
type sorter struct {
	// driver is nil if it could not be started, or has stopped.
	driver provider.Driver
	player *replay.Player
	// gathered has the exchanges to share out.
	gathered map[*traffic.Exchange]bool
}

func (r *Recorder) startSorting(ctx context.Context, gathered []*traffic.Exchange, earlier []*attempt) *sorter {
	var before []*traffic.Exchange
	for _, a := range earlier {
		before = append(before, a.All()...)
	}
	script := replay.Script{Own: replay.NewTape(gathered), Shared: replay.NewTape(before)}
	s := &sorter{player: replay.NewPlayer(script), gathered: map[*traffic.Exchange]bool{}}
	for _, e := range gathered {
		s.gathered[e] = true
	}
	api := &replay.Transport{}
	api.Play(replay.NewPlayer(replay.Script{Shared: script.Shared, Match: replay.Loosely}))
	settings := r.options.Settings
	settings.IsReplay = true
	driver, err := r.options.Plugin.Start(ctx, settings, api)
	if err != nil {
		return s
	}
	s.driver = driver
	if !driver.Run(ctx, &provider.Call{Operation: provider.Configure}).Succeeded() {
		s.close()
	}
	api.Play(s.player)
	return s
}

func (s *sorter) close() {
	if s.driver != nil {
		s.driver.Close()
	}
	s.driver = nil
}

// exchangesOf returns none unless the call succeeds on requests that are exactly the recorded ones.
func (s *sorter) exchangesOf(ctx context.Context, call *provider.Call) []*traffic.Exchange {
	if s.driver == nil {
		return nil
	}
	outcome := s.driver.Run(ctx, call)
	log := s.player.NextCall()
	if outcome.Stopped() {
		s.close()
	}
	if !outcome.Succeeded() || log.Unmatched {
		return nil
	}
	var own []*traffic.Exchange
	for _, e := range log.Order {
		// Any other is one that the live provider had remembered from an earlier call.
		if s.gathered[e] {
			own = append(own, new(*e))
		}
	}
	return own
}
