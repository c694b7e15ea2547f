package diff

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
)

// Finding is one cause, wherever it shows. Its JSON form is a public interface.
type Finding struct {
	// ID is the same in every run that finds this change.
	ID        string      `json:"id"`
	Rule      RuleID      `json:"rule"`
	Severity  Severity    `json:"severity"`
	Probe     string      `json:"probe"`
	Contracts []string    `json:"contracts"`
	Path      schema.Path `json:"path"`
	Before    string      `json:"before"`
	After     string      `json:"after"`
	// Message is the headline, with the rate if the change is intermittent.
	Message string `json:"message"`
	Rate    Rate   `json:"rate,omitzero"`
	Advice  string `json:"advice,omitzero"`

	Headline string `json:"-"`
	// Changes are the facts behind the finding, one for each contract.
	Changes []Change `json:"-"`
}

// Rate is how often a change showed, out of how often it could have.
type Rate struct {
	Count int    `json:"count"`
	Total int    `json:"total"`
	Unit  string `json:"unit"`
}

// Intermittent reports whether some samples did not show the change.
func (r Rate) Intermittent() bool { return r.Count < r.Total }

func (r Rate) String() string {
	text := fmt.Sprintf("%d of %d %s", r.Count, r.Total, r.Unit)
	if r.Intermittent() {
		text += fmt.Sprintf(" (%.3g%%)", 100*float64(r.Count)/float64(r.Total))
	}
	return text
}

type cause struct {
	rule        RuleID
	path, event string
}

// Group makes one finding of the verdicts that share a cause.
func Group(probe string, verdicts []Verdict) []*Finding {
	groups := map[cause][]Verdict{}
	for _, verdict := range verdicts {
		key := cause{verdict.Rule.ID, verdict.Path.String(), verdict.Rule.describe(verdict.Change).cause}
		groups[key] = append(groups[key], verdict)
	}
	// A key that is gone from one endpoint and only sometimes missing from
	// another has one cause.
	for key, group := range groups {
		if partly := (cause{BecameOptional, key.path, ""}); key.rule == FieldRemoved && groups[partly] != nil {
			groups[partly] = append(groups[partly], group...)
			delete(groups, key)
		}
	}
	findings := make([]*Finding, 0, len(groups))
	for key, group := range groups {
		findings = append(findings, newFinding(probe, key, group))
	}
	Sort(findings)
	return findings
}

// Sort puts the most severe findings first, and the rest in a stable order.
func Sort(findings []*Finding) {
	slices.SortFunc(findings, func(a, b *Finding) int {
		if order := cmp.Or(cmp.Compare(b.Severity, a.Severity), strings.Compare(a.Probe, b.Probe)); order != 0 {
			return order
		}
		return cmp.Or(strings.Compare(a.Headline, b.Headline), slices.Compare(a.Contracts, b.Contracts), strings.Compare(a.ID, b.ID))
	})
}

// NewID derives a finding's id from the parts that identify it.
func NewID(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

func newFinding(probe string, key cause, group []Verdict) *Finding {
	rule := group[0].Rule
	finding := &Finding{
		ID:   NewID(probe, string(key.rule), key.path, key.event),
		Rule: rule.ID, Severity: rule.Severity, Advice: rule.Advice, Probe: probe, Path: group[0].Path,
	}
	for _, verdict := range group {
		finding.Contracts = append(finding.Contracts, verdict.Contract)
		finding.Changes = append(finding.Changes, verdict.Change)
	}
	slices.Sort(finding.Contracts)
	finding.Contracts = slices.Compact(finding.Contracts)

	whole := sum(finding.Changes)
	words := rule.describe(whole)
	finding.Before, finding.After = words.before, words.after
	finding.Headline = subject(whole) + " " + words.predicate
	finding.Message = finding.Headline
	if words.count > 0 {
		finding.Rate = Rate{words.count, whole.Chances, unit(whole.Path)}
	}
	if finding.Rate.Intermittent() {
		finding.Message += ", in " + finding.Rate.String()
	}
	return finding
}

// sum adds up the same change in several contracts.
func sum(changes []Change) Change {
	whole := changes[0]
	if len(changes) == 1 {
		return whole
	}
	whole.Old, whole.New, whole.Chances, whole.Count = nil, nil, 0, 0
	for _, change := range changes {
		whole.Old = schema.Union(whole.Old, leaf(change.Old))
		whole.New = schema.Union(whole.New, leaf(change.New))
		whole.Chances += change.Chances
		whole.Count += change.Count
	}
	for _, change := range changes {
		if change.Aspect == enum {
			// A value is new if it is new to any one contract.
			whole.Old.Enum = without(whole.Old.Enum, newWords(change))
		}
	}
	return whole
}

func leaf(n *schema.Node) *schema.Node {
	if n == nil {
		return nil
	}
	return (&schema.Node{Facts: n.Facts, Enum: n.Enum, Seen: n.Seen}).Clone()
}

func subject(c Change) string {
	if len(c.Path) == 0 {
		return "The body"
	}
	return c.Path.String()
}

func unit(path schema.Path) string {
	if path.HasWildcard() {
		return "values"
	}
	return "responses"
}
