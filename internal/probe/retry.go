package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/schema"
)

// finalError is a failure that trying again would only repeat.
type finalError string

func (e finalError) Error() string { return string(e) }

func isFinal(err error) bool {
	if status, ok := errors.AsType[*statusError](err); ok {
		return !status.passing()
	}
	cannotStart := errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
	return cannotStart || errors.As(err, new(finalError)) || errors.As(err, new(schema.LimitError))
}

// Retry calls try until it succeeds, fails for good, or the probe's retries are used up.
func (r *Runner) Retry(ctx context.Context, probe *config.Probe, try func() error) error {
	maxWait := time.Duration(r.config.MaxWait)
	pace := &backoff.ExponentialBackOff{
		InitialInterval: min(200*time.Millisecond, maxWait), RandomizationFactor: 0.3, Multiplier: 2, MaxInterval: maxWait,
	}
	retries := *cmp.Or(probe.Retries, &r.config.Retries)
	var last error // the library would wrap it
	attempts := 0
	_, _ = backoff.Retry(ctx, func() (struct{}, error) {
		attempts++
		last = try()
		if isFinal(last) {
			return struct{}{}, backoff.Permanent(last)
		}
		if status, ok := errors.AsType[*statusError](last); ok && status.retryAfter > 0 {
			return struct{}{}, &backoff.RetryAfterError{Duration: min(status.retryAfter, maxWait)}
		}
		return struct{}{}, last
	}, backoff.WithBackOff(pace), backoff.WithMaxTries(uint(retries+1)), backoff.WithMaxElapsedTime(0))
	if last != nil && attempts > 1 {
		return fmt.Errorf("after %d tries, %w", attempts, last)
	}
	return last
}
