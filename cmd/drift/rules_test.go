package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

type rule struct{ ID, Severity, Summary string }

func listRules(w *workspace) []rule {
	w.Helper()
	var rules []rule
	w.check(json.Unmarshal([]byte(w.drift(0, "rules", "--format", "json").stdout), &rules))
	return rules
}

func ruleFixture(id string) string { return repository("internal", "rules", "testdata", id+".txtar") }

// needsMoreThanFiles reports whether a rule needs a provider, its source or
// a check. The tests of coverage, rehearse, scan, refresh and prove have those.
func needsMoreThanFiles(id string) bool {
	family, _, _ := strings.Cut(id, "-")
	return slices.Contains([]string{"upgrade", "unguarded", "read", "write", "plan", "trial"}, family) ||
		id == "integer-out-of-range" || id == "coverage-lost"
}

// A fixture holds an old and a new file, below the report that they give.
func TestEveryRuleHasAFixture(t *testing.T) {
	for _, rule := range listRules(newWorkspace(t)) {
		if needsMoreThanFiles(rule.ID) {
			continue
		}
		t.Run(rule.ID, func(t *testing.T) {
			w := newWorkspace(t)
			name := ruleFixture(rule.ID)
			fixture, err := txtar.ParseFile(name)
			w.check(err)
			for _, file := range fixture.Files {
				w.write(file.Name, string(file.Data))
			}
			run := w.drift(1, "diff", "old", "new", "--all", "--fail-on", rule.Severity).says("[" + rule.ID + "]")
			fixture.Comment = []byte(run.stdout)
			golden(t, name, string(txtar.Format(fixture)))
		})
	}
}

func TestRulesPageListsEveryRule(t *testing.T) {
	table := "| Rule | Severity | Fires when |\n|---|---|---|\n"
	for _, rule := range listRules(newWorkspace(t)) {
		table += fmt.Sprintf("| `%s` | %s | %s |\n", rule.ID, rule.Severity, rule.Summary)
	}
	name := repository("docs", "rules.md")
	before, rest, _ := strings.Cut(string(must(os.ReadFile(name))), "| Rule |")
	_, after, _ := strings.Cut(rest, "\n\n")
	golden(t, name, before+table+"\n"+after)
}

func TestRulesCommand(t *testing.T) {
	w := newWorkspace(t)
	w.drift(0, "rules", "became-null").says("breaking", "What to do").hides("type-changed")
	w.drift(2, "rules", "became-nul").says(`use "became-null"`)
}
