package finding

import (
	"reflect"
	"testing"

	"github.com/drift/drift/internal/schema"
)

func TestApplyVerdict(t *testing.T) {
	for name, tc := range map[string]struct {
		byRule   Severity
		status   schema.Status
		verdicts []Verdict
		want     Severity
	}{
		"a crash":                       {Info, 200, []Verdict{{Impact: Panic}}, Breaking},
		"unread":                        {Breaking, 200, []Verdict{{Impact: Unread}}, Info},
		"unknown":                       {Warning, 200, []Verdict{{Impact: Unknown}}, Warning},
		"the worse of two":              {Info, 200, []Verdict{{Impact: Hang}, {Impact: Unread}}, Breaking},
		"lowered, and raised again":     {Breaking, 200, []Verdict{{Impact: Unread}, {Impact: ZeroValue}}, Warning},
		"a zero value raises nothing":   {Info, 200, []Verdict{{Impact: ZeroValue}}, Info},
		"a prediction in an error body": {Breaking, 404, []Verdict{{Impact: Panic}}, Warning},
		"a proof in an error body":      {Warning, 404, []Verdict{{Impact: Panic, Proven: true}}, Breaking},
	} {
		id := schema.Call{Method: "GET", Route: "/vms"}.Answered(tc.status)
		f := &Finding{Severity: tc.byRule, Kind: schema.Responses, Event: Null, Contracts: []schema.ID{id}}
		for _, verdict := range tc.verdicts {
			f.ApplyVerdict(verdict)
		}
		if f.Severity != tc.want {
			t.Errorf("%s: got %s", name, f.Severity)
		}
	}
}

func TestAProofAndAPredictionAreJoinedInEitherOrder(t *testing.T) {
	guarded := Site{File: "vm.go", Line: 1, Guard: "vm != nil"}
	proof := Verdict{Impact: Panic, Proven: true, Sites: []Site{{File: "vm.go", Line: 1}}}
	prediction := Verdict{Impact: Panic, Sites: []Site{guarded, {File: "vm.go", Line: 2}}}
	want := []Site{guarded, {File: "vm.go", Line: 2, Predicted: true}}
	for _, got := range []Verdict{proof.Worst(prediction), prediction.Worst(proof)} {
		if !got.Proven || !reflect.DeepEqual(got.Sites, want) {
			t.Errorf("got %+v", got)
		}
	}
}
