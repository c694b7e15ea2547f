package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// trials shows the findings of drift prove. Those with one lead, such as a panic at one line, make one entry.
func (t textWriter) trials(r *Report) {
	type entry struct {
		severity finding.Severity
		rule     finding.RuleID
		lead     Lead
	}
	shown := slices.DeleteFunc(slices.Clone(r.Findings), func(f *finding.Finding) bool {
		worthShowing := t.shows(f) || f.Rule == rules.OrderMatters
		return !isFromTrial(f) || !worthShowing
	})
	entryOf := func(f *finding.Finding) entry {
		return entry{severity: f.Severity, rule: f.Rule, lead: trialLead(f)}
	}
	for _, findings := range partition(shown, entryOf) {
		t.trialEntry(findings)
	}
	if len(r.Trials) > 0 {
		t.disagreements(r.Trials)
		t.printf(plain, "%s", trialSummary(r.Trials))
	}
}

// trialLead leaves the change out, since an entry lists several.
func trialLead(f *finding.Finding) Lead {
	if f.Rule == rules.OrderMatters && f.Impact != finding.Replace {
		return Lead{Title: f.Resource + " would show a permanent diff if the API changed its order"}
	}
	lead := Lead{Title: cmp.Or(Consequence(f), TrialOutcome(f.Resource, f.Impact))}
	if len(f.Sites) > 0 {
		site := f.Sites[0]
		lead.Cause = fmt.Sprintf("%s panics at %s:%d, in %s", f.Resource, site.File, site.Line, site.Function)
	}
	return lead
}

func (t textWriter) trialEntry(group []*finding.Finding) {
	first := group[0]
	t.lead("", "  ", first, trialLead(first), bold)
	for _, site := range first.Sites {
		if site.Code != "" {
			t.printf(faint, "      %s", site.Code)
		}
		if site.InSDK {
			t.printf(plain, "  %s", SiteLine(first, site))
		}
	}
	if first.Said != "" {
		t.printf(faint, "  %s", first.Said)
	}
	for _, findings := range partition(group, fieldOf) {
		t.printf(plain, "  %s", fieldLine(findings))
	}
	var run []string
	for _, f := range group {
		run = append(run, runLines(f)...)
	}
	t.asides("  ", collect.Distinct(run))
	t.line()
}

// triedField is what the findings on one line of an entry share.
type triedField struct {
	contract       schema.ID
	path, releases string
}

func fieldOf(f *finding.Finding) triedField {
	return triedField{contract: f.Contracts[0], path: f.Path.String(), releases: releaseLine(f)}
}

// fieldLine joins the changes of one field, as in "$.image null or absent, in GET /vms/{id} 200".
func fieldLine(findings []*finding.Finding) string {
	var changes []string
	for _, f := range findings {
		changes = append(changes, f.Change)
	}
	f := findings[0]
	line := fmt.Sprintf("%s %s, in %s", f.Path, strings.Join(changes, " or "), f.Contracts[0])
	for _, detail := range []string{f.Because, strings.Join(f.Attributes, ", "), f.Doubt, releaseLine(f)} {
		if detail != "" {
			line += "; " + detail
		}
	}
	return line
}

// releaseLine says which binaries crash, where several were tried.
func releaseLine(f *finding.Finding) string {
	var crashing, sound []string
	for _, release := range f.Releases {
		if release.Crashes {
			crashing = append(crashing, release.Release)
		} else {
			sound = append(sound, release.Release)
		}
	}
	switch {
	case len(crashing) == 0:
		return ""
	case len(sound) == 0:
		return "crashes " + strings.Join(crashing, ", ")
	}
	return "crashes " + strings.Join(crashing, ", ") + ", but not " + strings.Join(sound, ", ")
}
