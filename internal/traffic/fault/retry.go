package fault

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"
)

// Retries says how often something is tried again after a fault.
type Retries struct {
	Count int
	// MaxWait is the longest wait before one, whatever the API asks for.
	MaxWait time.Duration
}

// Wait pauses before the retry of the given number, from 1. asked is what the API said to wait, or 0.
func (r Retries) Wait(ctx context.Context, retry int, asked time.Duration) error {
	const first = 200 * time.Millisecond
	doubled := first << (retry - 1)
	wait := min(max(doubled, asked), r.MaxWait)
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// RetryAfter returns how long an answer asks its client to wait, or fallback if it does not say.
func RetryAfter(header http.Header, fallback time.Duration) time.Duration {
	text := header.Get("Retry-After")
	// A number that is too large parses as the largest, which is still a request to wait.
	seconds, err := strconv.ParseUint(text, 10, 32)
	if err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	if when, err := http.ParseTime(text); err == nil {
		return max(time.Until(when), 0)
	}
	return fallback
}
