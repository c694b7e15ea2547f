package terraform

import (
	"errors"
	"sync"

	"github.com/drift/drift/internal/provider"
)

// backend is the process behind some of a relay's connections.
type backend struct {
	start func() (*driver, error)
	// restarts is set if it is started again after a crash. No call that writes may be made twice.
	restarts bool
	// turn is shared by all calls, but for one that is made again by itself.
	turn sync.RWMutex

	// mutex guards the rest. current is nil while there is no process.
	mutex   sync.Mutex
	current *driver
	panics  []*provider.Crash
}

func (b *backend) running() (*driver, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	var err error
	if b.current == nil {
		b.current, err = b.start()
	}
	return b.current, err
}

// do runs work on the process. A crash ends every call that is going on, and nothing says which one caused it.
// So each is made once more, alone.
func (b *backend) do(work func(*driver) error) error {
	err := b.attempt(b.turn.RLocker(), work)
	if crash, crashed := errors.AsType[*provider.Crash](err); crashed && !crash.TimedOut && b.restarts {
		return b.attempt(&b.turn, work)
	}
	return err
}

func (b *backend) attempt(turn sync.Locker, work func(*driver) error) error {
	turn.Lock()
	defer turn.Unlock()
	d, err := b.running()
	if err != nil {
		return err
	}
	err = work(d)
	if crash, crashed := errors.AsType[*provider.Crash](err); crashed {
		b.discard(d, crash)
	}
	return err
}

func (b *backend) discard(d *driver, crash *provider.Crash) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.current != d {
		return // another call has seen it crash
	}
	d.Close()
	b.current = nil
	if !b.restarts {
		b.start = func() (*driver, error) { return nil, &provider.Crash{Cause: "another call has ended it"} }
	}
	if crash.Panic != "" {
		b.panics = append(b.panics, crash)
	}
}

// close is called once no call is going on.
func (b *backend) close() {
	if b.current != nil {
		b.current.Close()
	}
}
