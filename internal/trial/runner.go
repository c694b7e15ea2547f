package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/rescue"
)

// DefaultTimeout is how long a replayed call may take, where it should take milliseconds.
const DefaultTimeout = 8 * time.Second

// Runner runs trials of one recording on one provider.
type Runner struct {
	Plugin    provider.Plugin
	Recording *recording.Recording
	// Contracts are the recording's own.
	Contracts *schema.Set
	// Timeout is how long a replayed call may take before it counts as a hang.
	Timeout  time.Duration
	Progress func(status string)
}

// explain words an error that stopped all trials.
func (r Runner) explain(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	said := r.Recording.Explain(r.Plugin, err, r.Recording.Entries[0])
	return fmt.Errorf("the provider could not be started on the recording: %s", said)
}

// inParallel does some jobs, one on each worker of a pool, until one fails.
func inParallel(ctx context.Context, count int, job func(i int) error) error {
	group, stopped := errgroup.WithContext(ctx)
	group.SetLimit(poolSize())
	for i := 0; i < count && stopped.Err() == nil; i++ {
		group.Go(func() error {
			return rescue.Try(func() error { return job(i) })
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
