package report

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
)

// mood is how sure a consequence is.
type mood uint8

const (
	// factual is for what the user's own resources have met.
	factual mood = iota
	conditional
)

// say gives a command its verb, as in "the next plan crashes" or "a plan would crash".
func (m mood) say(command string, a action) string {
	if m == factual {
		return "the next " + command + " " + a.does
	}
	return withArticle(command) + " would " + a.do
}

// harm says which command a harmful verdict hurts, and how, by the operations in which a run has shown it.
func harm(v finding.Verdict, engine finding.Engine, resources string, m mood) string {
	a := wordsFor(v, engine).engine
	writes := slices.DeleteFunc(slices.Clone(v.Operations), func(o finding.Operation) bool { return o == finding.Read })
	alsoReads := len(writes) < len(v.Operations)
	plain := a.on(m.say(a.command, a), resources)
	switch {
	case len(writes) == 0, v.Impact == finding.Orphan, v.Impact.ChangesPlan() && alsoReads:
		return plain
	case v.Impact.ChangesPlan():
		return "after " + withArticle(operationsIn(writes)) + ", " + plain
	case alsoReads && v.Orphans:
		return plain + ", and a create would " + a.do + " and orphan its object"
	case alsoReads:
		return plain + ", and " + withArticle(operationsIn(writes)) + " would " + a.do + " too"
	}
	a.before = "in the " + operationsIn(writes) + " of "
	inApply := a.on(m.say(engine.Say("apply"), a), resources)
	switch {
	case !v.Orphans:
		return inApply
	case m == factual:
		return inApply + ", and orphans it"
	}
	return inApply + ", and orphan it"
}

// operationsIn spells some as "create, read or update". It is empty for a read alone, which goes without saying.
func operationsIn(operations []finding.Operation) string {
	if slices.Equal(operations, []finding.Operation{finding.Read}) {
		return ""
	}
	var names []string
	for _, operation := range finding.Operations {
		if slices.Contains(operations, operation) {
			names = append(names, string(operation))
		}
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return strings.Join(names, "")
}

var gerunds = map[finding.Operation]string{
	finding.Create: "creating", finding.Update: "updating", finding.Delete: "deleting",
}

// doing says what a run did to its resources, as in "proven by reading".
func doing(operations []finding.Operation) string {
	if len(operations) == 0 || slices.Contains(operations, finding.Read) {
		return "reading"
	}
	var words []string
	for _, operation := range operations {
		words = append(words, gerunds[operation])
	}
	return strings.Join(words, " and ")
}
