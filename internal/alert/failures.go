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

// failure is that of a probe, or of runs as a whole.
type failure struct {
	streak
	// Subjects are what fails, so that more of it is news. An entry from before they were kept has none.
	Subjects map[finding.Mark]streak `json:"subjects,omitempty"`
}

// Besides the subjects of errors, what fails can be a contract that went uncompared, or one of these.
var (
	everything = finding.MarkOf("everything")
	killedRun  = finding.MarkOf("killed")
)

func markOf(subject finding.Subject) finding.Mark {
	return finding.MarkOf(string(subject.Kind), subject.Name)
}

// failingIn returns what fails in each probe of a run, and in the run itself. Nothing does in one that worked.
func failingIn(r *report.Report) map[string]map[finding.Mark]bool {
	failing := map[string]map[finding.Mark]bool{wholeRun: {}}
	outcomes := map[string]report.Probe{}
	for _, probe := range r.Probes {
		failing[probe.Name] = map[finding.Mark]bool{}
		outcomes[probe.Name] = probe
	}
	for _, err := range r.Errors {
		if failing[err.Probe] == nil {
			failing[err.Probe] = map[finding.Mark]bool{}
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

func (m *memory) fail(probe string, subjects map[finding.Mark]bool, threshold int) {
	f := m.Failures[probe]
	f.Runs++
	isFirst := !f.Alerted && f.Runs >= threshold
	// Nothing is worse than everything, and an entry without subjects does not say what would be.
	all := f.Subjects[everything]
	isCovered := f.Alerted && (len(f.Subjects) == 0 || all.Alerted && all.Damper.Quiet == 0)
	worse := f.count(subjects, threshold)
	isWorse := f.Alerted && !isCovered && len(worse) > 0
	if isFirst || isWorse || isCovered {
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

// count takes in what fails in one run. It returns what has failed for long enough to be told, and has not been.
func (f *failure) count(subjects map[finding.Mark]bool, threshold int) (due []finding.Mark) {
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

func (f *failure) takeAsTold(subjects map[finding.Mark]bool) {
	for mark := range subjects {
		s := f.Subjects[mark]
		s.Alerted = true
		s.Damper.seen()
		f.Subjects[mark] = s
	}
}

// missAllBut counts a run towards the end of the other subjects, which is not announced.
func (f *failure) missAllBut(subjects map[finding.Mark]bool) {
	for mark, s := range f.Subjects {
		if subjects[mark] {
			continue
		}
		s.miss(runsToClear)
		f.Subjects[mark] = s
		if s.isSpent() {
			delete(f.Subjects, mark)
		}
	}
}

// miss notes a run without the failure, and reports whether that ends one that was told.
func (s *streak) miss(least int) (ended bool) {
	s.Runs = 0
	if s.isSpent() || !s.Damper.missed(least) {
		return false
	}
	s.Alerted = false
	return true
}

// isSpent reports whether a failure that has stopped need no longer be remembered.
func (s streak) isSpent() bool { return !s.Alerted && !s.Damper.Over || s.Damper.forgotten() }

func (m *memory) succeed(probe string) {
	f := m.Failures[probe]
	f.missAllBut(nil)
	if f.miss(runsToRecover) {
		f.Subjects = nil
		m.Outbox.Recovered[probe] = true
	}
	m.Failures[probe] = f
	if f.isSpent() {
		delete(m.Failures, probe)
	}
}
