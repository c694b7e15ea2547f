package diff

import (
	"maps"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// condition says when a rule fires on a difference, and how to word it.
type condition struct {
	sides    Side
	facts    []Aspect
	when     func(Difference) bool
	describe func(Difference) description
	shows    func(Difference, schema.Observation) bool
}

type conditions map[finding.RuleID]condition

var conditionOf = conditions{}

func init() {
	for _, group := range []conditions{readConditions, answerConditions, declaredConditions, harmlessConditions} {
		maps.Copy(conditionOf, group)
	}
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

func newVerdict(rule *rules.Rule, change Difference) Difference {
	change.Rule = rule
	change.Showing = showing(rule, change)
	return change
}

// Severity is the rule's own for a change, but at most a warning in the body of an error.
func (v Difference) Severity() finding.Severity {
	switch {
	case v.Classification.IsVariation(), v.Unasked != "":
		return finding.Info
	case v.MayBeUnasked, v.Side == sampled && v.Contract.Failed() && v.Questions == nil:
		return min(v.Rule.Severity, finding.Warning)
	}
	return v.Rule.Severity
}

// judge applies the rule table. A harmless reading of a change counts only
// where no harmful one does.
func judge(changes []Difference) []Difference {
	var verdicts []Difference
	for _, change := range changes {
		judged := false
		for _, rule := range rules.All() {
			c := conditionOf[rule.ID]
			if judged && rule.Severity == finding.Info {
				break
			}
			if c.sides&change.Side != 0 && slices.Contains(c.facts, change.Aspect) && (c.when == nil || c.when(change)) {
				verdicts = append(verdicts, newVerdict(rule, change))
				judged = true
			}
		}
	}
	return verdicts
}
