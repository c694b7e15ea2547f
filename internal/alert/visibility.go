package alert

import (
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/snapshot"
)

// visibility is what one run could and could not see. Its maps are by probe.
type visibility struct {
	// checked is set for a probe that was checked in full, without an error.
	checked map[string]bool
	// blindSpots are the findings below whose paths the run saw nothing.
	blindSpots map[string][]*finding.Finding
	snapshots  snapshot.Store
	digests    map[string]string
}

func visibilityOf(r *report.Report, snapshots snapshot.Store) visibility {
	v := visibility{
		checked:    map[string]bool{},
		blindSpots: map[string][]*finding.Finding{},
		snapshots:  snapshots,
		digests:    map[string]string{},
	}
	wasNarrowed := len(r.Resources) > 0
	for _, probe := range r.Probes {
		v.checked[probe.Name] = !wasNarrowed
	}
	for _, err := range r.Errors {
		delete(v.checked, err.Probe)
		if err.Probe == wholeRun {
			clear(v.checked) // without its source, say, a run misses findings of every probe
		}
	}
	// An ignored finding hides as much as any other.
	all := slices.Clone(r.Findings)
	for _, ignored := range r.Ignored {
		all = append(all, ignored.Finding)
	}
	for _, f := range all {
		if isGap(f) || cutsOff(f) {
			v.blindSpots[f.Probe] = append(v.blindSpots[f.Probe], f)
		}
	}
	return v
}

// isGap reports whether a finding only says that something was not seen.
func isGap(f *finding.Finding) bool {
	return f.Rule == rules.Unobserved || f.Rule == rules.NotInspected
}

// cutsOff reports whether a change leaves nothing below its path to look at.
func cutsOff(f *finding.Finding) bool {
	losesValue := f.Rule == rules.FieldRemoved || rules.LookUp(f.Rule).Severity == finding.Breaking
	return losesValue && !f.Rate.Intermittent()
}

// couldSee reports whether the run would have shown a finding, wherever it has shown before.
func (v visibility) couldSee(told toldFinding) bool {
	return v.checked[told.Probe] && !slices.ContainsFunc(v.blindSpots[told.Probe], told.hiddenBy)
}

// hiddenBy reports whether a blind spot covers one of the finding's paths, in one of its contracts.
func (told toldFinding) hiddenBy(spot *finding.Finding) bool {
	hidesPath := func(above finding.Part) bool {
		isHidden := func(own finding.Part) bool { return told.hiddenAt(own.Path, spot, above.Path) }
		return told.hiddenAt(told.Path, spot, above.Path) || slices.ContainsFunc(told.Parts, isHidden)
	}
	isHidden := func(own schema.ID) bool { return hidesContract(spot, own) }
	return slices.ContainsFunc(partsOf(spot), hidesPath) && slices.ContainsFunc(told.Contracts, isHidden)
}

// hidesContract also holds for a call that now fails, since that hides what the call used to answer.
func hidesContract(spot *finding.Finding, id schema.ID) bool {
	return slices.ContainsFunc(spot.Contracts, func(other schema.ID) bool {
		nowFails := !isGap(spot) && other.Failed() && other.Call == id.Call
		return other == id || nowFails
	})
}

// hiddenAt reports whether the value at path went unseen because of the blind spot at above.
func (told toldFinding) hiddenAt(path schema.Path, spot *finding.Finding, above schema.Path) bool {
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
	// Once the snapshot has accepted an absence or a null, the field is reported as unobserved. It is not hidden.
	event := told.event()
	acceptedAbsence := event&finding.Absent != 0
	acceptedNull := event&finding.Null != 0 && snapshotAllowsNull(spot)
	return !acceptedAbsence && !acceptedNull
}

// snapshotAllowsNull goes by an unobserved finding's Before, which is the field's types in the snapshot. The types
// themselves are not at hand in a report that was merged from JSON.
func snapshotAllowsNull(unobserved *finding.Finding) bool {
	var types schema.Types
	err := types.UnmarshalText([]byte(unobserved.Before))
	return err == nil && types.Has(schema.Null) && types != schema.Any
}

// event is what happened to the value, if the entry's rule is known.
func (told toldFinding) event() (event finding.Event) {
	if rule := rules.LookUp(told.Rule); rule != nil {
		event = rule.NewFinding(told.Probe).Event
	}
	return event
}

// uncalled lists the contracts of which the run has no answer at all.
func (v visibility) uncalled(probe string) []schema.ID {
	var contracts []schema.ID
	for _, spot := range v.blindSpots[probe] {
		if spot.Rule == rules.Unobserved && len(spot.Path) == 0 {
			contracts = append(contracts, spot.Contracts...)
		}
	}
	return contracts
}

// digest identifies a probe's snapshot, and is empty if that cannot be read.
func (v visibility) digest(probe string) string {
	if _, known := v.digests[probe]; !known {
		v.digests[probe] = v.snapshots.Digest(probe)
	}
	return v.digests[probe]
}

// recordedSince reports whether the snapshot has changed since a finding last differed from it.
func (v visibility) recordedSince(told toldFinding) bool {
	if told.Snapshot == "" {
		return false
	}
	now := v.digest(told.Probe)
	return now != "" && now != told.Snapshot
}
