package report

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var getVM = schema.Call{Method: "GET", Route: "/vms/{id}"}.Answered(200)

var crashSite = finding.Site{
	File: "vm.go", Line: 12, Function: "readVM", Code: "id := vm.Image.ID", Guard: "if vm.Image != nil",
	Excerpt: []string{"\tvm := fetch()", "\tid := vm.Image.ID"}, ExcerptLine: 11,
}

// found is a finding about one field of getVM. Its advice is its own, so that the golden files outlast the rules'.
func found(rule finding.RuleID, field, predicate string) *finding.Finding {
	f := rules.LookUp(rule).NewFinding("vms", field)
	f.Kind = schema.Responses
	f.Contracts = []schema.ID{getVM}
	f.Path = schema.Path{schema.Field(field)}
	f.Advice = "Mend it"
	f.Locations = []finding.Location{{File: "snapshots/vms.json", Line: 7}}
	f.Describe(f.Path.String()+" "+predicate, finding.Rate{})
	return f
}

func checked(findings ...*finding.Finding) *Report {
	probe := Probe{Name: "vms", Kind: schema.Responses, Contracts: 2, Snapshot: "snapshots/vms.json"}
	return &Report{Findings: findings, Probes: []Probe{probe}}
}

func checkReport() *Report {
	predicted := found("became-null", "image", "became null")
	predicted.Verdict = finding.Verdict{Impact: finding.Panic, Sites: []finding.Site{crashSite}}
	predicted.Contracts = append(predicted.Contracts, schema.Call{Method: "GET", Route: "/vms"}.Answered(200))
	predicted.Rate = finding.Rate{Count: 1, Total: 4, Unit: "responses"}
	predicted.Classification = finding.NewlySeen
	predicted.Because = "no test asked this before"
	predicted.Evidence = &finding.Evidence{
		Before: &finding.Example{File: "old.json", Interaction: 2},
		After:  &finding.Example{File: "a.har", Interaction: 3, Request: "GET /vms/{id}", Tests: 1, Objects: 2},
	}
	proven := found("field-removed", "id", "is gone")
	proven.Verdict = finding.Verdict{Impact: finding.Vanishes, Proven: true, Addresses: []string{"acme_vm.a"}}
	opaque := found(rules.NotInspected, "logo", "is HTML")
	opaque.After = "html"

	r := checked(predicted, proven, found(rules.Added, "size", "is new"), opaque)
	r.Probes[0].Types = TypeShare{Read: 1, Total: 3}
	r.Ignored = []Ignored{{Finding: found("became-null", "note", "became null"), Reason: "guarded"}}
	r.Notices = []string{"a notice"}
	r.Fail("vms", errors.New("it timed out"))
	return r
}

func upgradeReport() *Report {
	removed := found("attribute-removed", "size", "was removed")
	removed.Kind = schema.TerraformProvider
	removed.Contracts = []schema.ID{schema.ResourceSort.Of("acme_vm"), schema.DataSort.Of("acme_vm")}
	removed.Addresses = []string{"acme_vm.a", "acme_vm.b"}
	removed.Locations = []finding.Location{{File: "main.tf", Line: 3, Address: "acme_vm.a", Note: "acme_vm.a sets it"}}
	probe := Probe{Name: "vms", Kind: schema.TerraformProvider, Contracts: 2, Upgrade: "1.0 to 2.0"}
	return &Report{Findings: []*finding.Finding{removed}, Probes: []Probe{probe}}
}

