package probe

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"time"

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
	retries := r.config.RetriesOf(probe)
	for tries := 1; ; tries++ {
		err := try()
		if err == nil {
			return nil
		}
		var asked time.Duration
		if status, ok := errors.AsType[*statusError](err); ok {
			asked = status.retryAfter
		}
		if !isFinal(err) && tries <= retries.Count && retries.Wait(ctx, tries, asked) == nil {
			continue
		}
		if tries > 1 {
			return fmt.Errorf("after %d tries, %w", tries, err)
		}
		return err
	}
}
