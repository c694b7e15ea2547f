package report

import (
	"testing"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

func replacement() *finding.Finding {
	f := found("became-null", "type", "became null")
	f.Providers = []string{"acme 1.2.0"}
	f.Verdict = finding.Verdict{
		Impact: finding.Replace, Proven: true, Derived: true,
		Addresses: []string{"acme_vm.a", "acme_vm.b"}, Attributes: []string{"kind"},
	}
	return f
}

func TestALeadClaimsOnlyWhatHappened(t *testing.T) {
	for want, edit := range map[string]func(*finding.Finding){
		"the next plan replaces 2 acme_vm: $.type became null": func(*finding.Finding) {},
		"a plan would replace 2 acme_vm: $.type became null":   func(f *finding.Finding) { f.PutIn = true },
		"$.type became null": func(f *finding.Finding) { f.Impact = finding.ZeroValue },
		"after the upgrade, the next plan replaces 2 acme_vm": func(f *finding.Finding) { f.Kind = schema.State },
		"a plan would replace acme_vm: if the API answered with $.type as null": func(f *finding.Finding) {
			f.Resource = "acme_vm"
			f.Change = "null"
		},
		"after a create, the next plan replaces 2 acme_vm: $.type became null": func(f *finding.Finding) {
			f.Operations = []finding.Operation{finding.Create}
		},
		"the next apply crashes in the create of 2 acme_vm, and orphans it: $.type became null": func(f *finding.Finding) {
			f.Impact = finding.Panic
			f.Operations = []finding.Operation{finding.Create}
			f.Orphans = true
		},
		"the next plan hangs on 2 acme_vm, and an update would hang too: $.type became null": func(f *finding.Finding) {
			f.Impact = finding.Hang
			f.Operations = []finding.Operation{finding.Read, finding.Update}
		},
		"a plan may crash: $.type became null": func(f *finding.Finding) {
			f.Verdict = finding.Verdict{Impact: finding.Panic}
		},
		"the provider loses the API of 1 acme_vm in v1.25: $.type became null": func(f *finding.Finding) {
			f.Verdict = finding.Verdict{Addresses: []string{"acme_vm.a"}}
			f.Announced = schema.Announcement{Deprecated: true, Release: "v1.25"}
		},
	} {
		f := replacement()
		edit(f)
		if got := LeadOf(f).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEveryImpactHasItsWords(t *testing.T) {
	for _, impact := range finding.Impacts {
		words := wordsOf[impact]
		if words.one == "" || words.several == "" || impact.Harms() != (words.engine.command != "") {
			t.Errorf("%s has the words %+v", impact, words)
		}
	}
}

func TestResourcesAreCountedByType(t *testing.T) {
	for want, addresses := range map[string][]string{
		"":                                    nil,
		"2 vm and 1 data.vm":                  {`module.a["x\"].b."].module.c[0].vm.d`, `vm.e["data.f.g"]`, "data.vm.h"},
		"1 a, 1 b, 1 c and 2 other resources": {"e.x", "d.x", "c.x", "b.x", "a.x"},
		"1 resource":                          {"urn:pulumi:a::b"},
	} {
		if got := countByType(addresses); got != want {
			t.Errorf("%q: got %q, want %q", addresses, got, want)
		}
	}
}

func TestEveryFormatHasTheLeadTheProviderAndADerivedConfiguration(t *testing.T) {
	for _, format := range []string{"text", "markdown", "github", "sarif", "html"} {
		contains(t, render(t, format, checked(replacement()), Options{}),
			"the next plan replaces 2 acme_vm", "$.type became null", "acme 1.2.0", DerivedNote)
	}
	contains(t, render(t, "json", checked(replacement()), Options{}), `"consequence": "the next plan replaces 2 acme_vm"`)
}
