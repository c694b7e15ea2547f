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
	Contracts []schema.ID `json:"contracts"`
	Path      schema.Path `json:"path"`
	Before    string      `json:"before"`
	After     string      `json:"after"`
	// Message is the headline, with the rate if the change is intermittent.
	Message string `json:"message"`
	Rate    Rate   `json:"rate,omitzero"`
	Advice  string `json:"advice,omitzero"`

	Headline string `json:"headline"`
	// Kind is what was compared, and Upgrade its two releases, if they differ.
	Kind    schema.Kind `json:"kind"`
	Upgrade string      `json:"upgrade,omitzero"`
	// Addresses are the stored resources that the change hits.
	Addresses []string `json:"addresses,omitempty"`
	// Impact is set once the provider's source has been consulted.
	Impact Impact `json:"impact,omitzero"`
	// Doubt says why the impact is unknown.
	Doubt string `json:"doubt,omitzero"`
	// Sites are the lines of the provider that it reaches.
	Sites []Site `json:"sites,omitempty"`
	// Locations are where it belongs in the repository: at its sites, or else in its snapshot.
	Locations []Location `json:"locations,omitempty"`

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

func causeOf(v Verdict) cause {
	key := cause{v.Rule.ID, v.Path.String(), v.Rule.describe(v.Change).cause}
	if !v.Kind.Declared() {
		return key
	}
	// Resources are declared one by one, so a like change to two is two events.
	if len(v.Path) == 0 || v.Rule.Severity > Info && v.Kind != schema.OpenAPI {
		key.event += "\x00" + cmp.Or(v.Family, v.Contract.String())
	}
	// A Pulumi property is declared as an input and again as an output.
	if v.Kind == schema.PulumiPackage && len(v.Path) > 1 && (v.Path[0].Key == schema.Inputs || v.Path[0].Key == schema.Outputs) {
		key.path = v.Path[1:].String()
	}
	return key
}

// Group makes one finding of the verdicts that share a cause.
func Group(probe string, verdicts []Verdict) []*Finding {
	groups := map[cause][]Verdict{}
	for _, verdict := range verdicts {
		key := causeOf(verdict)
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

// ByUrgency puts first the findings that hit stored resources, then the most severe.
func ByUrgency(a, b *Finding) int {
	return cmp.Or(min(len(b.Addresses), 1)-min(len(a.Addresses), 1), cmp.Compare(b.Severity, a.Severity))
}

// Sort orders findings by urgency, and otherwise stably.
func Sort(findings []*Finding) {
	slices.SortFunc(findings, func(a, b *Finding) int {
		if order := cmp.Or(ByUrgency(a, b), strings.Compare(a.Probe, b.Probe)); order != 0 {
			return order
		}
		return cmp.Or(strings.Compare(a.Headline, b.Headline), slices.CompareFunc(a.Contracts, b.Contracts, schema.ID.Compare), strings.Compare(a.ID, b.ID))
	})
}

// NewFinding starts a finding of this rule, with an id derived from what identifies it.
func (r *Rule) NewFinding(probe string, identity ...string) *Finding {
	sum := sha256.Sum256([]byte(strings.Join(append([]string{probe, string(r.ID)}, identity...), "\x00")))
	return &Finding{ID: hex.EncodeToString(sum[:8]), Rule: r.ID, Severity: r.Severity, Advice: r.Advice, Probe: probe}
}

// Describe sets the headline and the rate, and from them the message.
func (f *Finding) Describe(headline string, rate Rate) {
	f.Headline, f.Message = headline, headline
	if rate.Count > 0 {
		f.Rate = rate
	}
	if f.Rate.Intermittent() {
		f.Message += ", in " + rate.String()
	}
}

func newFinding(probe string, key cause, group []Verdict) *Finding {
	rule := group[0].Rule
	finding := rule.NewFinding(probe, key.path, key.event)
	finding.Path, finding.Kind = group[0].Path, group[0].Kind
	for _, verdict := range group {
		finding.Contracts = append(finding.Contracts, verdict.Contract)
		finding.Changes = append(finding.Changes, verdict.Change)
	}
	finding.Contracts = schema.SortedIDs(finding.Contracts)

	whole := sum(finding.Changes)
	words := rule.describe(whole)
	finding.Before, finding.After = words.before, words.after
	if whole.AgainstSpec && rule.Severity > Info {
		words.predicate = fmt.Sprintf("breaks the spec: responses have %s, where it promises %s", words.after, words.before)
		finding.Advice = "Do not rely on the spec here, and tell the API's owner"
	}
	finding.Describe(subject(whole)+" "+words.predicate, Rate{words.count, whole.Chances, unit(whole)})
	return finding
}

// sum adds up the same change in several contracts.
func sum(changes []Change) Change {
	whole := changes[0]
	if len(changes) == 1 || whole.Side != sampled {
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
	switch {
	case len(c.Path) > 0:
		return c.Path.String()
	case c.Kind == schema.Responses:
		return "The body"
	case c.Aspect == withdrawn && c.Family != "":
		return c.Family
	}
	return c.Contract.String()
}

func unit(c Change) string {
	switch {
	case c.Path.HasWildcard():
		return "values"
	case c.Kind == schema.State:
		return "resources"
	}
	return "responses"
}
