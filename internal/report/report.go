// Package report holds the outcome of a run, and renders it in each format.
//
// It takes findings that are already judged and sorted, and the errors that kept anything from being checked. It
// gives text, JSON, Markdown, SARIF, HTML, GitHub's annotations or counts, and the exit status. It also merges the
// JSON reports of shards. Every format starts a finding with its lead (lead.go). The other sentences that
// they share are in words.go, impacts.go and operations.go, and alerts use them too. The findings of prove and scan
// are listed by the guard that they need (guards.go).
//
// It assumes that findings hold no secret or response value. Their text may still be hostile, since it has the keys
// of an API's answers, so every format escapes it.
package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

// Report is the outcome of one run. Its JSON form is a public interface.
type Report struct {
	Findings []*finding.Finding `json:"findings"`
	// Errors are what could not be checked.
	Errors []Error `json:"errors"`
	// Ignored are the findings that the configuration silenced.
	Ignored []Ignored `json:"ignored,omitempty"`
	// Accepted are the findings that drift accept took into snapshots.
	Accepted []*finding.Finding `json:"accepted,omitempty"`
	// Notices need a person's eye, but are neither drift nor failure.
	Notices []string `json:"notices,omitempty"`
	Probes  []Probe  `json:"probes,omitempty"`
	Shard   Shard    `json:"shard,omitzero"`
	// Resources are the names that a check was narrowed to.
	Resources []string `json:"resources,omitempty"`
	// Trials are those of drift prove.
	Trials []Trial `json:"trials,omitempty"`
	// Coverage is what drift coverage found.
	Coverage *Coverage `json:"coverage,omitzero"`
	// Slack is the message that a dry run would have sent.
	Slack jsontext.Value `json:"slack,omitzero"`
}

// Error is something that could not be checked. Probe is empty if it concerns the whole run.
type Error struct {
	Probe   string `json:"probe"`
	Message string `json:"message"`
	// Subject is set if the error concerns one resource, file or the like.
	Subject finding.Subject `json:"subject,omitzero"`
}

func (e Error) String() string {
	if e.Probe == "" {
		return e.Message
	}
	return fmt.Sprintf("probe %q: %s", e.Probe, e.Message)
}

// Ignored is a silenced finding, with the reason given for it.
type Ignored struct {
	*finding.Finding
	Reason string `json:"reason"`
	// Accepted is set if its snapshot silenced it, and not the configuration.
	Accepted bool `json:"accepted,omitzero"`
}

// Probe says what one probe covered.
type Probe struct {
	Name string `json:"name"`
	// Contracts counts those that were compared, or recorded.
	Contracts int `json:"contracts"`
	// Uncompared lists the known contracts that this run did not show.
	Uncompared []schema.ID `json:"uncompared,omitempty"`
	// Types is set by the check of a refresh probe.
	Types TypeShare `json:"types,omitzero"`
	// Tests says how the calls of a command replay.
	Tests []Test `json:"tests,omitempty"`
	// Trials counts the replays with a change.
	Trials int `json:"trials,omitzero"`
	// Kind is what it observed, and Upgrade the two releases, if they differ.
	Kind    schema.Kind `json:"kind,omitzero"`
	Upgrade string      `json:"upgrade,omitzero"`
	// Snapshot is the probe's file, if it has one.
	Snapshot string `json:"snapshot,omitzero"`
	// Recorded says what record did to that file.
	Recorded RecordOutcome `json:"recorded,omitzero"`
}

// Test is one acceptance test, or a whole command, whose calls of a provider were recorded.
type Test struct {
	Name   string `json:"name"`
	Failed bool   `json:"failed,omitzero"`
	// Cassette is the file that has its answers, if any.
	Cassette string      `json:"cassette,omitzero"`
	Calls    []Baselines `json:"calls"`
}

// Count adds one call. why is empty if it is a sound baseline.
func (t *Test) Count(resource string, operation finding.Operation, why string) {
	i := slices.IndexFunc(t.Calls, func(b Baselines) bool { return b.Resource == resource && b.Operation == operation })
	if i < 0 {
		i = len(t.Calls)
		t.Calls = append(t.Calls, Baselines{Resource: resource, Operation: operation})
	}
	t.Calls[i].Calls++
	t.Calls[i].Why = cmp.Or(t.Calls[i].Why, why)
	if why == "" {
		t.Calls[i].Sound++
	}
}

// Baselines counts the distinct calls of one type and operation, and those that gave their recorded answer again.
type Baselines struct {
	Resource  string            `json:"resource"`
	Operation finding.Operation `json:"operation"`
	Calls     int               `json:"calls"`
	Sound     int               `json:"sound"`
	// Why is what was wrong with the first of the others.
	Why string `json:"why,omitzero"`
}

// RecordOutcome is what record did to a snapshot.
type RecordOutcome string

// The outcomes of recording.
const (
	Created   RecordOutcome = "created"
	Updated   RecordOutcome = "updated"
	Unchanged RecordOutcome = "unchanged"
)

// Exit statuses, the same in every format.
const (
	ExitClean     = 0
	ExitFindings  = 1
	ExitUnchecked = 2
)

// Fail adds an error for each cause that errs hold.
func (r *Report) Fail(probe string, errs ...error) {
	for _, err := range errs {
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			r.Fail(probe, joined.Unwrap()...)
		} else if err != nil {
			r.Errors = append(r.Errors, Error{Probe: probe, Message: err.Error(), Subject: finding.SubjectOf(err)})
		}
	}
}

// Add appends the outcome of another probe or shard.
func (r *Report) Add(other *Report) {
	r.Findings = append(r.Findings, other.Findings...)
	r.Errors = append(r.Errors, other.Errors...)
	r.Ignored = append(r.Ignored, other.Ignored...)
	r.Notices = append(r.Notices, other.Notices...)
	r.Trials = append(r.Trials, other.Trials...)
	r.Probes = append(r.Probes, other.Probes...)
}

// Count returns how many findings have a severity.
func (r *Report) Count(severity finding.Severity) int {
	count := 0
	for _, found := range r.Findings {
		if found.Severity == severity {
			count++
		}
	}
	return count
}

// ExitStatus is what the process should exit with.
func (r *Report) ExitStatus(failOn finding.Severity) int {
	switch {
	case slices.ContainsFunc(r.Findings, func(f *finding.Finding) bool { return f.Severity >= failOn }):
		return ExitFindings
	case len(r.Errors) > 0:
		return ExitUnchecked
	}
	return ExitClean
}

// isRecord reports whether the report is that of drift record.
func (r *Report) isRecord() bool {
	return slices.ContainsFunc(r.Probes, func(p Probe) bool { return p.Recorded != "" })
}
