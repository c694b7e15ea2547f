package suite

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/support/phrase"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/fault"
)

// sort replays a test from each of its reels, until one fits, and gives its calls the results of the best.
func (all *sessions) sort(ctx context.Context, test *Test, reels []reel) error {
	for _, call := range test.Calls {
		call.Why = "no cassette has anything of this test's"
	}
	best := -1
	for _, candidate := range reels {
		exchanges, err := candidate.open()
		if err != nil {
			return err
		}
		s := &sorter{sessions: all, test: test, source: candidate, reel: exchanges}
		results := s.run(ctx)
		if score := scoreOf(results); score > best {
			best = score
			test.Cassette = candidate.file
			for i, call := range test.Calls {
				call.Entry = results[i].entry
				call.Why = results[i].why
				call.IsSilent = results[i].isSilent
				call.Unrecorded = results[i].unrecorded
			}
		}
		if !slices.ContainsFunc(results, func(r result) bool { return r.entry == nil }) {
			break
		}
	}
	return nil
}

// result is what came of one call's replay.
type result struct {
	entry           *recording.Entry
	why, unrecorded string
	isSilent        bool
	// lastWrite is where on the reel it left off.
	lastWrite int
}

// scoreOf counts the calls that a reel has answered. One that asked for nothing says nothing of the reel.
func scoreOf(results []result) (score int) {
	for _, r := range results {
		if r.entry != nil && len(r.entry.Exchanges) > 0 {
			score++
		}
	}
	return score
}

// sorter replays one test from one reel.
type sorter struct {
	*sessions
	test   *Test
	source reel
	reel   *replay.Reel

	workers map[*session]*worker
	// taken has the writes that have found their call.
	taken map[int]bool
}

// worker is a provider that has been configured, or has failed to be.
type worker struct {
	// unrecorded names a request of its Configure that had no answer.
	unrecorded string

	driver provider.Driver
	api    *replay.Transport
	setup  []*traffic.Exchange
	err    error
}

func (s *sorter) run(ctx context.Context) []result {
	s.workers = map[*session]*worker{}
	s.taken = map[int]bool{}
	defer func() {
		for own := range s.workers {
			s.dismiss(own)
		}
	}()
	s.lookForRequests(ctx)
	results := make([]result, len(s.test.Calls))
	for i, call := range s.test.Calls {
		results[i] = s.sortCall(ctx, call, s.cueOf(call, results[:i]))
	}
	return results
}

// cueOf goes by the clock in a live run. On a cassette, a call comes after the writes of those that had ended.
func (s *sorter) cueOf(call *Call, earlier []result) replay.Cue {
	cue := replay.Cue{To: len(s.reel.Exchanges()), Taken: s.taken, Names: call.Call.Names()}
	if s.source.span != nil {
		cue.From, cue.To = s.source.span(call.Began, call.Ended)
		return cue
	}
	for i, r := range earlier {
		if s.test.Calls[i].Ended.Before(call.Began) {
			cue.From = max(cue.From, r.lastWrite)
		}
	}
	return cue
}

