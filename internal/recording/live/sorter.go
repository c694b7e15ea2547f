package live

import (
	"context"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/traffic"
)

// sorter replays calls in turn, to find out which exchanges are whose.
type sorter struct {
	// driver is nil if it could not be started, or has stopped.
	driver provider.Driver
	player *replay.Player
	// isTaken has the exchanges to share out, and says of each whether some call has asked for it.
	isTaken map[*traffic.Exchange]bool
	// setup has those of Configure.
	setup []*traffic.Exchange
	// models has the last replayed call of each type. It is nil if every call is to be replayed.
	models map[string]*attempt
}

func (r *Recorder) startSorting(ctx context.Context, gathered []*traffic.Exchange, earlier []*attempt) *sorter {
	var before []*traffic.Exchange
	for _, a := range earlier {
		before = append(before, a.All()...)
	}
	script := replay.Script{Own: replay.NewTape(gathered), Shared: replay.NewTape(before)}
	s := &sorter{player: replay.NewPlayer(script), isTaken: map[*traffic.Exchange]bool{}}
	for _, e := range gathered {
		s.isTaken[e] = false
	}
	// A call is replayed only if some traffic was seen to pass through drift. Any other might reach the API.
	if len(gathered) == 0 {
		return s
	}

	signIn := replay.Script{Own: script.Shared, Shared: script.Own, Match: replay.Loosely}
	configuring := replay.NewPlayer(signIn)
	api := &replay.Transport{}
	api.Play(configuring)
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
	s.setup = s.take(configuring.Log())
	api.Play(s.player)
	return s
}

func (s *sorter) close() {
	if s.driver != nil {
		s.driver.Close()
	}
	s.driver = nil
}

// sort gives an attempt its exchanges. It reports whether the call succeeds on requests that are exactly the
// recorded ones.
func (s *sorter) sort(ctx context.Context, a *attempt) bool {
	if s.sortLike(s.models[a.Call.Label()], a) {
		return true
	}
	isSound := s.replay(a, func() provider.Outcome { return s.driver.Run(ctx, a.Call) })
	if isSound && s.models != nil {
		s.models[a.Call.Label()] = a
	}
	return isSound
}

// leftOver counts the exchanges that no call has asked for.
func (s *sorter) leftOver() (count int) {
	for _, isTaken := range s.isTaken {
		if !isTaken {
			count++
		}
	}
	return count
}

// sortPlans does the same for the plans that followed. Few providers ask anything while they plan, so it goes on
// only while some exchange is left over.
func (s *sorter) sortPlans(ctx context.Context, attempts []*attempt) {
	left := s.leftOver()
	for _, a := range attempts {
		if left > 0 && a.Outcome.Plan != nil {
			before := len(a.Exchanges)
			s.replay(a, func() provider.Outcome { return s.driver.Plan(ctx, a.Call, a.Outcome.Instance) })
			left -= len(a.Exchanges) - before
		}
	}
}

func (s *sorter) replay(a *attempt, run func() provider.Outcome) bool {
	if s.driver == nil {
		return false
	}
	outcome := run()
	log := s.player.NextCall()
	if outcome.Stopped() {
		s.close()
	}
	if !outcome.Succeeded() || log.Unmatched {
		return false
	}
	a.Exchanges = append(a.Exchanges, s.take(log)...)
	return true
}

// take returns copies of the gathered exchanges in a log. Any other is one that the live provider had remembered.
func (s *sorter) take(log replay.Log) []*traffic.Exchange {
	var own []*traffic.Exchange
	for _, e := range log.Order {
		if _, isGathered := s.isTaken[e]; isGathered {
			s.isTaken[e] = true
			own = append(own, new(*e))
		}
	}
	return own
}
