package relay

import (
	"sync"

	"github.com/drift/drift/internal/provider"
)

// Process is a running provider.
type Process interface {
	comparable
	provider.Driver
}

// Backend is the process behind some of a relay's connections.
type Backend[D Process] struct {
	Start func() (D, error)
	// Restarts is set if it is started again after a crash. No call that writes may be made twice.
	Restarts bool
	// turn is shared by all calls, but for one that is made again by itself.
	turn sync.RWMutex

	// mutex guards the rest. current is nil while there is no process.
	mutex   sync.Mutex
	current D
	panics  []*provider.Crash
}

// Running returns the process, which it starts if there is none.
func (b *Backend[D]) Running() (D, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	var err error
	var none D
	if b.current == none {
		b.current, err = b.Start()
	}
	return b.current, err
}

// Do runs work on the process. A crash ends every call that is going on, and nothing says which one caused it.
// So each is made once more, alone.
func (b *Backend[D]) Do(work func(D) error) error {
	err := b.attempt(b.turn.RLocker(), work)
	if outcome := provider.OutcomeOf(err); outcome.Stopped() && outcome.Status != provider.TimedOut && b.Restarts {
		return b.attempt(&b.turn, work)
	}
	return err
}

func (b *Backend[D]) attempt(turn sync.Locker, work func(D) error) error {
	turn.Lock()
	defer turn.Unlock()
	d, err := b.Running()
	if err != nil {
		return err
	}
	err = work(d)
	if outcome := provider.OutcomeOf(err); outcome.Stopped() {
		b.discard(d, outcome.Crash())
	}
	return err
}

func (b *Backend[D]) discard(d D, crash *provider.Crash) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.current != d {
		return // another call has seen it crash
	}
	d.Close()
	var none D
	b.current = none
	if !b.Restarts {
		b.Start = func() (D, error) { return none, &provider.Crash{Cause: "another call has ended it"} }
	}
	if crash.Panic != "" {
		b.panics = append(b.panics, crash)
	}
}

// Finish ends the process, once no call is going on, and tells a transcript what it has seen. That may be nil.
func (b *Backend[D]) Finish(t *provider.Transcript) {
	var none D
	if t != nil {
		t.Crashes = b.panics
		t.Bypassed = b.current != none && b.current.Bypasses()
	}
	if b.current != none {
		b.current.Close()
	}
}
