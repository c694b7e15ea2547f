package alert

import (
	"maps"
	"slices"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/snapshot"
	"github.com/drift/drift/internal/support/collect"
)

// review is one run's findings, held against the memory.
type review struct {
	*memory
	sight
	threshold finding.Severity
	// earlier are the entries before this run, and keys leads to them from the id of
	// any part, since which path leads a finding depends on what a run saw.
	earlier map[string]alerted
	keys    map[string][]string
	// present has the keys of the earlier entries that the run has shown.
	present map[string]bool
	// crashes has the keys of the open entries that made live reads fail.
	crashes []string
}

// learn takes in a run, and puts its news in the outbox. It adds to the run what
// only several runs can show, and returns how many of its findings are no news.
func (m *memory) learn(c *config.Config, r *report.Report) (open int) {
	m.forgetAllBut(c.Probes, r.Probes)
	m.reviewFailures(r, c.Slack.FailedRuns)
	v := review{
		memory: m, sight: sightOf(r, snapshot.Store{Dir: c.Snapshots}), threshold: c.Slack.MinSeverity,
		earlier: m.Findings, keys: map[string][]string{}, present: map[string]bool{}, crashes: openCrashes(m.Findings),
	}
	m.Findings = map[string]alerted{}
	r.Findings = append(r.Findings, m.lingering(r, v.sight, c.Ignore)...)
	finding.Sort(r.Findings)
	for _, key := range slices.Sorted(maps.Keys(v.earlier)) {
		v.keys[key] = append(v.keys[key], key)
		for _, part := range v.earlier[key].Parts {
			if part.ID != key {
				v.keys[part.ID] = append(v.keys[part.ID], key)
			}
		}
	}
	for _, f := range r.Findings {
		f = v.asJudged(f, r)
		v.found(f, r)
		if _, fresh := m.Outbox.Fresh[f.ID]; !fresh && f.Severity >= v.threshold {
			open++
		}
	}
	// What is ignored has not cleared. It is forgotten, and so is news when its ignore ends.
	for _, ignored := range r.Ignored {
		for _, key := range v.keysOf(ignored.Finding) {
			if ignored.Accepted {
				v.receded(key)
			}
			v.present[key] = true
		}
	}
	for key, entry := range v.earlier {
		if !v.present[key] && entry.Severity >= v.threshold {
			v.absent(key, entry)
		}
	}
	v.noteUncalled(r.Probes)
	return open
}

func partsOf(f *finding.Finding) []finding.Part {
	return append([]finding.Part{{ID: f.ID, Path: f.Path}}, f.Also...)
}

