package main

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
)

// truthName spells a finding's place as the truth files do.
func truthName(contract, path string) string {
	name := strings.NewReplacer("resource ", "", "data ", "data.").Replace(contract)
	return name + strings.NewReplacer("$", "", "[*]", "", ".*", "").Replace(path)
}

// truthRules has the rule for each section of a truth file.
var truthRules = map[string]string{
	"removed_resources": "resource-removed", "removed_data_sources": "resource-removed",
	"removed_attributes": "attribute-removed", "removed_blocks": "attribute-removed",
	"type_changed": "type-changed", "nesting_mode_changed": "nesting-changed", "became_read_only": "no-longer-settable",
	"optional_to_required": "newly-required", "computed_to_required": "newly-required",
	"added_required": "newly-required",
}

// breaksIn lists those of a truth file, each as a rule and a name.
func (w *workspace) breaksIn(file string) (breaks []string) {
	var truth map[string]json.RawMessage
	w.check(json.Unmarshal(must(os.ReadFile(file)), &truth))
	for section, rule := range truthRules {
		var entries []any
		w.check(json.Unmarshal(truth[section], &entries))
		for _, entry := range entries {
			name, isName := entry.(string)
			if !isName {
				name = entry.(map[string]any)["path"].(string)
			} else if section == "removed_data_sources" {
				name = "data." + name
			}
			if rule != "no-longer-settable" || !strings.HasSuffix(name, ".id") {
				breaks = append(breaks, rule+" "+name)
			}
		}
	}
	return breaks
}

func TestCorpusTerraformPairs(t *testing.T) {
	w := newWorkspace(t)
	upgrades := [][3]string{{"random", "2.3.0", "3.9.0"}, {"helm", "2.17.0", "3.1.2"}, {"aws", "5.100.0", "6.46.0"}}
	for _, pair := range upgrades {
		want := w.breaksIn(corpus(t, "terraform", strings.Join(pair[:], "-")+".truth.json"))
		var got []string
		before := corpus(t, "terraform", pair[0]+"-"+pair[1]+".json.gz")
		after := corpus(t, "terraform", pair[0]+"-"+pair[2]+".json.gz")
		for _, f := range w.report(1, "diff", before, after).Findings {
			// The truth files do not cover item limits.
			if f.Severity == "breaking" && f.Rule != "list-of-one-flip" {
				for _, contract := range f.Contracts {
					got = append(got, f.Rule+" "+truthName(contract, f.Path))
				}
			}
		}
		equal(t, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
	}
	w.drift(0, "diff", corpus(t, "terraform", "aws-6.46.0.by-terraform.json.gz"),
		corpus(t, "terraform", "aws-6.46.0.json.gz"), "--fail-on", "info")
}

func TestCorpusKnownChanges(t *testing.T) {
	w := newWorkspace(t)
	for pair, want := range map[[2]string][]string{
		{"pulumi/scaleway-1.7.0.json.gz", "pulumi/scaleway-1.14.0.json.gz"}: {
			"MnqCredential: resource-removed $", "MnqNamespace: resource-removed $",
			"BaremetalServer: attribute-removed $.outputs.osId",
			"FlexibleIp: attribute-removed $.outputs.macAddress", "TemDomain: newly-required $.inputs.acceptTos",
		},
		{"pulumi/tls-4.11.1.json.gz", "pulumi/tls-5.5.1.json.gz"}: {
			":CertRequest: attribute-removed $.inputs.keyAlgorithm",
			"SelfSignedCert: attribute-removed $.inputs.keyAlgorithm", "attribute-removed $.inputs.caKeyAlgorithm",
		},
		{"pulumi/random-4.8.2.json.gz", "pulumi/random-4.21.1.json.gz"}: {"RandomId: type-changed $.inputs.keepers.*"},
		{"crd/prometheuses-0.60.0.yaml",
			"crd/prometheuses-0.93.0.yaml"}: {"attribute-removed $.spec.storage.volumeClaimTemplate.status.resizeStatus"},
		{"openapi/twilio-api-v2010-1.55.0.json", "openapi/twilio-api-v2010-2.6.7.json"}: {
			"GET /healthcheck 200: resource-removed $", "Streams.json 201: status-removed $", "became-null $.uri",
			"format-changed", "enum-value-added $.usage_records[*].category",
		},
		{"state/stack-before.json", "state/stack-after.json"}: {"keyed-by-value $.outputs.version"},
	} {
		r := w.drift(1, "diff", corpus(t, pair[0]), corpus(t, pair[1]), "--format", "json").hides("canary-secret-7731").
			report()
		contains(t, strings.Join(r.located(), "\n"), want...)
		for _, name := range pair {
			w.configure("probes: [{name: p, files: %q}]", corpus(t, name))
			status := 0
			if name == "state/stack-after.json" {
				status = 1 // its outputs are keyed by value, which is wrong though nothing changes
			}
			w.drift(status, "record", "--reset")
			lacks(t, w.read("snapshots/p.json"), "canary-secret-7731", "1.14.1")
			w.drift(status, "check", "--fail-on", "info")
			w.drift(status, "diff", corpus(t, name), corpus(t, name), "--fail-on", "info")
		}
	}
}
