// Package trial answers a provider's reads from a recording with one thing
// changed, and compares the outcome with that of the unchanged replay.
package trial

import (
	"context"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/drift/drift/internal/estate"
	"github.com/drift/drift/internal/support/rescue"
)

// DefaultTimeout is how long a replayed read may take, where it should take milliseconds.
const DefaultTimeout = 8 * time.Second

// lab runs several providers of one binary at once. A panic ends a provider,
// and starting one takes as long as many trials, so spares are kept warm.
type lab struct {
	program   *estate.Program
	recording *estate.Recording
	timeout   time.Duration
	shared    *tape
	// repaired is what every replay starts from, Configure's too.
	repaired bodies

	idle     chan *bench
	spares   chan *bench
	stop     context.CancelFunc
	starting sync.WaitGroup
}

// bench is one configured provider.
type bench struct {
	*estate.Session
	replayer
	// err is why it did not start.
	err error
	// stale is set while it is configured from changed answers.
	stale bool
}

// workers has one more than there are cores, since a hang uses none.
func workers() int {
	const most = 8
	return min(runtime.GOMAXPROCS(0)+1, most)
}

func open(ctx context.Context, program *estate.Program, recording *estate.Recording, timeout time.Duration, repaired bodies, spares int) *lab {
	l := &lab{program: program, recording: recording, timeout: timeout, shared: newTape(recording.Reads...), repaired: repaired}
	l.idle = make(chan *bench, workers())
	l.spares = make(chan *bench)
	ctx, l.stop = context.WithCancel(ctx)
	for range spares {
		l.starting.Go(func() { l.keepSpare(ctx) })
	}
	return l
}

func (l *lab) keepSpare(ctx context.Context) {
	for ctx.Err() == nil {
		b := &bench{}
		b.play(l.unchanged())
		b.err = rescue.Try(func() error { return l.start(ctx, b) })
		select {
		case l.spares <- b:
		case <-ctx.Done():
			b.close()
		}
	}
}

func (l *lab) start(ctx context.Context, b *bench) error {
	session, err := l.program.Start(ctx, l.recording.SettingsFor(l.program), b)
	if err != nil {
		return err
	}
	b.Session = session
	return b.Configure(ctx)
}

func (l *lab) unchanged() *playback {
	return &playback{own: l.shared, shared: l.shared, changed: l.repaired, varies: map[place]bool{}, learning: true}
}

func (b *bench) close() {
	if b.Session != nil {
		b.Close()
	}
}

// close ends every provider.
func (l *lab) close() {
	l.stop()
	l.starting.Wait()
	for len(l.idle) > 0 {
		(<-l.idle).close()
	}
}

func (l *lab) take(ctx context.Context) (*bench, error) {
	var b *bench
	select {
	case b = <-l.idle:
	default:
		select {
		case b = <-l.idle:
		case b = <-l.spares:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	if b.err == nil && b.stale {
		b.play(l.unchanged())
		b.err = b.Configure(ctx)
		b.stale = false
	}
	if b.err != nil {
		b.close()
	}
	return b, b.err
}

// replay reads a subject once. With fromTheStart, the provider is configured
// anew first, and so repeats the calls that it makes only once.
func (l *lab) replay(ctx context.Context, subject *estate.Subject, p *playback, fromTheStart bool) (estate.Outcome, error) {
	b, err := l.take(ctx)
	if err != nil {
		return estate.Outcome{}, err
	}
	outcome := l.read(ctx, b, subject, p, fromTheStart)
	// From here on, a late request touches nothing that the caller reads.
	b.play(l.unchanged())
	l.release(b, outcome)
	return outcome, ctx.Err()
}

func (l *lab) release(b *bench, last estate.Outcome) {
	if last.Crash() != nil {
		b.close()
	} else {
		l.idle <- b
	}
}

func (l *lab) read(ctx context.Context, b *bench, subject *estate.Subject, p *playback, fromTheStart bool) estate.Outcome {
	if l.program.SchemaOf(subject) == nil {
		return estate.Outcome{Err: errNoSuchType}
	}
	p.shared = l.shared
	if p.complete == nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, l.timeout)
		defer cancel()
	}
	b.play(p)
	if fromTheStart {
		b.stale = true
		if err := b.Configure(ctx); err != nil {
			return estate.Outcome{Err: err}
		}
	}
	return b.Read(ctx, subject)
}

// each does some jobs, several at once, until one fails.
func each(ctx context.Context, count int, job func(ctx context.Context, i int) error) error {
	group, stopped := errgroup.WithContext(ctx)
	group.SetLimit(workers())
	for i := 0; i < count && stopped.Err() == nil; i++ {
		group.Go(func() error {
			return rescue.Try(func() error { return job(ctx, i) })
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
