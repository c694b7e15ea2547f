package alert

import (
	"slices"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/snapshot"
)

// review holds one run's findings against the memory. It fills the memory's findings anew, and adds to its outbox.
type review struct {
	memory  *memory
	report  *report.Report
	visible visibility
	// threshold is the lowest severity that alerts.
	threshold finding.Severity
	// earlier has the findings that were remembered before this run.
	earlier map[string]toldFinding
	// owners leads from the id of any part to the earlier findings that have it. One cause can show at several
	// paths, and which of them gives the finding its id depends on what a run saw.
	owners map[string][]string
	// present has the ids of the earlier findings that this run has shown.
	present map[string]bool
	// crashes has the ids of the earlier findings that are open, and made live reads fail.
	crashes []string
}

// learn takes in a run, and puts its news in the outbox. It adds to the report the findings that only several runs
// can show, and returns how many of its findings were already told.
func (m *memory) learn(c *config.Config, r *report.Report) (open int) {
	m.forgetAllBut(c.Probes, r.Probes)
	m.reviewFailures(r, c.Slack.FailedRuns)
	v := review{
		memory:    m,
		report:    r,
		visible:   visibilityOf(r, snapshot.Store{Dir: c.Snapshots}),
		threshold: c.Slack.MinSeverity,
		earlier:   m.Findings,
		owners:    ownersOfParts(m.Findings),
		present:   map[string]bool{},
		crashes:   openCrashes(m.Findings),
	}
	m.Findings = map[string]toldFinding{}
	r.Findings = append(r.Findings, m.longUnchecked(r, v.visible, c.Ignore)...)
	finding.Sort(r.Findings)

	for _, f := range r.Findings {
		f = v.asLastJudged(f)
		v.noteFound(f)
		_, isNews := m.Outbox.Fresh[f.ID]
		if !isNews && f.Severity >= v.threshold {
			open++
		}
	}
	for _, ignored := range r.Ignored {
		v.noteIgnored(ignored)
	}
	for id, told := range v.earlier {
		if !v.present[id] && told.Severity >= v.threshold {
			v.noteAbsent(id, told)
		}
	}
	v.noteUncalled()
	return open
}

func ownersOfParts(told map[string]toldFinding) map[string][]string {
	owners := map[string][]string{}
	for id, entry := range told {
		owners[id] = append(owners[id], id)
		for _, part := range entry.Parts {
			owners[part.ID] = append(owners[part.ID], id)
		}
	}
	return owners
}

// earlierIDs returns, sorted, the ids of the earlier findings that share a part with f.
func (v review) earlierIDs(f *finding.Finding) []string {
	var ids []string
	for _, part := range partsOf(f) {
		ids = append(ids, v.owners[part.ID]...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// noteFound remembers a finding of this run, and puts it in the outbox if it is news.
func (v review) noteFound(f *finding.Finding) {
	ids := v.earlierIDs(f)
	told := historyOf(ids, v.earlier)
	crashed := v.crashOf(f)
	if causes := v.acceptedCauses(f); len(causes) > 0 {
		crashed = v.replaceCauses(f, causes, &told)
	}
	alerts := f.Severity >= v.threshold
	// A finding that was told has not cleared just because this run judges it more mildly.
	onlyMilder := told.open && (f.Classification.IsVariation() || f.Contracts[0].Failed())
	if !alerts && !onlyMilder {
		return
	}
	told.unsent = v.takeOver(ids, f)
	entry := toldFinding{
		Probe:     f.Probe,
		Rule:      f.Rule,
		Severity:  max(told.Severity, f.Severity),
		Contracts: told.Contracts,
		Path:      f.Path,
		Parts:     told.Parts,
		Headline:  f.Headline,
		Snapshot:  v.visible.digest(f.Probe),
		Damper:    told.Damper,
		Crash:     crashed,
		Reach:     told.Reach.With(f.Places()...),
	}
	if alerts {
		if news, isNews := told.newsIn(f, v.memory.Uncalled[f.Probe]); isNews {
			v.memory.Outbox.Fresh[f.ID] = news
		}
		entry.Contracts = slices.Concat(entry.Contracts, f.Contracts)
		entry.Parts = slices.Concat(entry.Parts, partsOf(f))
	}
	entry.Contracts = schema.SortedIDs(entry.Contracts)
	entry.Parts = distinctParts(entry.Parts)
	entry.Damper.seen()
	v.memory.Findings[f.ID] = entry
}

// takeOver has f stand for some earlier findings, and reports whether one of them has news that is still unsent.
func (v review) takeOver(ids []string, f *finding.Finding) (unsent bool) {
	box := v.memory.Outbox
	delete(box.Cleared, f.ID)
	for _, id := range ids {
		v.present[id] = true
		delete(box.Cleared, id)
		news, waits := box.Fresh[id]
		if !waits {
			continue
		}
		if _, standsItself := v.memory.Findings[id]; !standsItself {
			delete(box.Fresh, id)
		}
		box.Fresh[f.ID] = news
		unsent = true
	}
	return unsent
}

// noteIgnored forgets a finding without calling it cleared, so that it is news again when its ignore ends.
func (v review) noteIgnored(ignored report.Ignored) {
	for _, id := range v.earlierIDs(ignored.Finding) {
		if ignored.Accepted {
			v.keepAcceptedCrash(id)
		}
		v.present[id] = true
	}
}

// noteAbsent counts the run towards clearing a finding, if the run could have seen it.
func (v review) noteAbsent(id string, told toldFinding) {
	if v.visible.couldSee(told) {
		runsNeeded := runsToClear
		if !told.Damper.Over && v.visible.recordedSince(told) {
			// It was accepted, so there is no return to wait for.
			runsNeeded = 1
			told.Damper.Needs = 0
		}
		if told.Damper.missed(runsNeeded) {
			harm := finding.Harm{Severity: told.Severity}
			v.memory.Outbox.Cleared[id] = summary{Probe: told.Probe, Harm: harm, Headline: told.Headline}
		}
	}
	if !told.Damper.forgotten() {
		v.memory.Findings[id] = told
	}
}

// noteUncalled brings the memory's Uncalled up to date.
func (v review) noteUncalled() {
	wasOpen := probesWithOpenFindings(v.earlier)
	isOpen := probesWithOpenFindings(v.memory.Findings)
	for _, probe := range v.report.Probes {
		uncalled := v.visible.uncalled(probe.Name)
		if wasOpen[probe.Name] {
			before := v.memory.Uncalled[probe.Name]
			uncalled = slices.DeleteFunc(uncalled, func(id schema.ID) bool { return !slices.Contains(before, id) })
		}
		if isOpen[probe.Name] && len(uncalled) > 0 {
			v.memory.Uncalled[probe.Name] = uncalled
		} else {
			delete(v.memory.Uncalled, probe.Name)
		}
	}
}

func probesWithOpenFindings(told map[string]toldFinding) map[string]bool {
	probes := map[string]bool{}
	for _, entry := range told {
		if !entry.Damper.Over {
			probes[entry.Probe] = true
		}
	}
	return probes
}
