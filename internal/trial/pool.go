package trial

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/support/rescue"
)

// worker is one running provider, whose API is a replay.
type worker struct {
	driver provider.Driver
	api    *replay.Transport
	// isConfigured is set after its one Configure.
	isConfigured bool
}

// pool keeps providers running between replays. It is safe for concurrent use.
type pool struct {
	start func(context.Context) (*worker, error)
	idle  chan *worker
	// spares gives the workers that were started ahead. It is nil if none are.
	spares   chan startedWorker
	stop     context.CancelFunc
	starting sync.WaitGroup
}

type startedWorker struct {
	*worker
	err error
}

// poolSize is one more than there are cores, since a hang uses none.
func poolSize() int {
	const most = 8 // each provider may take a gigabyte
	return min(runtime.GOMAXPROCS(0)+1, most)
}

const (
	// longReplay is more than a provider takes to work through a call. It is waiting then, as between two polls.
	longReplay = 500 * time.Millisecond
	// mostWaiting is how many more providers may run while they only wait.
	mostWaiting = 8
)

// newPool returns a pool, which the caller closes. A panic ends a provider, and starting
// one takes as long as many trials, so it keeps the given number of spares ready.
func newPool(ctx context.Context, spares int, start func(context.Context) (*worker, error)) *pool {
	p := &pool{start: start, idle: make(chan *worker, poolSize()+mostWaiting)}
	ctx, p.stop = context.WithCancel(ctx)
	if spares > 0 {
		p.spares = make(chan startedWorker)
	}
	for range spares {
		p.starting.Go(func() { p.keepSpare(ctx) })
	}
	return p
}

func (p *pool) keepSpare(ctx context.Context) {
	for ctx.Err() == nil {
		var spare startedWorker
		spare.err = rescue.Try(func() (err error) {
			spare.worker, err = p.start(ctx)
			return err
		})
		select {
		case p.spares <- spare:
		case <-ctx.Done():
			if spare.err == nil {
				spare.driver.Close()
			}
		}
	}
}

// take returns a worker, which the caller releases. One that has run before comes first.
func (p *pool) take(ctx context.Context) (*worker, error) {
	select {
	case w := <-p.idle:
		return w, nil
	default:
	}
	return p.takeFresh(ctx, p.idle)
}

// takeFresh returns a worker that has had no call, unless one comes from orElse first. orElse may be nil.
func (p *pool) takeFresh(ctx context.Context, orElse <-chan *worker) (*worker, error) {
	if p.spares == nil {
		return p.start(ctx)
	}
	select {
	case w := <-orElse:
		return w, nil
	case spare := <-p.spares:
		return spare.worker, spare.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// release takes a worker back, unless its last call has stopped it or there are enough.
func (p *pool) release(w *worker, hasStopped bool) {
	if hasStopped {
		w.driver.Close()
		return
	}
	select {
	case p.idle <- w:
	default:
		w.driver.Close()
	}
}

// close ends every provider. All must have been released.
func (p *pool) close() {
	p.stop()
	p.starting.Wait()
	for len(p.idle) > 0 {
		w := <-p.idle
		w.driver.Close()
	}
}
