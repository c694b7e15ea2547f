// Package schedule repeats a job at an interval or by a cron expression.
package schedule

import (
	"context"
	"fmt"
	"time"

	"github.com/robfig/cron/v3"
)

// Schedule says when a job runs.
type Schedule struct {
	// next returns when the run after one that started at last is due.
	next        func(last time.Time) time.Time
	immediately bool
}

// Every runs a job at once, and then an interval after each start.
func Every(interval time.Duration) Schedule {
	return Schedule{next: func(last time.Time) time.Time { return last.Add(interval) }, immediately: true}
}

// Cron runs a job at the times of a five-field expression, in local time
// unless it starts with CRON_TZ=. A time that passes during a run is skipped.
func Cron(expression string) (Schedule, error) {
	parsed, err := cron.ParseStandard(expression)
	if err != nil {
		return Schedule{}, fmt.Errorf("%q is not a cron expression (%w); write five fields, such as \"17 * * * *\"",
			expression, err)
	}
	if parsed.Next(time.Now()).IsZero() {
		return Schedule{}, fmt.Errorf("the cron expression %q never comes due; check its day and month", expression)
	}
	return Schedule{next: func(time.Time) time.Time { return parsed.Next(time.Now()) }}, nil
}

// Run calls job, one call at a time, until ctx ends. Each call returns the schedule
// from then on, and waiting is told when the next is due.
func (s Schedule) Run(ctx context.Context, job func() Schedule, waiting func(until time.Time)) {
	due := time.Now()
	if !s.immediately {
		due = s.next(due)
		waiting(due)
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(due)):
		}
		started := time.Now()
		s = job()
		if ctx.Err() != nil {
			return
		}
		due = s.next(started)
		waiting(due)
	}
}
