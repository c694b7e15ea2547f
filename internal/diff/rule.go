package diff

import (
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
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
	// shows picks out the sampled values that the rule is about; nil means the key's absence, or the whole answer.
	shows func(Change, schema.Observation) bool
}

// description is a change in words.
type description struct {
	before, after string
	// predicate completes a sentence about the path.
	predicate string
	// cause keeps apart changes of one rule and path that are different events.
	cause string
}

func on(aspects ...Aspect) []Aspect { return aspects }

// table is every rule, most severe first.
var table = slices.SortedStableFunc(slices.Values(slices.Concat(readRules, answerRules, declaredRules, rehearsalRules, runRules, scanRules, harmlessRules)),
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
	// Showing are the new values that show it, where they were sampled.
	Showing  schema.Observations
	Standing finding.Standing
	Because  string
	// Unasked says why the provider is known not to depend on what changed, if it is.
	Unasked string
	// MayBeUnasked is set if no known query depends on it, but some query is not known.
	MayBeUnasked bool
	// serial numbers the verdicts of a comparison, from 1.
	serial int
}

// Place returns what a finding keeps of the verdict.
func (v Verdict) Place() finding.Change {
	place := v.Change.Place()
	place.Serial = v.serial
	return place
}

func newVerdict(rule *Rule, change Change) Verdict {
	return Verdict{Rule: rule, Change: change, Showing: showing(rule, change)}
}

// Severity is the rule's own for a change, but at most a warning in the body of an error.
func (v Verdict) Severity() finding.Severity {
	switch {
	case v.Standing.IsVariation(), v.Unasked != "":
		return finding.Info
	case v.MayBeUnasked, v.Side == sampled && v.Contract.Failed() && v.questions == nil:
		return min(v.Rule.Severity, finding.Warning)
	}
	return v.Rule.Severity
}

// judge applies the rule table. A harmless reading of a change counts only
// where no harmful one does.
func judge(changes []Change) []Verdict {
	var verdicts []Verdict
	for _, change := range changes {
		judged := false
		for _, rule := range table {
			if judged && rule.Severity == finding.Info {
				break
			}
			if rule.sides&change.Side != 0 && slices.Contains(rule.on, change.Aspect) && (rule.when == nil || rule.when(change)) {
				verdicts = append(verdicts, newVerdict(rule, change))
				judged = true
			}
		}
	}
	return verdicts
}
