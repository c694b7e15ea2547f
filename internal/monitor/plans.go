package monitor

import (
	"context"
	"fmt"
	"slices"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/phrase"
	"github.com/drift/drift/internal/trial"
)

// planFindings are the changes in a live plan.
type planFindings struct {
	// drifted are those that the API has caused, and edited those that the configuration asks for.
	drifted, edited []*finding.Finding
}

// planFindingsOf leaves out the changes that some findings of shape have been shown to cause.
func planFindingsOf(probe string, seen observe.Observation, explaining []*finding.Finding) planFindings {
	if seen.Recorded == nil {
		return planFindings{}
	}
	drifted, edited := seen.Recorded.Plans()
	var unexplained []recording.Planned
	for _, planned := range drifted {
		impact := planned.Impact()
		planned.Plan = planned.Where(func(attribute string) bool { return !isExplained(planned, attribute, explaining) })
		// What else is updated in a resource does not matter once it is replaced.
		if !planned.IsEmpty() && planned.Impact() == impact {
			unexplained = append(unexplained, planned)
		}
	}
	found := planFindings{
		drifted: trial.PlanFindings(probe, unexplained, ruleOfDrift),
		edited:  trial.PlanFindings(probe, edited, func(finding.Impact) finding.RuleID { return rules.PlanNotEmpty }),
	}
	seen.Recorded.NameProviders(found.all())
	return found
}

func ruleOfDrift(impact finding.Impact) finding.RuleID {
	if impact == finding.Replace {
		return rules.PlanReplaces
	}
	return rules.PlanUpdates
}

func isExplained(planned recording.Planned, attribute string, findings []*finding.Finding) bool {
	return slices.ContainsFunc(findings, func(f *finding.Finding) bool {
		isAbout := slices.Contains(f.Addresses, planned.Call.Address) && slices.Contains(f.Attributes, attribute)
		return isAbout && f.Proven && f.Impact.ChangesPlan() && f.Impact.Compare(planned.Impact()) >= 0
	})
}

func (p planFindings) all() []*finding.Finding { return slices.Concat(p.drifted, p.edited) }

// reportPlan holds a plan's changes against what a snapshot knows. An edit that is new since then is the user's own,
// and only a note. One that was there at `record` may as well be a diff that no apply ends, since the two look alike.
func (m *Monitor) reportPlan(probe string, found planFindings, known schema.KnownPlan) *report.Report {
	reported := slices.Clone(found.drifted)
	var newlyEdited []string
	for _, f := range found.edited {
		standing := *f
		standing.Addresses = accept.KnownAddresses(known, f)
		newlyEdited = append(newlyEdited, collect.Without(f.Addresses, standing.Addresses)...)
		if len(standing.Addresses) > 0 {
			reported = append(reported, &standing)
		}
	}
	r := &report.Report{}
	for _, f := range reported {
		if accept.HasAcceptedPlan(known, f) {
			r.Ignored = append(r.Ignored, report.Ignored{Finding: f, Reason: "accepted in its snapshot", Accepted: true})
		} else {
			r.Add(m.Judge.Ignores.Apply([]*finding.Finding{f}))
		}
	}
	if len(newlyEdited) > 0 {
		notice := finding.EngineOf(newlyEdited).Say("the plan also changes %s, as the configuration asks; " +
			"that is not drift, unless it is still there after an apply")
		r.Notices = observe.Notices(probe, []string{fmt.Sprintf(notice, phrase.Few(newlyEdited, mostNamed))})
	}
	return r
}

// nameFields says where in the API's answers each changed value lies, but for those that are accepted.
func (p planFindings) nameFields(ctx context.Context, seen observe.Observation, known schema.KnownPlan) error {
	isAccepted := func(f *finding.Finding) bool { return accept.HasAcceptedPlan(known, f) }
	open := slices.DeleteFunc(slices.Clone(p.drifted), isAccepted)
	if len(open) == 0 {
		return nil
	}
	return seen.Recorded.Trials.NameFields(ctx, open)
}
