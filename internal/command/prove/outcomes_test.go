package prove

import (
	"testing"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/mutate"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/trial"
)

func TestTheRuleOfAResult(t *testing.T) {
	contract := schema.Call{Method: "GET", Route: "/vms"}.Answered(200)
	result := func(event finding.Event, impact finding.Impact) trial.Result {
		mutation := mutate.Mutation{Resource: "acme_vm", Contract: contract, Path: "$", Event: event}
		return trial.Result{Mutation: mutation, Verdict: finding.Verdict{Impact: impact}}
	}
	seenNull := schema.NewSet(schema.Responses)
	root := &schema.Node{}
	root.Types = schema.Object | schema.Null
	seenNull.Add(&schema.Contract{ID: contract, Root: root})
	known := []mutate.Mutation{result(finding.Null, finding.Panic).Mutation}

	for _, c := range []struct {
		name, from string
		result     trial.Result
		want       finding.RuleID
	}{
		{"a panic on what has been seen", "", result(finding.Null, finding.Panic), rules.CrashReachable},
		{"a panic on what has not", "", result(finding.Retyped, finding.Panic), rules.CrashPossible},
		{"an error", "", result(finding.Null, finding.ReadError), rules.TrialOutcome},
		{"state that follows an order", "", result(finding.Reordered, finding.ZeroValue), rules.OrderMatters},
		{"a crash that the recording knows", "saved", result(finding.Null, finding.Panic), rules.CrashKnown},
		{"a crash that it does not", "saved", result(finding.Retyped, finding.Hang), rules.CrashAdded},
		{"a kind that it has not tried", "saved", result(finding.NoConfig, finding.Panic), rules.CrashPossible},
	} {
		p := &proof{Prover: Prover{Options: Options{From: c.from}}, saved: recording.Saved{Crashes: known}}
		p.saved.Tried = []finding.Event{finding.Null, finding.Retyped}
		if got, _ := p.ruleOf(c.result, []*schema.Set{seenNull}); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
