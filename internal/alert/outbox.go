package alert

import (
	"cmp"
	"maps"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
)

// outbox is the news that Slack has not said ok to. When a fault comes back, its unsent end is taken out. So a
// message that tells of both a fault and its end means that the fault is over.
type outbox struct {
	// Fresh and Cleared are by finding id, Failing and Recovered by probe. Failing counts runs in a row.
	Fresh     map[string]summary `json:"fresh,omitempty"`
	Cleared   map[string]summary `json:"cleared,omitempty"`
	Failing   map[string]int     `json:"failing,omitempty"`
	Recovered map[string]bool    `json:"recovered,omitempty"`
	// Worse has what has begun to fail in a probe that was already told of, which is in Failing again.
	Worse map[string]finding.Reach `json:"worse,omitempty"`
}

// summary is enough of a finding to tell of it in a later run that does not see it.
type summary struct {
	Probe string         `json:"probe"`
	Rule  finding.RuleID `json:"rule,omitzero"`
	finding.Harm
	// Headline is the cause, and is empty if Consequence says that too.
	Consequence string   `json:"consequence,omitzero"`
	Headline    string   `json:"headline"`
	Providers   []string `json:"providers,omitempty"`
	Derived     bool     `json:"derived_config,omitzero"`
	// Contracts counts those that it shows in, and Extent spells them.
	Contracts int      `json:"contracts,omitzero"`
	Extent    string   `json:"extent,omitzero"`
	Sites     []string `json:"sites,omitempty"`
	// Reached are the contracts that it has spread to, if that is all the news.
	Reached []schema.ID `json:"reached,omitempty"`
}

func summaryOf(f *finding.Finding, reached []schema.ID) summary {
	s := summary{
		Probe: f.Probe, Rule: f.Rule, Harm: f.Harm(), Headline: f.Headline, Consequence: report.Consequence(f),
		Providers: f.Providers, Derived: f.Derived, Contracts: len(f.Contracts), Extent: report.Extent(f), Reached: reached,
	}
	if s.Consequence != "" {
		s.Headline = report.LeadOf(f).Cause
	}
	for _, site := range f.Sites[:min(len(f.Sites), mostSites)] {
		s.Sites = append(s.Sites, report.SiteLine(f, site))
	}
	return s
}

func (s summary) lead() report.Lead {
	if s.Consequence == "" {
		return report.Lead{Title: s.Headline}
	}
	return report.Lead{Title: s.Consequence, Cause: s.Headline}
}

// byHarm puts the worst first. Where no run tells two apart, that is one with a known consequence, or else the wider.
func (s summary) byHarm(other summary) int {
	return cmp.Or(
		s.Compare(other.Harm),
		cmp.Compare(min(len(other.Consequence), 1), min(len(s.Consequence), 1)),
		cmp.Compare(other.Contracts, s.Contracts),
	)
}

// compare is byHarm, with the same order in every run.
func (s summary) compare(other summary) int {
	return cmp.Or(
		s.byHarm(other),
		strings.Compare(s.Probe, other.Probe),
		strings.Compare(s.Headline, other.Headline),
	)
}

func newOutbox() outbox {
	return outbox{
		Fresh: map[string]summary{}, Cleared: map[string]summary{},
		Failing: map[string]int{}, Recovered: map[string]bool{}, Worse: map[string]finding.Reach{},
	}
}

// IsZero reports whether there is no news.
func (o outbox) IsZero() bool {
	return len(o.Fresh)+len(o.Cleared)+len(o.Failing)+len(o.Recovered) == 0
}

func (o outbox) add(other outbox) {
	maps.Copy(o.Fresh, other.Fresh)
	maps.Copy(o.Cleared, other.Cleared)
	maps.Copy(o.Failing, other.Failing)
	maps.Copy(o.Recovered, other.Recovered)
	maps.Copy(o.Worse, other.Worse)
}
