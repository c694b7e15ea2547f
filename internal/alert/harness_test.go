package alert

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/support/formattest"
	"github.com/drift/drift/internal/support/slacktest"
)

const probeName = formattest.Probe

// monitored is one probe with a snapshot, whose runs alert a stand-in for Slack.
type monitored struct {
	*testing.T
	config   *config.Config
	slack    *slacktest.Server
	baseline string
	// ignored are the rules that the configuration silences.
	ignored []finding.RuleID
}

func monitor(t *testing.T, baseline string) *monitored {
	t.Helper()
	m := &monitored{T: t, config: config.Defaults(), slack: slacktest.Serve(t)}
	m.config.Snapshots = t.TempDir()
	m.config.Memory = filepath.Join(t.TempDir(), "memory.json")
	m.config.Slack = config.Slack{WebhookURL: m.slack.Webhook, MinSeverity: finding.Warning, FailedRuns: 2}
	m.record(baseline)
	return m
}

func (m *monitored) write(name string, data []byte) {
	m.Helper()
	if err := os.WriteFile(name, data, 0o644); err != nil {
		m.Fatal(err)
	}
}

func (m *monitored) record(document string) {
	m.Helper()
	m.baseline = document
	m.write(filepath.Join(m.config.Snapshots, probeName+".json"), formattest.Snapshot(m, document))
}

// report is that of a run which read a document.
func (m *monitored) report(document string) *report.Report {
	m.Helper()
	r := &report.Report{Probes: []report.Probe{{Name: probeName, Contracts: 1}}}
	for _, f := range formattest.Findings(m, m.baseline, document) {
		if slices.Contains(m.ignored, f.Rule) {
			r.Ignored = append(r.Ignored, report.Ignored{Finding: f})
		} else {
			r.Findings = append(r.Findings, f)
		}
	}
	return r
}

// failedReport is that of a run in which the probe got no answer.
func failedReport() *report.Report {
	r := &report.Report{Probes: []report.Probe{{Name: probeName}}}
	r.Fail(probeName, errors.New("401 error-canary"))
	return r
}

// notify alerts of a run, and returns the errors that the report then has.
func (m *monitored) notify(r *report.Report) string {
	run, _ := Begin(m.Context(), m.config)
	run.Notify(m.Context(), r, report.Options{Commands: &report.Commands{}})
	var messages []string
	for _, err := range r.Errors {
		messages = append(messages, err.Message)
	}
	return strings.Join(messages, "\n")
}

// check makes some runs that read a document.
func (m *monitored) check(runs int, document string) {
	m.Helper()
	for range runs {
		m.notify(m.report(document))
	}
}

// fail makes some runs in which the probe gets no answer.
func (m *monitored) fail(runs int) {
	for range runs {
		m.notify(failedReport())
	}
}

// die makes a run that is killed while it checks. The system then releases its lock.
func (m *monitored) die() {
	m.Helper()
	run, _ := Begin(m.Context(), m.config)
	if err := run.marker.Close(); err != nil {
		m.Fatal(err)
	}
}

func (m *monitored) expectMessages(want int) {
	m.Helper()
	if messages := m.slack.Take(); len(messages) != want {
		m.Errorf("Slack got %d messages, want %d: %q", len(messages), want, messages)
	}
}