func proveReport() *Report {
	r := checked()
	try := func(rule finding.RuleID, field, change string, verdict finding.Verdict, predicted finding.Impact) {
		f := found(rule, field, change)
		f.Resource = "acme_vm"
		f.Change = change
		f.Verdict = verdict
		f.Addresses = []string{"acme_vm.a"}
		f.Operations = []finding.Operation{finding.Read}
		f.Likelihood = finding.Possible
		r.Findings = append(r.Findings, f)
		r.Trials = append(r.Trials, Trial{
			Probe: "vms", Resource: f.Resource, Contract: getVM, Path: f.Path, Change: change, Impact: verdict.Impact,
			Operation: finding.Read, Predicted: &finding.Verdict{Impact: predicted, Sites: []finding.Site{crashSite}},
		})
	}
	crash := finding.Verdict{Impact: finding.Panic, Proven: true, Said: "nil pointer", Sites: []finding.Site{crashSite}}
	otherState := finding.Verdict{Impact: finding.ZeroValue, Proven: true, Attributes: []string{"name"}}
	try(rules.CrashPossible, "image", "null", crash, finding.Panic)
	try(rules.CrashPossible, "image", "absent", crash, finding.Unread)
	try(rules.TrialOutcome, "name", "null", otherState, finding.Panic)
	try(rules.OrderMatters, "tags", "reversed", otherState, finding.Unknown)
	r.Findings[0].Releases = []finding.Release{{Release: "1.0", Crashes: true}, {Release: "1.1"}}
	r.Findings[1].Releases = r.Findings[0].Releases
	r.Trials = append(r.Trials, Trial{Resource: "acme_vm", Change: "empty", Impact: finding.Vanishes, Expected: true})
	r.Probes[0].Trials = len(r.Trials)
	r.Probes[0].Tests = []Test{{Name: "TestVM", Cassette: "vm.yaml"}, {Name: "TestKey", Failed: true}}
	r.Probes[0].Tests[0].Count("acme_vm", finding.Read, "")
	r.Probes[0].Tests[1].Count("acme_vm", finding.Read, "")
	r.Probes[0].Tests[1].Count("acme_key", finding.Create, "it gets another public_key")
	return r
}

func coverageReport() *Report {
	types := &Tally{From: "the provider"}
	types.Add(Watched{Name: "acme_vm", Watch: Upstream, Probes: []string{"vms"}})
	types.Add(Watched{Name: "acme_disk", Watch: Partly, Missing: []string{"GET /a", "GET /b", "GET /c"}})
	types.Add(Watched{Name: "acme_key", Watch: Unwatched})
	calls := &Tally{From: "its source"}
	calls.Add(Watched{Name: "GET /a", Watch: Recorded, File: "a.go", Line: 4})
	return &Report{Coverage: &Coverage{Types: types, Calls: calls}}
}

func recordReport() *Report {
	r := checked()
	r.Probes[0].Kind = ""
	r.Probes[0].Recorded = Created
	return r
}

func render(t *testing.T, format string, r *Report, options Options) string {
	t.Helper()
	write, err := RendererFor(format)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := write(&out, r, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.4000s", part, text)
		}
	}
}

func TestEachKindOfReport(t *testing.T) {
	for name, r := range map[string]*Report{
		"check":    checkReport(),
		"upgrade":  upgradeReport(),
		"prove":    proveReport(),
		"coverage": coverageReport(),
		"record":   recordReport(),
	} {
		t.Run(name, func(t *testing.T) {
			// The folder's name has a command's in it, which must stay as it is.
			options := Options{Commands: &Commands{Flags: []string{"--config", "acceptance/drift.yaml"}}}
			got := "-- text, with all and errors --\n" + render(t, "text", r, Options{All: true, Errors: true})
			for _, format := range []string{"text", "markdown", "github", "counts"} {
				got += "-- " + format + " --\n" + render(t, format, r, options)
			}
			golden(t, filepath.Join("testdata", name+".txt"), got)
		})
	}
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(name, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	if difference := cmp.Diff(string(want), got); difference != "" {
		t.Errorf("%s is out of date; `go test ./internal/report -update` rewrites it:\n%s", name, difference)
	}
}

func TestThePageShowsCodeShapesAndTrials(t *testing.T) {
	contains(t, render(t, "html", checkReport(), Options{}),
		"<mark>12      id := vm.Image.ID</mark>", "← became-null", "could not check", "Compared 2 of 2 contracts.")
	contains(t, render(t, "HTML", proveReport(), Options{}),
		"acme_vm read: GET /vms/{id} 200", "<td>TestKey</td>", `<article class="entry warning"`,
		`<td class="panic"`, `<td class="vanishes expected"`, "5 trials: 2 panic")
}

func TestExitStatus(t *testing.T) {
	breaking := found("became-null", "a", "became null")
	failed := []Error{{Message: "it timed out"}}
	for name, test := range map[string]struct {
		report Report
		failOn finding.Severity
		want   int
	}{
		"nothing":                  {Report{}, finding.Info, ExitClean},
		"a finding":                {*checked(breaking), finding.Breaking, ExitFindings},
		"below the threshold":      {*checked(breaking), finding.Never, ExitClean},
		"an error":                 {Report{Errors: failed}, finding.Never, ExitUnchecked},
		"a finding beats an error": {*checkReport(), finding.Info, ExitFindings},
	} {
		if got := test.report.ExitStatus(test.failOn); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}
