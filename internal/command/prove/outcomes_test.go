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
		likelihood, _ := evidence{shapes: []*schema.Set{seenNull}}.likelihoodOf(c.result)
		if got := p.ruleOf(c.result, likelihood); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestTheLikelihoodOfAChange(t *testing.T) {
	contract := schema.Call{Method: "GET", Route: "/vms"}.Answered(200)
	recorded := schema.NewSet(schema.Responses)
	recorded.Add(&schema.Contract{ID: contract, Root: &schema.Node{Facts: schema.Facts{Types: schema.Array}}})
	element := schema.Path{schema.AnyElem}
	field := element.With(schema.Field("image"))

	for _, c := range []struct {
		name              string
		event             finding.Event
		at                schema.Path
		isPointer, isEcho bool
		want              finding.Likelihood
	}{
		{name: "a null pointer", event: finding.Null, at: field, isPointer: true, want: finding.Nullable},
		{name: "one that was set", event: finding.Null, at: field, isPointer: true, isEcho: true, want: finding.Possible},
		{name: "an empty pointer", event: finding.Empty, at: field, isPointer: true, want: finding.Possible},
		{name: "an absent field", event: finding.Absent, at: field, want: finding.Possible},
		{name: "an empty list as the body", event: finding.Empty, want: finding.Possible},
		{name: "a 404", event: finding.NotFound, want: finding.Possible},
		{name: "another type", event: finding.Retyped, at: field, isPointer: true, want: finding.Unlikely},
		{name: "an empty element", event: finding.Empty, at: element, want: finding.Unlikely},
		{name: "a null element", event: finding.NullElement, want: finding.Unlikely},
		{name: "a null body", event: finding.Null, isPointer: true, want: finding.Unlikely},
	} {
		result := trial.Result{Mutation: mutate.Mutation{Contract: contract, Event: c.event}, At: c.at, IsEcho: c.isEcho}
		result.Impact = finding.Replace
		known := evidence{recorded: recorded, predictions: predictions{result.Mutation: {IsNullable: c.isPointer}}}
		if got, _ := known.likelihoodOf(result); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
