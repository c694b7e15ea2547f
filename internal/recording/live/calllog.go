package live

import (
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/drift/drift/internal/proxy"
	"github.com/drift/drift/internal/traffic"
)

// calls is what passed between a provider and its API during one attempt.
type calls struct {
	exchanges []*traffic.Exchange
	// unanswered is why some request got no answer.
	unanswered error
	// pending counts the requests that the API had not finished answering, and lastSent is when the latest left.
	pending  int
	lastSent time.Time
	// abandoned counts those that the provider gave up before their answer began.
	abandoned int
	// elapsed is how long the attempt took, waited how much of that was
	// the API's, and lastWait the API's time for the last request.
	elapsed, waited, lastWait time.Duration
}

// any reports whether some request came through drift, answered or not.
func (c calls) any() bool {
	return len(c.exchanges) > 0 || c.unanswered != nil || c.pending+c.abandoned > 0
}

// callLog gathers the calls of the attempt that is going on, from the proxy's goroutines.
type callLog struct {
	mutex   sync.Mutex
	started time.Time
	calls   calls
}

func (l *callLog) reset() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.started = time.Now()
	l.calls = calls{}
}

// read returns the calls so far.
func (l *callLog) read() calls {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	soFar := l.calls
	soFar.exchanges = slices.Clone(soFar.exchanges)
	soFar.elapsed = time.Since(l.started)
	if soFar.pending > 0 {
		soFar.lastWait = time.Since(soFar.lastSent)
		soFar.waited += soFar.lastWait
	}
	return soFar
}

// readWhole is read at the end of a call. It waits for the answers that the provider has
// finished with and the API has not, so that they are not lost or given to the next call.
func (l *callLog) readWhole() calls {
	atEnd := l.read()
	deadline := time.Now().Add(proxy.Grace + time.Second)
	for l.read().pending > 0 && time.Now().Before(deadline) {
		time.Sleep(time.Millisecond)
	}
	later := l.read()
	atEnd.exchanges = later.exchanges
	atEnd.unanswered = later.unanswered
	return atEnd
}

func (l *callLog) capture(upstream http.RoundTripper) proxy.Capture {
	return proxy.Capture{
		Next: upstream,
		Sent: func() {
			l.mutex.Lock()
			defer l.mutex.Unlock()
			l.calls.pending++
			l.calls.lastSent = time.Now()
		},
		Saw: func(e traffic.Exchange) {
			l.end(func(c *calls) { c.exchanges = append(c.exchanges, &e) })
		},
		Abandoned: func() {
			l.end(func(c *calls) { c.abandoned++ })
		},
		Failed: func(_ traffic.Request, err error) {
			l.end(func(c *calls) { c.unanswered = err })
		},
	}
}

// end notes how a request ended, unless it was that of an earlier attempt.
func (l *callLog) end(note func(*calls)) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.calls.pending == 0 {
		return
	}
	l.calls.pending--
	l.calls.lastWait = time.Since(l.calls.lastSent)
	l.calls.waited += l.calls.lastWait
	note(&l.calls)
}
