package alert

import "github.com/drift/drift/internal/report"

// reviewFailures counts the run for or against each of its probes, and itself.
func (m *memory) reviewFailures(r *report.Report, threshold int) {
	failed := map[string]bool{wholeRun: false}
	for _, probe := range r.Probes {
		failed[probe.Name] = false
	}
	for _, err := range r.Errors {
		failed[err.Probe] = true
	}
	for probe, fails := range failed {
		if fails {
			m.fail(probe, threshold)
		} else {
			m.succeed(probe)
		}
	}
}

func (m *memory) fail(probe string, threshold int) {
	streak := m.Failures[probe]
	streak.Runs++
	if !streak.Alerted && streak.Runs >= threshold {
		streak.Alerted = true
		m.Outbox.Failing[probe] = streak.Runs
		delete(m.Outbox.Recovered, probe)
	}
	if streak.Alerted {
		streak.Damper.seen()
	}
	m.Failures[probe] = streak
}

func (m *memory) succeed(probe string) {
	streak := m.Failures[probe]
	if !streak.Alerted && !streak.Damper.Over {
		delete(m.Failures, probe)
		return
	}
	if streak.Runs = 0; streak.Damper.missed(runsToRecover) {
		streak.Alerted = false
		m.Outbox.Recovered[probe] = true
	}
	if m.Failures[probe] = streak; streak.Damper.forgotten() {
		delete(m.Failures, probe)
	}
}