func (s *sorter) sortCall(ctx context.Context, call *Call, cue replay.Cue) result {
	own := s.of(call.transcript, s.reel.Exchanges())
	failure := result{lastWrite: cue.From}
	isLive := s.source.span != nil
	switch {
	case isLive && cue.From == cue.To && call.Outcome.HasCrashed():
		// It has crashed on its own state, which no replay is needed to show.
		return s.keep(call, &recording.Entry{Session: own.Session, Outcome: call.Outcome}, replay.Taken{}, cue)
	case isLive && cue.From == cue.To:
		failure.why = "none of its requests reached drift"
		failure.isSilent = !call.transcript.Bypassed
		return failure
	case !isLive && call.Call.Operation.Writes() && !own.isSeen.Load() && s.workerOf(ctx, own, call).err == nil:
		failure.why = "no read of the provider's binary sent its requests to drift, so no write is risked"
		return failure
	}
	for _, attempt := range s.cuesFrom(cue) {
		w := s.workerOf(ctx, own, call)
		if w.err != nil {
			failure.why = "the provider's binary could not be configured: " + s.explain(w.err, call, w.setup)
			failure.unrecorded = w.unrecorded
			return failure
		}
		started := time.Now()
		outcome, taken := s.replay(ctx, own, call, attempt)
		why := s.whyUnlike(call, outcome, taken)
		if why == "" {
			entry := &recording.Entry{Session: own.Session, Setup: w.setup, Outcome: outcome}
			entry.Wait = time.Since(started).Truncate(time.Second)
			return s.keep(call, entry, taken, attempt)
		}
		failure.why = cmp.Or(failure.why, why)
		failure.unrecorded = cmp.Or(failure.unrecorded, s.unrecordedIn(taken))
		if len(taken.Exchanges) == 0 || outcome.Status == provider.TimedOut {
			break // no other answer would help, or trying it would take as long
		}
	}
	return failure
}

// cuesFrom returns the ways in which to look for a call's answers, until one gives its recorded outcome.
func (s *sorter) cuesFrom(first replay.Cue) []replay.Cue {
	var cues []replay.Cue
	for _, pace := range []replay.Pace{replay.UpToRelatedWrite, replay.UpToAnyWrite, replay.InOrder} {
		first.Pace = pace
		cues = append(cues, first)
	}
	// A test may have changed or deleted the object by itself, which no call did.
	const mostPassedOver = 2
	later := cues[1]
	for range mostPassedOver {
		later.From = s.reel.NextWrite(later) + 1
		if later.From < later.To {
			cues = append(cues, later)
		}
	}
	return cues
}

func (s *sorter) keep(call *Call, entry *recording.Entry, taken replay.Taken, cue replay.Cue) result {
	entry.Call = call.Call
	entry.Exchanges = taken.Exchanges
	for _, index := range taken.Writes {
		s.taken[index] = true
	}
	switch {
	case call.Outcome.Succeeded():
		entry.Outcome = call.Outcome // which has its plan
	case !s.test.Failed:
		entry.IsMeantToFail = true
	case len(entry.Exchanges) > 0:
		last := entry.Exchanges[len(entry.Exchanges)-1]
		if kind := fault.Of(*last); kind != fault.None {
			entry.Unchecked = fault.Error{Kind: kind, Status: last.Status}
		}
	}
	return result{entry: entry, lastWrite: slices.Max(append(taken.Writes, cue.From))}
}

// workerOf starts and configures a provider for a session, unless it has one.
func (s *sorter) workerOf(ctx context.Context, own *session, call *Call) *worker {
	if w := s.workers[own]; w != nil {
		return w
	}
	own.mutex.Lock()
	settings := own.SettingsFor(s.Plugin)
	own.mutex.Unlock()
	s.workers[own] = s.startWorker(ctx, settings, call)
	return s.workers[own]
}

// startWorker returns one that the caller closes. call is the first that it is to make.
func (s *sorter) startWorker(ctx context.Context, settings provider.Settings, call *Call) *worker {
	w := &worker{api: &replay.Transport{}}
	cue := replay.Cue{To: len(s.reel.Exchanges()), Pace: replay.InOrder}
	if s.source.span != nil {
		cue.From, cue.To = s.source.span(call.transcript.Began, call.Ended)
	}
	take := s.reel.Take(cue)
	w.api.Play(take)
	w.driver, w.err = s.Plugin.Start(ctx, settings, w.api)
	if w.err != nil {
		return w
	}
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	w.err = w.driver.Run(ctx, &provider.Call{Operation: provider.Configure}).Err
	w.setup = take.Result().Exchanges
	w.unrecorded = s.unrecordedIn(take.Result())
	return w
}

func (w *worker) close() {
	if w.driver != nil {
		w.driver.Close()
	}
}

