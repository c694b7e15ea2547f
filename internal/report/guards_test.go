package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// tried is a trial of acme_vm with a null field. It panics if it has a site.
func tried(field string, in finding.Operation, l finding.Likelihood, sites ...finding.Site) *finding.Finding {
	f := found(rules.CrashPossible, field, "is null")
	f.Resource = "acme_vm"
	f.Change = "null"
	f.Likelihood = l
	f.Verdict = finding.Verdict{Impact: finding.Orphan, Proven: true, Sites: sites, Operations: []finding.Operation{in}}
	if len(sites) > 0 {
		f.Impact = finding.Panic
	}
	return f
}

func at(line int, function, guard string) finding.Site {
	return finding.Site{File: "vm.go", Line: line, Function: function, Guard: guard}
}

func replaced(f *finding.Finding) *finding.Finding {
	f.Rule = rules.TrialOutcome
	f.Severity = finding.Info
	f.Impact = finding.Replace
	return f
}

// spell gives each entry as its fields and its lines.
func spell(entries []entry) (all []string) {
	for _, e := range entries {
		var parts []string
		for _, f := range e.findings {
			parts = append(parts, f.Path.Key())
		}
		for _, site := range e.sites {
			parts = append(parts, fmt.Sprint(site.Line))
		}
		all = append(all, strings.Join(parts, " "))
	}
	return all
}

func TestEachGuardIsOneEntryInTheOrderOfItsRisk(t *testing.T) {
	added := tried("added", finding.Read, finding.Unlikely, at(90, "read", ""))
	added.Severity = finding.Breaking
	list := entriesOf(checked(
		tried("body", finding.Create, finding.Unlikely, at(10, "flatten", "")),
		tried("element", finding.Read, finding.Unlikely, at(70, "flatten", "")),
		tried("id", finding.Create, finding.Possible),
		tried("key", finding.Create, finding.Unlikely),
		tried("image", finding.Read, finding.Possible, at(10, "flatten", "")),
		tried("image", finding.Update, finding.Possible, at(12, "flatten", "")),
		tried("image", finding.Update, finding.Possible, at(50, "update", "")),
		tried("zone", finding.Read, finding.Nullable, at(20, "flatten", "if zone != nil")),
		tried("region", finding.Read, finding.Nullable, at(21, "flatten", "if zone != nil")),
		replaced(tried("kind", finding.Read, finding.Seen)),
		replaced(tried("name", finding.Create, finding.Possible)),
		added,
	))
	want := [][]string{
		{"added 90", "kind", "zone region 20 21", "image body image 10 12", "image 50", "id key"},
		{"name", "element 70"},
	}
	if difference := cmp.Diff(want, [][]string{spell(list.likely), spell(list.unlikely)}); difference != "" {
		t.Error(difference)
	}
}

func TestAScanPrintsAGuardOnce(t *testing.T) {
	trusted := func(field string, sites ...finding.Site) *finding.Finding {
		f := found(rules.TrustedUnobserved, field, "is trusted")
		f.Likelihood = finding.Nullable
		f.Verdict = finding.Verdict{Impact: finding.Panic, Sites: sites}
		return f
	}
	const guard = "if vm != nil"
	r := checked(
		trusted("vm", at(1, "read", guard), at(2, "read", guard), at(9, "update", guard)),
		trusted("item", at(3, "read", guard)),
	)
	text := render(t, "text", r, Options{})
	contains(t, text, "panics at vm.go:1, in read", "also at vm.go:2, 3, 9", "also $.item is trusted")
	if strings.Count(text, guard) != 1 {
		t.Errorf("the guard is repeated:\n%s", text)
	}
}

func TestTheUnlikelyIsCountedUntilItIsAskedFor(t *testing.T) {
	r := checked(tried("body", finding.Read, finding.Unlikely, at(10, "flatten", "")))
	for _, format := range []string{"text", "markdown", "sarif"} {
		contains(t, render(t, format, r, Options{All: true}), "$.body")
		if short := render(t, format, r, Options{}); strings.Contains(short, "$.body") {
			t.Errorf("%s lists it:\n%s", format, short)
		}
	}
	contains(t, render(t, "text", r, Options{}), "1 more for less likely changes (1 panic)")
	contains(t, render(t, "json", r, Options{}), `"likelihood": "unlikely"`, `"line": 10`)
}

func TestEveryFormatNamesAWriteAndAChangeWithNoPath(t *testing.T) {
	create := tried("", finding.Create, finding.Possible, at(10, "create", ""))
	create.Orphans = true
	create.Change = finding.NoConfig.Name()
	create.Contracts = []schema.ID{schema.ResourceSort.Of("acme_vm")}
	remove := tried("", finding.Delete, finding.Possible, at(20, "remove", ""))
	remove.Change = finding.NotFound.Name()
	for _, format := range []string{"text", "markdown", "github", "sarif", "html"} {
		contains(t, render(t, format, checked(create, remove), Options{}),
			"an apply would crash in the create of acme_vm, and orphan it", "a call without its raw configuration",
			"an apply would crash in the delete of acme_vm", "GET /vms/{id} not found")
	}
}
