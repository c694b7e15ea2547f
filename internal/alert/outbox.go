package alert

import (
	"maps"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
)

// outbox is the news that Slack has not said ok to. A fault's return takes back
// its unsent end, so that a message that has both means that it is over.
type outbox struct {
	// Fresh and Cleared are by finding, Failing and Recovered by probe.
	Fresh     map[string]brief `json:"fresh,omitempty"`
	Cleared   map[string]brief `json:"cleared,omitempty"`
	Failing   map[string]int   `json:"failing,omitempty"`
	Recovered map[string]bool  `json:"recovered,omitempty"`
	// Worse has what has begun to fail in a probe that was already told of, which is in Failing again.
	Worse map[string]finding.Reach `json:"worse,omitempty"`
}

// brief is enough of a finding to tell of it in a later run that does not see it.
type brief struct {
	Probe    string           `json:"probe"`
	Rule     finding.RuleID   `json:"rule,omitzero"`
	Severity finding.Severity `json:"severity"`
	Headline string           `json:"headline"`
	Extent   string           `json:"extent,omitzero"`
	Sites    []string         `json:"sites,omitempty"`
	// Reached are the contracts that it has spread to, if that is all the news.
	Reached []schema.ID `json:"reached,omitempty"`
}

func briefOf(f *finding.Finding, reached []schema.ID) brief {
	b := brief{Probe: f.Probe, Rule: f.Rule, Severity: f.Severity, Headline: f.Headline, Extent: report.Extent(f), Reached: reached}
	for _, site := range f.Sites[:min(len(f.Sites), mostSites)] {
		b.Sites = append(b.Sites, report.SiteLine(f, site))
	}
	return b
}

func newOutbox() outbox {
	return outbox{
		Fresh: map[string]brief{}, Cleared: map[string]brief{},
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
