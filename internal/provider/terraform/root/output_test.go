package root

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/drift/drift/internal/provider/project"
	"github.com/drift/drift/internal/secret"
)

func changeLine(address, action, more string) string {
	return `{"type":"planned_change","change":{"resource":{"addr":"` + address + `"},"action":"` + action + `"` + more + "}}\n"
}

func errorLine(file, context string) string {
	return `{"type":"diagnostic","diagnostic":{"severity":"error","summary":"Bad value","detail":"It is hunter2.",` +
		`"range":{"filename":"` + file + `","start":{"line":7}},"snippet":{"context":"` +
		strings.ReplaceAll(context, "'", `\"`) + `","code":"password = hunter2"}}}` + "\n"
}

func TestParseOutput(t *testing.T) {
	for name, c := range map[string]struct {
		printed string
		want    output
	}{
		"changes": {
			changeLine("a_b.c", "update", "") + changeLine("a_b.d[0]", "replace", `,"reason":"tainted"`),
			output{changes: map[string]project.Change{
				"a_b.c":    {Action: project.Update},
				"a_b.d[0]": {Action: project.Replace, Reason: "tainted"},
			}},
		},
		"a deposed object": {
			changeLine("a_b.c", "update", "") + changeLine("a_b.c", "delete", "") +
				changeLine("a_b.d", "delete", "") + changeLine("a_b.d", "replace", ""),
			output{changes: map[string]project.Change{"a_b.c": {Action: project.Update}, "a_b.d": {Action: project.Replace}}},
		},
		"a move": {
			changeLine("a_b.new", "move", `,"previous_resource":{"addr":"a_b.old"}`),
			output{
				changes: map[string]project.Change{"a_b.new": {Action: "move"}},
				moved:   map[string]string{"a_b.old": "a_b.new"},
			},
		},
		"drift is no change": {
			strings.Replace(changeLine("a_b.c", "update", ""), "planned_change", "resource_drift", 1), output{},
		},
		"a wrapper's lines, and CRLF": {
			"switching to 1.11\r\n\r\n[1]\n" + strings.Replace(changeLine("a_b.c", "create", ""), "\n", "\r\n", 1) + `{"type":`,
			output{changes: map[string]project.Change{"a_b.c": {Action: project.Create}}},
		},
		"a warning": {
			`{"type":"diagnostic","diagnostic":{"severity":"warning","summary":"label","address":"data.a_b.c"}}`,
			output{warnings: map[string]string{"label": "data.a_b.c"}},
		},
		"an error without a place": {
			`{"type":"diagnostic","diagnostic":{"severity":"error","summary":"No state","address":"a_b.c"}}`,
			output{errors: []project.Diagnostic{{Address: "a_b.c"}}},
		},
		"errors at lines": {
			errorLine("main.tf", "resource 'a_b' 'c'") + errorLine("main.tf", "data 'a_b' 'c'") +
				errorLine("main.tf", "provider 'a'") + errorLine("vm/main.tf", "resource 'a_b' 'c'"),
			output{errors: []project.Diagnostic{
				{File: "infra/main.tf", Line: 7, Block: "a_b.c"}, {File: "infra/main.tf", Line: 7, Block: "data.a_b.c"},
				{File: "infra/main.tf", Line: 7}, {File: "infra/vm/main.tf", Line: 7},
			}},
		},
	} {
		options := cmp.Options{
			cmp.AllowUnexported(output{}), cmpopts.IgnoreFields(project.Diagnostic{}, "Own", "Text"), cmpopts.EquateEmpty(),
		}
		if difference := cmp.Diff(&c.want, parseOutput([]byte(c.printed), "infra", nil), options); difference != "" {
			t.Errorf("%s: -want +got:\n%s", name, difference)
		}
	}
}

func TestAnErrorSaysNoValue(t *testing.T) {
	own := secret.NewVocabulary(os.DevNull, "bad").Declaring([]string{"bad value it is"})
	d := parseOutput([]byte(errorLine("main.tf", "")), "infra", own).errors[0]
	if got := d.Said(nil) + d.Where(); got != "Bad value: It is [redacted]. at infra/main.tf:7" {
		t.Error(got)
	}
}

func FuzzOutput(f *testing.F) {
	f.Add(changeLine("a_b.new", "move", `,"previous_resource":{"addr":"a_b.old"}`))
	f.Add(errorLine("main.tf", "resource 'a_b' 'c'"))
	own := secret.NewVocabulary(os.DevNull, "")
	f.Fuzz(func(t *testing.T, printed string) {
		for _, d := range parseOutput([]byte(printed), "infra", own).errors {
			if said := d.Said(nil); strings.Contains(said, "\n") {
				t.Errorf("%q is more than a line", said)
			}
		}
	})
}
