package judge

import (
	"cmp"
	"slices"
	"time"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/phrase"
)

// noticeDays is how long before its date an announced removal becomes breaking.
const noticeDays = 30

// removal is what the contracts of one finding share.
type removal struct {
	schema.Announcement
	isAccepted bool
	ignore     *ignoreInUse
}

// Announced reports the removals that the observed answers announce. They are no change, so it does not matter whether
// the snapshot has them, but only whether it has accepted them. snapshot may be nil.
func (j *Judge) Announced(probe string, snapshot, observed *schema.Set) *report.Report {
	// A call is one finding, though its answers of each status may say different parts.
	ofCall := map[schema.Call]schema.Announcement{}
	for id, c := range observed.Contracts {
		ofCall[id.Call] = ofCall[id.Call].Merge(c.Announced)
	}
	var removals []removal
	contracts := map[removal][]*schema.Contract{}
	for _, c := range observed.Sorted() {
		if !c.Announced.Deprecated || !j.Focus.includes(c.ID) {
			continue
		}
		key := removal{Announcement: ofCall[c.ID.Call]}
		key.isAccepted = accept.HasAccepted(snapshot, c.ID, key.Announcement, j.isDue(key.Announcement))
		if !key.isAccepted {
			key.ignore = j.Ignores.match(probe, rules.EndpointDeprecated, finding.Change{Contract: c.ID})
		}
		removals = append(removals, key)
		contracts[key] = append(contracts[key], c)
	}
	r := &report.Report{}
	for _, key := range collect.Distinct(removals) {
		f := j.announcement(probe, key.Announcement, contracts[key])
		switch {
		case key.isAccepted:
			r.Ignored = append(r.Ignored, acceptedFinding(f))
		case key.ignore != nil:
			r.Ignored = append(r.Ignored, report.Ignored{Finding: f, Reason: key.ignore.Reason})
		default:
			r.Findings = append(r.Findings, f)
		}
	}
	return r
}

func (j *Judge) isDue(a schema.Announcement) bool {
	return a.Date != "" && a.Date <= schema.DayOf(j.now.Add(noticeDays*24*time.Hour))
}

// announcement makes a finding of contracts that announce the same. Each call has an id that does not depend on the
// date, so that an alert knows the finding again when that moves.
func (j *Judge) announcement(
	probe string, announced schema.Announcement, contracts []*schema.Contract,
) *finding.Finding {
	rule := rules.LookUp(rules.EndpointDeprecated)
	start := func(c *schema.Contract) *finding.Finding {
		return rule.NewFinding(probe, c.ID.Call.String(), announced.API)
	}
	f := start(contracts[0])
	var types []string
	for _, c := range contracts {
		types = append(types, c.Resources...)
		f.Contracts = append(f.Contracts, c.ID)
		f.Addresses = append(f.Addresses, c.Warned...)
		f.Also = append(f.Also, finding.Part{ID: start(c).ID})
	}
	f.Addresses = collect.SortedUnion(f.Addresses)
	f.Also = slices.CompactFunc(f.Also, func(a, b finding.Part) bool { return a.ID == b.ID })[1:]
	f.Kind = schema.Responses
	f.Announced = announced
	f.Before = "current"
	f.After = "deprecated"
	f.Advice = rules.MoveOff(announced)
	if j.isDue(announced) {
		f.Severity = finding.Breaking
	}
	headline := announcementHeadline(announced)
	if len(f.Addresses) == 0 && len(types) > 0 { // as in a snapshot, which has no addresses
		headline += "; it is called for " + phrase.Few(collect.SortedUnion(types), mostNamed)
	}
	f.Describe(headline, finding.Rate{})
	return f
}

func announcementHeadline(a schema.Announcement) string {
	headline := cmp.Or(a.API, "The endpoint") + " is deprecated"
	if a.Since != "" {
		headline += " as of " + string(a.Since)
	}
	if when := a.When(); when != "" {
		headline += ", with its removal " + when
	}
	return headline
}
