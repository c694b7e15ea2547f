package alert

import (
	"context"
	"maps"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/report"
)

// Notify sends one message, if r holds any news, and remembers that it did.
// It adds its own failures to r, and returns the message that Slack took.
func Notify(ctx context.Context, c *config.Config, r *report.Report, options report.Options) *Message {
	known := recall(c, r)
	n, next := review(known, r, c.Slack)
	var message *Message
	err := Ready(c)
	if !n.empty() {
		message = compose(n, options)
		err = deliver(ctx, c, message)
	}
	if err != nil {
		message, next = nil, untold(known, next)
	}
	r.Fail("", err, next.save(c.Memory))
	return message
}

// Draft returns the message that Notify would send, or nil, and changes nothing.
func Draft(c *config.Config, r *report.Report, options report.Options) *Message {
	n, _ := review(recall(c, r), r, c.Slack)
	if n.empty() {
		return nil
	}
	return compose(n, options)
}

// recall loads the memory, without the probes that are no longer configured.
func recall(c *config.Config, r *report.Report) memory {
	known, err := loadMemory(c.Memory)
	if err != nil {
		r.Notices = append(r.Notices, err.Error())
	}
	configured := map[string]bool{}
	for _, probe := range c.Probes {
		configured[probe.Name] = true
	}
	for _, probe := range r.Probes {
		configured[probe.Name] = true // a merge may run without the configuration
	}
	maps.DeleteFunc(known.Findings, func(_ string, entry alerted) bool { return !configured[entry.Probe] })
	maps.DeleteFunc(known.Failures, func(probe string, _ failure) bool { return !configured[probe] })
	return known
}
