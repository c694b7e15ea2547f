package alert

import (
	"maps"
	"slices"

	"github.com/drift/drift/internal/finding"
)

// A change can make a live read crash. Once the user records that change, it is no longer a finding, but the read
// still crashes and becomes a finding of its own, with another id. And no other change to that read can be tried.
// Neither is news to those who were told of the change, until the crash reaches another resource or line.

// crash is what is remembered of a finding that made live reads fail.
type crash struct {
	// Reads are the ids that the failed reads have as findings of their own.
	Reads []string `json:"reads,omitempty"`
	// Judged has the severities that trials gave the probe's other findings, by their ids.
	Judged map[string]finding.Severity `json:"judged,omitempty"`
}

// openCrashes returns the ids of the open findings that made live reads fail.
func openCrashes(told map[string]toldFinding) (ids []string) {
	for _, id := range slices.Sorted(maps.Keys(told)) {
		if !told[id].Damper.Over && len(told[id].Crash.Reads) > 0 {
			ids = append(ids, id)
		}
	}
	return ids
}

// crashOf is zero for a finding that makes no read fail.
func (v review) crashOf(f *finding.Finding) crash {
	if len(f.Explains) == 0 {
		return crash{}
	}
	c := crash{Reads: f.Explains, Judged: map[string]finding.Severity{}}
	for _, other := range v.report.Findings {
		wasJudged := other.Impact != "" && other.Impact != finding.Unknown
		if other.Probe == f.Probe && wasJudged && other.Severity < finding.Breaking {
			c.Judged[other.ID] = other.Severity
		}
	}
	return c
}

// acceptedCauses returns the ids of the open findings that explained a failed read, and have since been accepted.
// A read that has already taken their place is its own cause.
func (v review) acceptedCauses(read *finding.Finding) (ids []string) {
	for _, id := range v.crashes {
		explained := slices.Contains(v.earlier[id].Crash.Reads, read.ID)
		if explained && (id == read.ID || v.wasAccepted(id)) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (v review) wasAccepted(id string) bool {
	isSame := func(f *finding.Finding) bool { return f.HasID(id) }
	return v.visible.recordedSince(v.earlier[id]) && !slices.ContainsFunc(v.report.Findings, isSame)
}

// replaceCauses makes a failed read count as told, in the place of its causes. It clears when it works again.
func (v review) replaceCauses(read *finding.Finding, causes []string, told *history) crash {
	told.open = true
	told.Rule = read.Rule
	told.Contracts = read.Contracts
	told.Parts = partsOf(read)
	inherited := crash{Reads: []string{read.ID}, Judged: map[string]finding.Severity{}}
	for _, id := range causes {
		cause := v.earlier[id]
		v.present[id] = true
		told.Severity = max(told.Severity, cause.Severity)
		told.Reach = told.Reach.Union(cause.Reach)
		maps.Copy(inherited.Judged, cause.Crash.Judged)
	}
	return inherited
}

// asLastJudged returns f with the severity that a trial last gave it, if a known crash now keeps it from being tried.
func (v review) asLastJudged(f *finding.Finding) *finding.Finding {
	if f.Proven || f.Impact != finding.Unknown {
		return f
	}
	for _, id := range v.crashes {
		known := v.earlier[id].Crash
		isFailedRead := func(other *finding.Finding) bool { return slices.Contains(known.Reads, other.ID) }
		severity, wasJudged := known.Judged[f.ID]
		if wasJudged && slices.ContainsFunc(v.report.Findings, isFailedRead) {
			milder := *f
			milder.Severity = min(f.Severity, severity)
			return &milder
		}
	}
	return f
}

// keepAcceptedCrash is for a crash that had spread beyond what its snapshot accepts, and is back within that.
// It stays in the memory, so that one which comes and goes is not told each time. Its end is not announced.
func (v review) keepAcceptedCrash(id string) {
	told := v.earlier[id]
	if v.present[id] || len(told.Reach) == 0 || v.visible.recordedSince(told) {
		return
	}
	if v.visible.couldSee(told) {
		told.Damper.missed(runsToClear)
	}
	if !told.Damper.forgotten() {
		v.memory.Findings[id] = told
	}
}
