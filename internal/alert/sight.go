package alert

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/snapshot"
)

// sight is what one run could and could not see. Its maps are by probe.
type sight struct {
	checked    map[string]bool
	blindSpots map[string][]*finding.Finding
	snapshots  snapshot.Store
	digests    map[string]string
}

func sightOf(r *report.Report, snapshots snapshot.Store) sight {
	s := sight{map[string]bool{}, map[string][]*finding.Finding{}, snapshots, map[string]string{}}
	for _, probe := range r.Probes {
		s.checked[probe.Name] = len(r.Resources) == 0
	}
	for _, err := range r.Errors {
		delete(s.checked, err.Probe)
		if err.Probe == wholeRun {
			clear(s.checked) // without its source, say, a run misses findings of every probe
		}
	}
	// To ignore a gap is not to see through it.
	all := slices.Clone(r.Findings)
	for _, ignored := range r.Ignored {
		all = append(all, ignored.Finding)
	}
	for _, f := range all {
		if isGap(f) || cutsOff(f) {
			s.blindSpots[f.Probe] = append(s.blindSpots[f.Probe], f)
		}
	}
	return s
}

func isGap(f *finding.Finding) bool {
	return f.Rule == rules.Unobserved || f.Rule == rules.NotInspected
}

// cutsOff reports whether a change leaves nothing below its path to look at.
func cutsOff(f *finding.Finding) bool {
	return !f.Rate.Intermittent() && (f.Rule == rules.FieldRemoved || rules.LookUp(f.Rule).Severity == finding.Breaking)
}

// couldSee reports whether the run would have shown a finding, wherever it has shown before.
func (s sight) couldSee(a alerted) bool {
	return s.checked[a.Probe] && !slices.ContainsFunc(s.blindSpots[a.Probe], a.hiddenBy)
}

func (a alerted) hiddenBy(spot *finding.Finding) bool {
	hides := func(above finding.Part) bool {
		return a.hiddenAt(a.Path, spot, above.Path) || slices.ContainsFunc(a.Parts, func(own finding.Part) bool { return a.hiddenAt(own.Path, spot, above.Path) })
	}
	return slices.ContainsFunc(partsOf(spot), hides) && slices.ContainsFunc(a.Contracts, func(own schema.ID) bool {
		return slices.ContainsFunc(spot.Contracts, func(other schema.ID) bool {
			// A call that now fails hides what it used to answer.
			return own == other || !isGap(spot) && other.Failed() && own.Method == other.Method && own.Route == other.Route && own.Operation == other.Operation
		})
	})
}

func (a alerted) hiddenAt(path schema.Path, spot *finding.Finding, above schema.Path) bool {
	switch {
	case !path.HasPrefix(above):
		return false
	case len(path) > len(above) || len(path) == 0:
		return true
	case spot.Rule != rules.Unobserved:
		return false // the value itself was seen, with another fault
	case path[len(path)-1].Kind != schema.FieldStep:
		return true // an empty list or map
	}
	// An absence or a null that the snapshot has accepted is itself reported as unobserved.
	event := a.event()
	accepted := event&finding.Absent != 0 || event&finding.Null != 0 && strings.Contains(spot.Before, "null")
	return !accepted
}

// event is what happened to the value, if the entry's rule is known.
func (a alerted) event() (event finding.Event) {
	if rule := rules.LookUp(a.Rule); rule != nil {
		event = rule.NewFinding(a.Probe).Event
	}
	return event
}

// uncalled lists the contracts of which the run has no answer at all.
func (s sight) uncalled(probe string) []schema.ID {
	var contracts []schema.ID
	for _, spot := range s.blindSpots[probe] {
		if spot.Rule == rules.Unobserved && len(spot.Path) == 0 {
			contracts = append(contracts, spot.Contracts...)
		}
	}
	return contracts
}

// digest identifies a probe's snapshot, and is empty if that cannot be read.
func (s sight) digest(probe string) string {
	if _, known := s.digests[probe]; !known {
		s.digests[probe] = s.snapshots.Digest(probe)
	}
	return s.digests[probe]
}

// recordedSince reports whether the snapshot has changed since a finding last differed from it.
func (s sight) recordedSince(a alerted) bool {
	return a.Snapshot != "" && s.digest(a.Probe) != "" && s.digest(a.Probe) != a.Snapshot
}
