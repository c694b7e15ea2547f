package probe

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/drift/drift/internal/config"
)

// Retry calls try until it succeeds, fails for good, or the probe's retries are used up.
func (r *Runner) Retry(ctx context.Context, probe *config.Probe, try func() error) error {
	retries := r.config.RetriesOf(probe)
	tries := 1
	err := try()
	for err != nil && !isFinal(err) && tries <= retries.Count {
		if interrupted := retries.Wait(ctx, tries, askedToWait(err)); interrupted != nil {
			break
		}
		tries++
		err = try()
	}
	if err != nil && tries > 1 {
		return fmt.Errorf("after %d tries, %w", tries, err)
	}
	return err
}

func askedToWait(err error) time.Duration {
	if status, ok := errors.AsType[*statusError](err); ok {
		return status.retryAfter
	}
	return 0
}
