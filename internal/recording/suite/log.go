package suite

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/drift/drift/internal/proxy"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/traffic"
)

// Log keeps every exchange of a live run, with the time of its request. It is safe for concurrent use.
type Log struct {
	mutex sync.Mutex
	sent  []sentExchange
	// unanswered is why the first request that got no answer did not.
	unanswered error
}

type sentExchange struct {
	*traffic.Exchange
	at time.Time
}

// Around returns a transport that logs what passes through another.
func (l *Log) Around(next http.RoundTripper) http.RoundTripper { return logged{log: l, next: next} }

type logged struct {
	log  *Log
	next http.RoundTripper
}

func (t logged) RoundTrip(r *http.Request) (*http.Response, error) {
	l := t.log
	at := time.Now()
	capture := proxy.Capture{Next: t.next}
	capture.Saw = func(e traffic.Exchange) {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.sent = append(l.sent, sentExchange{Exchange: &e, at: at})
	}
	capture.Failed = func(_ traffic.Request, err error) {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.unanswered = cmp.Or(l.unanswered, err)
	}
	return capture.RoundTrip(r)
}

// Unanswered says why some request got no answer, or is nil.
func (l *Log) Unanswered() error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.unanswered
}

//nolint:unparam // a Source may fail
func (l *Log) reelsFor(_ context.Context, tests []*Test) (map[*Test][]reel, error) {
	l.mutex.Lock()
	sent := slices.Clone(l.sent)
	l.mutex.Unlock()
	slices.SortStableFunc(sent, func(a, b sentExchange) int { return a.at.Compare(b.at) })
	var exchanges []*traffic.Exchange
	for _, e := range sent {
		exchanges = append(exchanges, e.Exchange)
	}
	all := replay.NewReel(exchanges)
	indexAt := func(moment time.Time) int {
		index, _ := slices.BinarySearchFunc(sent, moment, func(e sentExchange, t time.Time) int { return e.at.Compare(t) })
		return index
	}
	whole := reel{
		open: func() (*replay.Reel, error) { return all, nil },
		span: func(began, ended time.Time) (from, to int) { return indexAt(began), indexAt(ended) },
	}
	reels := map[*Test][]reel{}
	for _, test := range tests {
		reels[test] = []reel{whole}
	}
	return reels, nil
}
