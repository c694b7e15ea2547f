package suite

import (
	"context"
	"sync/atomic"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/traffic"
)

// lookForRequests has each session make a read, to see that its requests come to drift before it makes any write.
// In a live run, the proxy has shown that.
func (s *sorter) lookForRequests(ctx context.Context) {
	if s.source.span != nil {
		return
	}
	reads := map[*session][]*Call{}
	for _, call := range s.test.Calls {
		if !call.Call.Operation.Writes() {
			own := s.of(call.transcript, s.reel.Exchanges())
			reads[own] = append(reads[own], call)
		}
	}
	for own, calls := range reads {
		s.reach(ctx, own, collect.DistinctBy(calls, func(call *Call) string { return call.Call.Label() }))
	}
}

// reach looks for settings under which one of some reads comes to drift, and gives them to the session.
func (s *sorter) reach(ctx context.Context, own *session, reads []*Call) {
	// One test may read only what needs no API, so others get a try too.
	const mostSearches = 3
	own.mutex.Lock()
	defer own.mutex.Unlock()
	given := own.SettingsFor(s.Plugin)
	if own.isSeen.Load() || s.firstRequest(ctx, given, reads) != nil {
		own.isSeen.Store(true)
		return
	}
	own.searches++
	if own.searches > mostSearches {
		return
	}
	origin := originOf(s.reel.Exchanges())
	for _, change := range amendmentsFor(given, s.Plugin.Description().Config()) {
		if request := s.firstRequest(ctx, change.apply(given, origin), reads); request != nil {
			own.Settings = change.apply(own.Settings, origin+basePathOf(*request, s.reel.Exchanges()))
			own.isSeen.Store(true)
			return
		}
	}
}

// firstRequest returns the first that a new provider sends to drift in some reads, or nil.
func (s *sorter) firstRequest(ctx context.Context, settings provider.Settings, reads []*Call) *traffic.Request {
	const mostReads = 3
	w := s.startWorker(ctx, settings, reads[0])
	defer w.close()
	if w.err != nil {
		return nil
	}
	for _, read := range reads[:min(len(reads), mostReads)] {
		reading, cancel := context.WithTimeout(ctx, s.timeFor(read))
		first := &listener{stop: cancel}
		w.api.Play(first)
		outcome := w.driver.Run(reading, read.Call)
		cancel()
		if request := first.request.Load(); request != nil || outcome.Stopped() {
			return request
		}
	}
	return nil
}

// listener is a replay.Answerer that ends a call at its first request.
type listener struct {
	request atomic.Pointer[traffic.Request]
	stop    context.CancelFunc
}

func (l *listener) Answer(request traffic.Request) *traffic.Exchange {
	l.request.CompareAndSwap(nil, &request)
	l.stop()
	return nil
}
