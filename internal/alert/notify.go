package alert

import (
	"context"
	"errors"

	"github.com/gofrs/flock"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/report"
)

// Run is a check whose outcome Slack is to hear of. One that reaches neither
// Notify nor Withdraw counts as failed, once a later run finds its marker.
type Run struct {
	config *config.Config
	marker *flock.Flock
}

// Begin marks the start of a run. If earlier ones died it tells Slack now, since
// this one may die too, and returns that message. Whatever goes wrong here,
// Notify meets again and reports.
func Begin(ctx context.Context, c *config.Config) (*Run, *Message) {
	run := &Run{config: c}
	unlock, err := lockMemory(ctx, c.Memory)
	defer unlock()
	if err != nil {
		return run, nil
	}
	dead := markersOf(c.Memory).abandoned()
	run.marker = markersOf(c.Memory).add()
	if len(dead) == 0 {
		return run, nil
	}
	m, _ := loadMemory(c.Memory) // empty after an error
	for range dead {
		m.fail(wholeRun, failingParts{killedRun: true}, c.Slack.FailedRuns)
	}
	_ = m.save(c.Memory)
	for _, marker := range dead {
		removeMarker(marker)
	}
	if _, isNews := m.Outbox.Failing[wholeRun]; !isNews {
		return run, nil
	}
	died := &report.Report{}
	died.Fail(wholeRun, errors.New("it was killed or interrupted before it finished; check its time and memory limits"))
	sent, _ := m.send(ctx, c, compose(m.Outbox, died, 0, report.Options{}))
	return run, sent
}

// Withdraw ends a run that was stopped on purpose.
func (run *Run) Withdraw() { removeMarker(run.marker) }

// Notify stores the news in r, and sends one message if any news is waiting.
// It adds its own failures to r, and returns the message that Slack took.
func (run *Run) Notify(ctx context.Context, r *report.Report, options report.Options) *Message {
	c := run.config
	unlock, lockErr := lockMemory(ctx, c.Memory)
	defer unlock()
	if lockErr != nil && ctx.Err() != nil {
		r.Fail(wholeRun, errors.New("interrupted before Slack was told; run it again"))
		return nil
	}
	m, message := draft(c, r, options)
	saveErr := m.save(c.Memory)
	removeMarker(run.marker)
	if saveErr == nil && lockErr != nil {
		r.Notices = append(r.Notices, lockErr.Error())
	}
	if message == nil {
		r.Fail(wholeRun, Ready(c), saveErr)
		return nil
	}
	sent, err := m.send(ctx, c, message)
	r.Fail(wholeRun, err)
	if sent == nil {
		r.Fail(wholeRun, saveErr)
	}
	return sent
}

// Draft returns the message that Notify would send, or nil, and changes nothing.
func Draft(c *config.Config, r *report.Report, options report.Options) *Message {
	_, message := draft(c, r, options)
	return message
}

// draft returns the memory after r, and the message for its outbox if that holds anything.
func draft(c *config.Config, r *report.Report, options report.Options) (*memory, *Message) {
	m, err := loadMemory(c.Memory)
	if err != nil {
		r.Notices = append(r.Notices, err.Error())
	}
	open := m.learn(c, r)
	if m.Outbox.IsZero() {
		return m, nil
	}
	return m, compose(m.Outbox, r, open, options)
}

// send empties the outbox once Slack has taken its message, which it then returns.
func (m *memory) send(ctx context.Context, c *config.Config, message *Message) (*Message, error) {
	if err := deliver(ctx, c, message); err != nil {
		return nil, err
	}
	m.Outbox = newOutbox()
	return message, m.save(c.Memory)
}
