package report

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

var servers = []string{
	"urn:pulumi:dev::app::toy:index:Server::a", "urn:pulumi:dev::app::my:net:Zone$toy:index:Server::b.c",
}

func onStack(verdict finding.Verdict) *finding.Finding {
	f := rules.LookUp(rules.BecameNull).NewFinding("p")
	f.Kind = schema.Responses
	f.Contracts = []schema.ID{schema.FileSort.Of("a")}
	verdict.Proven = true
	verdict.Addresses = servers
	f.ApplyVerdict(verdict)
	return f
}

func TestAStackIsToldInPulumisWords(t *testing.T) {
	replaced := onStack(finding.Verdict{Impact: finding.Replace})
	if got := Consequence(replaced); got != "the next preview replaces 2 toy:index:Server" {
		t.Errorf("got %q", got)
	}
	var texts []string
	for _, rule := range rules.All() {
		texts = append(texts, Advice(&finding.Finding{
			Severity: finding.Breaking, Advice: rule.Advice, Verdict: finding.Verdict{Addresses: servers},
		}, Options{}))
	}
	for _, impact := range finding.Impacts {
		for _, operations := range [][]finding.Operation{nil, {finding.Create}} {
			f := onStack(finding.Verdict{Impact: impact, Operations: operations, Attributes: []string{"size"}})
			texts = append(texts, Consequence(f), ImpactLine(f), Advice(f, Options{}))
		}
	}
	terraforms := regexp.MustCompile(`(?i)terraform|tofu|\bplan|\bappl(y|ie)|ignore_changes|\bignores|an pulumi`)
	for _, text := range texts {
		if terraforms.MatchString(text) {
			t.Errorf("a stack gets %q", text)
		}
	}
	if !slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "ignoreChanges") }) {
		t.Error("no advice names ignoreChanges")
	}
}

func TestAScriptThrows(t *testing.T) {
	for file, want := range map[string]string{
		"read.go":               "panics at read.go:3, in read",
		"lib/volume.ts":         "throws at lib/volume.ts:3, in read",
		"mesh.py":               "throws at mesh.py:3, in read",
		finding.DynamicProvider: "throws in the dynamic provider, in read",
	} {
		f := onStack(finding.Verdict{Impact: finding.Panic, Sites: []finding.Site{{File: file, Line: 3, Function: "read"}}})
		verb, _, _ := strings.Cut(want, " ")
		if got := SiteLine(f, f.Sites[0]); got != want || !strings.HasSuffix(ImpactLine(f), "it "+verb) {
			t.Errorf("got %q and %q, want %q", got, ImpactLine(f), want)
		}
	}
}
