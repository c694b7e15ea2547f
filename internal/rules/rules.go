// Package rules is the table of everything that drift can report. Each rule has a stable id, a severity, a summary
// and advice.
//
// The table takes no input and says only what a rule is. When a rule fires is decided by the package that has the
// evidence: diff for a comparison, source for a scan, rehearse for an upgrade, and so on. Each of them starts its
// findings with [Rule.NewFinding]. Ids are public, since users name them in ignores, so they never change.
package rules

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
)

// Rule is one row of the table. Its JSON form is what `drift rules --format json` prints.
type Rule struct {
	ID       finding.RuleID   `json:"id"`
	Severity finding.Severity `json:"severity"`
	// Summary says when the rule fires.
	Summary string `json:"summary"`
	// Advice says what to do about it. Harmless changes need none.
	Advice string `json:"advice,omitzero"`

	// Event is what happened to the value, where code that reads a response can notice it.
	Event finding.Event `json:"-"`
	// HitsUnset means that the change hurts the resources that lack the value, rather than those that have it.
	HitsUnset bool `json:"-"`
	// Acceptable means that a snapshot can take in what the rule finds.
	Acceptable bool `json:"-"`
}

var table = bySeverity(
	valueRules, answerRules, habitRules, schemaRules, packageRules,
	rehearsalRules, runRules, planRules, scanRules, harmlessRules,
)

func bySeverity(groups ...[]*Rule) []*Rule {
	all := slices.Concat(groups...)
	slices.SortStableFunc(all, func(a, b *Rule) int { return cmp.Compare(b.Severity, a.Severity) })
	return all
}

// All returns every rule, most severe first.
func All() []*Rule { return table }

// IDs returns the id of each rule.
func IDs() []string {
	var ids []string
	for _, rule := range table {
		ids = append(ids, string(rule.ID))
	}
	return ids
}

// LookUp returns the rule with the given id, or nil.
func LookUp(id finding.RuleID) *Rule {
	for _, rule := range table {
		if rule.ID == id {
			return rule
		}
	}
	return nil
}

// NewFinding starts a finding of this rule. Its id is a digest of the probe, the rule and the identity, which must
// be the same in every run that finds the same thing.
func (r *Rule) NewFinding(probe string, identity ...string) *finding.Finding {
	words := append([]string{probe, string(r.ID)}, identity...)
	sum := sha256.Sum256([]byte(strings.Join(words, "\x00")))
	return &finding.Finding{
		ID:       hex.EncodeToString(sum[:8]),
		Rule:     r.ID,
		Severity: r.Severity,
		Advice:   r.Advice,
		Probe:    probe,
		Event:    r.Event,
	}
}
