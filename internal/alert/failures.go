package alert

import (
	"maps"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
)

// streak counts the runs in a row in which something has failed.
type streak struct {
	Runs    int    `json:"runs"`
	Alerted bool   `json:"alerted,omitzero"`
	Damper  damper `json:"damper,omitzero"`
}

// failure is what is remembered of a probe that fails, or of runs that fail as a whole.
type failure struct {
	streak
	// Subjects has a streak for each part that fails, so that a failure which spreads is told again.
	// An older memory has none.
	Subjects map[finding.Mark]streak `json:"subjects,omitempty"`
}

// failingParts is what fails in one probe: the subjects of its errors, such as a resource or a file, and the
// contracts that those errors left uncompared.
type failingParts map[finding.Mark]bool

// The parts that stand for a probe that compared nothing, and for a run that died.
var (
	everything = finding.MarkOf("everything")
	killedRun  = finding.MarkOf("killed")
)

func markOf(subject finding.Subject) finding.Mark {
	return finding.MarkOf(string(subject.Kind), subject.Name)
}

// failingIn has an entry for each probe of a run, and for wholeRun. That of a probe that worked is empty.
func failingIn(r *report.Report) map[string]failingParts {
	failing := map[string]failingParts{wholeRun: {}}
	outcomes := map[string]report.Probe{}
	for _, probe := range r.Probes {
		failing[probe.Name] = failingParts{}
		outcomes[probe.Name] = probe
	}
	for _, err := range r.Errors {
		if failing[err.Probe] == nil {
			failing[err.Probe] = failingParts{}
		}
		failing[err.Probe][markOf(err.Subject)] = true
	}
	// One error can stand for any share of a probe, as when a chain of requests or a test suite stops early.
	for probe, subjects := range failing {
		if probe == wholeRun || len(subjects) == 0 {
			continue
		}
		if outcomes[probe].Contracts == 0 {
			subjects[everything] = true
		}
		for _, id := range outcomes[probe].Uncompared {
			subjects[finding.MarkOf("contract", id.String())] = true
		}
	}
	return failing
}

// reviewFailures counts the run for or against each of its probes, and itself.
func (m *memory) reviewFailures(r *report.Report, threshold int) {
	for probe, subjects := range failingIn(r) {
		if len(subjects) > 0 {
			m.fail(probe, subjects, threshold)
		} else {
			m.succeed(probe)
		}
	}
}

// fail counts a failed run, which is news once there have been threshold in a row.
func (m *memory) fail(probe string, subjects failingParts, threshold int) {
	f := m.Failures[probe]
	f.Runs++
	isFirst := !f.Alerted && f.Runs >= threshold
	atWorst := f.cannotGetWorse()
	worse := f.count(subjects, threshold)
	isWorse := f.Alerted && !atWorst && len(worse) > 0
	if isFirst || isWorse || atWorst {
		f.takeAsTold(subjects)
	}
	if isFirst || isWorse {
		f.Alerted = true
		m.Outbox.Failing[probe] = f.Runs
		delete(m.Outbox.Recovered, probe)
	}
	if isWorse {
		m.Outbox.Worse[probe] = m.Outbox.Worse[probe].With(worse)
	}
	if f.Alerted {
		f.Damper.seen()
	}
	m.Failures[probe] = f
}

// cannotGetWorse reports whether Slack has been told that the whole probe fails. An entry of an older memory counts
// too, since it does not say which parts were told.
func (f *failure) cannotGetWorse() bool {
	whole := f.Subjects[everything]
	whollyFailing := whole.Alerted && whole.Damper.Quiet == 0
	return f.Alerted && (whollyFailing || len(f.Subjects) == 0)
}

// count takes in what fails in one run. It returns what has failed for long enough to be told, and has not been.
func (f *failure) count(subjects failingParts, threshold int) (due []finding.Mark) {
	if f.Subjects == nil {
		f.Subjects = map[finding.Mark]streak{}
	}
	// A run that got nowhere does not show that anything has mended.
	if !subjects[everything] && !subjects[killedRun] {
		f.missAllBut(subjects)
	}
	for _, mark := range slices.Sorted(maps.Keys(subjects)) {
		s := f.Subjects[mark]
		s.Runs++
		if s.Alerted {
			s.Damper.seen()
		} else if s.Runs >= threshold {
			due = append(due, mark)
		}
		f.Subjects[mark] = s
	}
	return due
}

func (f *failure) takeAsTold(subjects failingParts) {
	for mark := range subjects {
		s := f.Subjects[mark]
		s.Alerted = true
		s.Damper.seen()
		f.Subjects[mark] = s
	}
}

// missAllBut counts a run towards the end of the other subjects, which is not announced.
func (f *failure) missAllBut(subjects failingParts) {
	for mark, s := range f.Subjects {
		if subjects[mark] {
			continue
		}
		s.miss(runsToClear)
		f.Subjects[mark] = s
		if s.canForget() {
			delete(f.Subjects, mark)
		}
	}
}

// miss notes a run without the failure, and reports whether that ends one that was told.
func (s *streak) miss(least int) (ended bool) {
	s.Runs = 0
	if s.canForget() || !s.Damper.missed(least) {
		return false
	}
	s.Alerted = false
	return true
}

// canForget reports whether a failure that has stopped need no longer be remembered.
func (s streak) canForget() bool {
	neverTold := !s.Alerted && !s.Damper.Over
	return neverTold || s.Damper.forgotten()
}

func (m *memory) succeed(probe string) {
	f := m.Failures[probe]
	f.missAllBut(nil)
	if f.miss(runsToRecover) {
		f.Subjects = nil
		m.Outbox.Recovered[probe] = true
	}
	m.Failures[probe] = f
	if f.canForget() {
		delete(m.Failures, probe)
	}
}
