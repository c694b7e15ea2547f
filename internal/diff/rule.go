package diff

import (
	"slices"

	"github.com/drift/drift/internal/finding"
)

// Rule is one row of the rule table.
type Rule struct {
	ID       finding.RuleID   `json:"id"`
	Severity finding.Severity `json:"severity"`
	// Summary says when the rule fires.
	Summary string `json:"summary"`
	// Advice says what to do about it; harmless changes need none.
	Advice string `json:"advice,omitzero"`

	event finding.Event
	sides Side
	on    []Aspect
	// hitsUnset means that it hurts the resources that lack the value, not those that have it.
	hitsUnset bool
	// when narrows the rule down; nil means always.
	when     func(Change) bool
	describe func(Change) description
}

// description is a change in words.
type description struct {
	before, after string
	// predicate completes a sentence about the path.
	predicate string
	// count is how many of the change's chances showed it; 0 if unknown.
	count int
	// cause keeps apart changes of one rule and path that are different events.
	cause string
}

func on(aspects ...Aspect) []Aspect { return aspects }

// table is every rule, most severe first.
var table = slices.SortedStableFunc(slices.Values(slices.Concat(readRules, declaredRules, rehearsalRules, scanRules, harmlessRules)),
	func(a, b *Rule) int { return int(b.Severity) - int(a.Severity) })

// Rules returns the rule table, most severe first.
func Rules() []*Rule { return table }

// HitsUnset reports whether the rule's change hurts the resources that lack
// the value, rather than those that have it.
func (r *Rule) HitsUnset() bool { return r.hitsUnset }

// RuleIDs returns the id of each rule.
func RuleIDs() []string {
	var ids []string
	for _, rule := range Rules() {
		ids = append(ids, string(rule.ID))
	}
	return ids
}

// LookUp returns the rule with the given id, or nil.
func LookUp(id finding.RuleID) *Rule {
	for _, rule := range Rules() {
		if rule.ID == id {
			return rule
		}
	}
	return nil
}

// Verdict is a change with a rule that it falls under.
type Verdict struct {
	Rule *Rule
	Change
}

// Judge applies the rule table. A harmless reading of a change counts only
// where no harmful one does.
func Judge(changes []Change) []Verdict {
	var verdicts []Verdict
	for _, change := range changes {
		judged := false
		for _, rule := range table {
			if judged && rule.Severity == finding.Info {
				break
			}
			if rule.sides&change.Side != 0 && slices.Contains(rule.on, change.Aspect) && (rule.when == nil || rule.when(change)) {
				verdicts, judged = append(verdicts, Verdict{rule, change}), true
			}
		}
	}
	return verdicts
}
