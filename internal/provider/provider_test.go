package provider

import (
	"fmt"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/secret"
)

func TestDifferences(t *testing.T) {
	rule := func(port Number, tags Map) Object { return Object{"port": port, "tags": tags} }
	tests := map[string]struct {
		a, b any
		want []string
	}{
		"nothing":                 {[]any{rule("1", nil)}, []any{rule("1", nil)}, nil},
		"a scalar":                {"a", "b", []string{"top"}},
		"null and empty":          {nil, "", []string{"top"}},
		"a list of scalars":       {[]any{"a", "b"}, []any{"b", "a"}, []string{"top"}},
		"an added element":        {[]any{}, []any{rule("1", nil)}, []string{"top"}},
		"inside an element":       {[]any{rule("1", nil)}, []any{rule("2", nil)}, []string{"top[*].port"}},
		"a key that a user chose": {rule("1", Map{"canary": "a"}), rule("1", Map{"canary": "b"}), []string{"top.tags"}},
		"inside a map's value":    {Map{"canary": rule("1", nil)}, Map{"canary": rule("2", nil)}, []string{"top.*.port"}},
	}
	for name, test := range tests {
		got := Differences(Object{"id": "1", "top": test.a}, Object{"id": "1", "top": test.b})
		if difference := cmp.Diff(test.want, got); difference != "" {
			t.Errorf("%s: -want +got:\n%s", name, difference)
		}
	}
}

func TestOutcomeOf(t *testing.T) {
	tests := []struct {
		err     error
		impact  finding.Impact
		stopped bool
		said    string
	}{
		{Diagnostic{Text: "cannot read s3cr3t"}, finding.ReadError, false, "cannot read [redacted]"},
		{fmt.Errorf("ours: %w", Diagnostic{Text: "cannot unmarshal"}), finding.DecodeError, false, "ours: cannot unmarshal"},
		{&Crash{Panic: "panic: cannot read s3cr3t"}, finding.Panic, true, "panic: cannot read [redacted]"},
		{&Crash{Panic: "panic: runtime error: nil map\nmore"}, finding.Panic, true, "panic: runtime error: nil map"},
		{&Crash{Cause: "too slow", TimedOut: true}, finding.Hang, true, "the provider stopped: too slow"},
		{&Crash{Cause: "it left"}, finding.ReadError, true, "the provider stopped: it left"},
	}
	own := secret.NewVocabulary(os.DevNull, "panic").Declaring([]string{"panic: cannot read", "cannot unmarshal"})
	for _, test := range tests {
		outcome := OutcomeOf(test.err)
		said := Explain(outcome.Err, own, ValuesIn([]byte(`{"inner": "{\"a\": \"s3cr3t\"}"}`)))
		if outcome.Succeeded() || outcome.Impact() != test.impact || outcome.Stopped() != test.stopped || said != test.said {
			t.Errorf("%v: got %s, stopped %t, %q", test.err, outcome.Impact(), outcome.Stopped(), said)
		}
	}
	if (Outcome{}).Succeeded() || !OutcomeOf(nil).Succeeded() {
		t.Error("only a call without an error is a success")
	}
}
