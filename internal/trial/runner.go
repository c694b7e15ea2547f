package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/rescue"
)

// DefaultTimeout is how long a replayed call may take, where it should take milliseconds.
const DefaultTimeout = 8 * time.Second

// Runner runs trials of one recording.
type Runner struct {
	// Plugins are the binaries to replay to. The calls of a session that has none are not tried.
	Plugins   recording.Plugins
	Recording *recording.Recording
	// Contracts are the recording's own.
	Contracts *schema.Set
	// IsEstate is set if the recording is of the user's own plan, so that no other type matters to them.
	IsEstate bool
	// Timeout is how long a replayed call may take before it counts as a hang.
	Timeout  time.Duration
	Progress func(status string)
}

// unrunTypes is how many types matter, and have no call in the recording.
func (r Runner) unrunTypes() int {
	if r.IsEstate {
		return 0
	}
	return r.Plugins.TypeCount() - r.Recording.TypeCount()
}

// explain words an error that stopped all trials of an entry's session.
func (r Runner) explain(err error, entry *recording.Entry) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if errors.As(err, new(UnrecordedError)) {
		return err
	}
	return fmt.Errorf("the provider could not be started on the recording: %s", r.said(err, entry))
}

// UnrecordedError is that of a provider which cannot be configured without an answer that no recording has.
type UnrecordedError struct{ Request string }

func (e UnrecordedError) Error() string {
	return "the provider could not be started on the recording: it " + e.predicate()
}

func (e UnrecordedError) predicate() string {
	return "asks for " + e.Request + ", which was not recorded"
}

// unrecordedIn names the first request of a replay that had no answer, without the user's data. It may be empty.
func (r Runner) unrecordedIn(log replay.Log, session *recording.Session) string {
	if !log.Unmatched {
		return ""
	}
	return log.FirstUnmatched.Name(r.Plugins[session].Vocabulary().Has)
}

// said words what went wrong with an entry's provider, without a value.
func (r Runner) said(err error, entry *recording.Entry) string {
	return r.Recording.Explain(r.Plugins[entry.Session], err, entry)
}

// inParallel does some jobs, one on each worker of a pool, until one fails.
func inParallel(ctx context.Context, count int, job func(i int) error) error {
	return atMost(ctx, poolSize(), count, job)
}

// atMost does some jobs, no more than width at a time, until one fails.
func atMost(ctx context.Context, width, count int, job func(i int) error) error {
	group, stopped := errgroup.WithContext(ctx)
	group.SetLimit(width)
	for i := 0; i < count && stopped.Err() == nil; i++ {
		group.Go(func() error {
			return rescue.Try(func() error { return job(i) })
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
