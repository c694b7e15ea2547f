package diff

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

type cause struct {
	rule        finding.RuleID
	path, event string
}

func causeOf(v Verdict) cause {
	key := cause{v.Rule.ID, v.Path.String(), v.Rule.describe(v.Change).cause}
	if !v.Kind.Declared() {
		return key
	}
	// Resources are declared one by one, so a like change to two is two events.
	if len(v.Path) == 0 || v.Rule.Severity > finding.Info && v.Kind != schema.OpenAPI {
		key.event += "\x00" + cmp.Or(v.Family, v.Contract.String())
	}
	// A Pulumi property is declared as an input and again as an output.
	if v.Kind == schema.PulumiPackage && len(v.Path) > 1 && (v.Path[0].Key == schema.Inputs || v.Path[0].Key == schema.Outputs) {
		key.path = v.Path[1:].String()
	}
	return key
}

// Group makes one finding of the verdicts that share a cause.
func Group(probe string, verdicts []Verdict) []*finding.Finding {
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
	findings := make([]*finding.Finding, 0, len(groups))
	for key, group := range groups {
		findings = append(findings, newFinding(probe, key, group))
	}
	finding.Sort(findings)
	return findings
}

// NewFinding starts a finding of this rule, with an id derived from what identifies it.
func (r *Rule) NewFinding(probe string, identity ...string) *finding.Finding {
	sum := sha256.Sum256([]byte(strings.Join(append([]string{probe, string(r.ID)}, identity...), "\x00")))
	return &finding.Finding{ID: hex.EncodeToString(sum[:8]), Rule: r.ID, Severity: r.Severity, Advice: r.Advice, Probe: probe, Event: r.event}
}

func newFinding(probe string, key cause, group []Verdict) *finding.Finding {
	rule := group[0].Rule
	found := rule.NewFinding(probe, key.path, key.event)
	found.Path, found.Kind = group[0].Path, group[0].Kind
	var changes []Change
	for _, verdict := range group {
		changes = append(changes, verdict.Change)
		found.Contracts = append(found.Contracts, verdict.Contract)
		found.Changes = append(found.Changes, verdict.Place())
	}
	found.Contracts = schema.SortedIDs(found.Contracts)

	whole := sum(changes)
	words := rule.describe(whole)
	found.Before, found.After = words.before, words.after
	if whole.AgainstSpec && rule.Severity > finding.Info {
		words.predicate = fmt.Sprintf("breaks the spec: responses have %s, where it promises %s", words.after, words.before)
		found.Advice = "Do not rely on the spec here, and tell the API's owner"
	}
	found.Describe(subject(whole)+" "+words.predicate, finding.Rate{Count: words.count, Total: whole.Chances, Unit: unit(whole)})
	return found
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