func (v review) keysOf(f *finding.Finding) []string {
	var keys []string
	for _, part := range partsOf(f) {
		keys = append(keys, v.keys[part.ID]...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// recall joins the earlier entries under some keys. Of those that are over, only the damper counts.
func (v review) recall(keys []string) (told alerted, open bool) {
	for _, key := range keys {
		entry := v.earlier[key]
		told.Damper.Quiet = max(told.Damper.Quiet, entry.Damper.Quiet)
		told.Damper.Needs = max(told.Damper.Needs, entry.Damper.Needs)
		if entry.Damper.Over {
			continue
		}
		open = true
		told.Rule = entry.Rule
		told.Severity = max(told.Severity, entry.Severity)
		told.Contracts = append(told.Contracts, entry.Contracts...)
		told.Reach = told.Reach.Union(entry.Reach)
		told.Parts = append(append(told.Parts, finding.Part{ID: key, Path: entry.Path}), entry.Parts...)
	}
	return told, open
}

func (v review) found(f *finding.Finding, r *report.Report) {
	keys := v.keysOf(f)
	crashed := crashOf(f, r)
	told, open := v.recall(keys)
	if causes := v.causesOf(f, r); len(causes) > 0 {
		// It takes their place, and clears when the read works again.
		for _, key := range causes {
			v.present[key] = true
			told.Severity = max(told.Severity, v.earlier[key].Severity)
			told.Reach = told.Reach.Union(v.earlier[key].Reach)
		}
		open = true
		told.Rule = f.Rule
		told.Contracts = f.Contracts
		told.Parts = partsOf(f)
		crashed = v.inherited(f, causes)
	}
	// It has not cleared if it is only judged more mildly than when it was told.
	milder := open && (f.Classification.IsVariation() || f.Contracts[0].Failed())
	if f.Severity < v.threshold && !milder {
		return
	}
	unsent := v.takeOver(keys, f)
	entry := alerted{
		Probe: f.Probe, Rule: f.Rule, Severity: max(told.Severity, f.Severity), Path: f.Path, Headline: f.Headline,
		Contracts: told.Contracts, Parts: told.Parts, Snapshot: v.digest(f.Probe), Damper: told.Damper, Crash: crashed,
		Reach: told.Reach.With(f.Places()...),
	}
	if f.Severity >= v.threshold {
		switch reached := v.reached(f, told); {
		case !open || f.Severity > told.Severity:
			v.Outbox.Fresh[f.ID] = briefOf(f, nil)
		case told.Rule == "": // format 1 did not keep how far a finding had reached
		case hasNewKey(f, told) || failsFurther(f, told) || len(reached) > 0 && unsent:
			v.Outbox.Fresh[f.ID] = briefOf(f, nil)
		case len(reached) > 0:
			v.Outbox.Fresh[f.ID] = briefOf(f, reached)
		}
		entry.Contracts, entry.Parts = slices.Concat(entry.Contracts, f.Contracts), slices.Concat(entry.Parts, partsOf(f))
	}
	entry.Contracts = schema.SortedIDs(entry.Contracts)
	entry.Parts = collect.DistinctBy(entry.Parts, func(part finding.Part) string { return part.ID })
	entry.Damper.seen()
	v.Findings[f.ID] = entry
}

// takeOver makes f the heir of earlier entries, and reports whether one has news that is still unsent.
func (v review) takeOver(keys []string, f *finding.Finding) (unsent bool) {
	delete(v.Outbox.Cleared, f.ID)
	for _, key := range keys {
		delete(v.Outbox.Cleared, key)
		if news, waits := v.Outbox.Fresh[key]; waits {
			if _, stands := v.Findings[key]; !stands {
				delete(v.Outbox.Fresh, key)
			}
			v.Outbox.Fresh[f.ID] = news
			unsent = true
		}
		v.present[key] = true
	}
	return unsent
}

// reached lists the contracts that a finding has spread to. One that could not
// be looked at before may have had the fault all along.
func (v review) reached(f *finding.Finding, told alerted) []schema.ID {
	old := map[schema.ID]bool{}
	for _, id := range slices.Concat(told.Contracts, v.Uncalled[f.Probe]) {
		old[id] = true
	}
	return slices.DeleteFunc(slices.Clone(f.Contracts), func(id schema.ID) bool { return old[id] })
}

// hasNewKey reports whether another field has come to share the finding's cause.
func hasNewKey(f *finding.Finding, told alerted) bool {
	old := map[string]bool{}
	for _, part := range told.Parts {
		old[part.Path.Outside().Key()] = true
	}
	return slices.ContainsFunc(partsOf(f), func(part finding.Part) bool { return !old[part.Path.Outside().Key()] })
}

// absent counts the run towards clearing a finding, if it could have seen it.
func (v review) absent(key string, entry alerted) {
	if v.couldSee(entry) {
		least := runsToClear
		if !entry.Damper.Over && v.recordedSince(entry) {
			least = 1
			entry.Damper.Needs = 0 // it was accepted, so there is no return to wait for
		}
		if entry.Damper.missed(least) {
			v.Outbox.Cleared[key] = brief{Probe: entry.Probe, Severity: entry.Severity, Headline: entry.Headline}
		}
	}
	if !entry.Damper.forgotten() {
		v.Findings[key] = entry
	}
}

func (v review) noteUncalled(probes []report.Probe) {
	wasOpen := probesWithOpen(v.earlier)
	isOpen := probesWithOpen(v.Findings)
	for _, probe := range probes {
		uncalled := v.uncalled(probe.Name)
		if before := v.Uncalled[probe.Name]; wasOpen[probe.Name] {
			uncalled = slices.DeleteFunc(uncalled, func(id schema.ID) bool { return !slices.Contains(before, id) })
		}
		v.Uncalled[probe.Name] = uncalled
		if len(uncalled) == 0 || !isOpen[probe.Name] {
			delete(v.Uncalled, probe.Name)
		}
	}
}

func probesWithOpen(entries map[string]alerted) map[string]bool {
	probes := map[string]bool{}
	for _, entry := range entries {
		probes[entry.Probe] = probes[entry.Probe] || !entry.Damper.Over
	}
	return probes
}