func (s *sorter) dismiss(own *session) {
	s.workers[own].close()
	delete(s.workers, own)
}

// timeFor allows for a provider that sleeps whatever the API says, as it did in the test.
func (s *sorter) timeFor(call *Call) time.Duration {
	const longestSleep = time.Minute
	return s.Timeout + min(call.Ended.Sub(call.Began), longestSleep)
}

// replay needs a session's worker to be configured.
func (s *sorter) replay(
	ctx context.Context, own *session, call *Call, cue replay.Cue,
) (provider.Outcome, replay.Taken) {
	w := s.workers[own]
	take := s.reel.Take(cue)
	w.api.Play(take)
	ctx, cancel := context.WithTimeout(ctx, s.timeFor(call))
	defer cancel()
	outcome := w.driver.Run(ctx, call.Call)
	if outcome.Stopped() {
		s.dismiss(own)
	}
	return outcome, take.Result()
}

// whyUnlike says how a replay differs from the call as it was made, or is empty.
//
// What the provider computes may differ, but for the resource's names. A replay skips the answers for which a provider
// would wait, and so may have a later status or time than the test had.
func (s *sorter) whyUnlike(call *Call, replayed provider.Outcome, taken replay.Taken) string {
	recorded := call.Outcome
	// A provider that a test serves takes the test with it when it panics, and the relay sees only that it is gone.
	isSameCrash := replayed.Status == provider.Panicked && recorded.Stopped()
	switch {
	case taken.Unmatched != nil:
		return "it asks for " + s.unrecordedIn(taken) + ", which was not recorded"
	case replayed.Status == provider.TimedOut && recorded.Status != provider.TimedOut:
		return fmt.Sprintf("it takes over %s longer than it did; raise trial_timeout", s.Timeout)
	case replayed.Status != recorded.Status && !isSameCrash && replayed.Err != nil:
		return "it fails on the recorded answers: " + s.explain(replayed.Err, call, taken.Exchanges)
	case replayed.Status != recorded.Status && !isSameCrash:
		return "it does not end as it did"
	case s.failsOtherwise(call, replayed, taken):
		return "it fails for another reason than it did"
	}
	attributes := s.Plugin.Description().Type(call.Call.TypeID()).Attributes
	differing := provider.Differences(essence(recorded.State, attributes), essence(replayed.State, attributes))
	if len(differing) > 0 {
		const mostNamed = 3
		return "it gets another " + phrase.Few(differing, mostNamed)
	}
	return ""
}

// unrecordedIn names the first request that had no answer, or is empty.
func (s *sorter) unrecordedIn(taken replay.Taken) string {
	if taken.Unmatched == nil {
		return ""
	}
	return taken.Unmatched.Name(s.Plugin.Vocabulary().Has)
}

// failsOtherwise keeps a test that has failed, as for want of its cassette, from being paired with one that records
// some other error. That would be reported as the API's answer to it.
func (s *sorter) failsOtherwise(call *Call, replayed provider.Outcome, taken replay.Taken) bool {
	if !s.test.Failed || s.source.span != nil || replayed.Status != provider.Failed {
		return false
	}
	return s.explain(replayed.Err, call, taken.Exchanges) != s.explain(call.Outcome.Err, call, taken.Exchanges)
}

// essence returns what is configured in a state, and its id.
func essence(state provider.Object, attributes provider.Attributes) provider.Object {
	kept := attributes.WithoutComputed(state)
	kept["id"] = state["id"]
	return kept.WithoutBlanks()
}

func (s *sorter) explain(err error, call *Call, exchanges []*traffic.Exchange) string {
	live := &recording.Session{Settings: call.transcript.Settings}
	r := &recording.Recording{Sessions: []*recording.Session{live}, Secrets: s.Secrets}
	return r.Explain(s.Plugin, err, &recording.Entry{Call: call.Call, Exchanges: exchanges})
}
