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
	// The difference must be on one of the sides, and in one of the facts.
	sides Side
	facts []Fact
	// when narrows that down. It is nil for always.
	when     func(Difference) bool
	describe func(Difference) description
	// shows picks out the sampled values that the rule is about. It is nil for a key's absence, or a whole answer.
	shows func(Difference, schema.Observation) bool
}

type conditions map[finding.RuleID]condition

func on(facts ...Fact) []Fact { return facts }

// conditionOf has the condition of each rule that a comparison can find.
var conditionOf = mergeConditions(
	valueConditions, answerConditions, habitConditions, schemaConditions, packageConditions, harmlessConditions,
)

func mergeConditions(tables ...conditions) conditions {
	all := conditions{}
	for _, table := range tables {
		maps.Copy(all, table)
	}
	return all
}

// rulesOn has the rules about each fact, most severe first.
var rulesOn = indexRules()

func indexRules() map[Fact][]*rules.Rule {
	index := map[Fact][]*rules.Rule{}
	for _, rule := range rules.All() {
		for _, fact := range conditionOf[rule.ID].facts {
			index[fact] = append(index[fact], rule)
		}
	}
	return index
}

func (c condition) holds(d Difference) bool {
	return c.sides&d.Side != 0 && (c.when == nil || c.when(d))
}

// matchRules returns each difference once for every rule that it falls under. A harmless rule
// applies only where no earlier one does.
func matchRules(found []Difference) (matched []Difference) {
	for _, d := range found {
		hasRule := false
		for _, rule := range rulesOn[d.Fact] {
			if hasRule && rule.Severity == finding.Info {
				break
			}
			if conditionOf[rule.ID].holds(d) {
				matched = append(matched, d.under(rule))
				hasRule = true
			}
		}
	}
	return matched
}

// under returns the difference with a rule, and with the observations that show it under that rule.
func (d Difference) under(rule *rules.Rule) Difference {
	d.Rule = rule
	d.showing = d.observationsShowing()
	return d
}

func (d Difference) condition() condition { return conditionOf[d.Rule.ID] }

// The rest fill the shows column of the tables.

func showsType(t schema.Types) func(Difference, schema.Observation) bool {
	return func(_ Difference, o schema.Observation) bool { return o.Type == t }
}

func showsEmpty(t schema.Types) func(Difference, schema.Observation) bool {
	return func(_ Difference, o schema.Observation) bool { return o.Type == t && o.Empty }
}

func showsWiderThan(width schema.Width) func(Difference, schema.Observation) bool {
	return func(_ Difference, o schema.Observation) bool { return o.Width > width }
}

func showsNewKind(d Difference, o schema.Observation) bool { return o.Type.Kinds().Has(d.NewKinds()) }

func showsOtherFormat(d Difference, o schema.Observation) bool {
	return o.Format() != "" && !d.Old.Format.Covers(o.Format())
}

func showsNewWord(d Difference, o schema.Observation) bool {
	return o.Format() != "" && !slices.Contains(d.Old.Enum, o.Word)
}
