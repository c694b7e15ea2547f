// Package alert decides what is news since the last run, and tells Slack.
//
// It takes the report of a check, and the memory of earlier runs, which is one file. It gives at most one message,
// and the memory for the next run. A run goes through four steps:
//
//  1. Begin leaves a marker, by which a later run can tell that this one was killed (markers.go).
//  2. Notify holds the report's findings (review.go) and errors (failures.go) against the memory. Whatever is new,
//     worse or over goes into the memory's outbox.
//  3. The memory is saved, and the outbox is worded as a message (message.go, findings.go) and sent (slack.go).
//  4. Once Slack has said ok, the outbox is emptied and the memory is saved again.
//
// So a kill or an outage can repeat a message, but cannot lose one.
//
// A finding clears only after several runs that could have seen it, and did not (visibility.go). One that comes and
// goes must stay away for longer each time (damper.go).
//
// It assumes that the runs which share a memory can lock its file. Without a memory, each open finding is told once
// more.
package alert
