package pulumi_test

import (
	"strings"
	"testing"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/snapshot"
	"github.com/drift/drift/internal/support/formattest"
)

func pack(resource, types string) string {
	return `{"name":"acme","resources":{"acme:index/vm:Vm":{` + resource + `}},"types":{` + types + `}}`
}

func TestChanges(t *testing.T) {
	formattest.Run(t, map[string]formattest.Case{
		"a new required input": {
			Document: pack(`"inputProperties":{"size":{"type":"integer"}},"requiredInputs":[«¦"size"»]`, ""),
			Want:     "newly-required $.inputs.size",
		},
		"an output may be missing": {
			Document: pack(`"properties":{"size":{"type":"integer"}},"required":[«"size"¦»]`, ""),
			Want:     "became-optional $.outputs.size",
		},
		"a token with a slash": {
			Document: pack(`"properties":{"disk":{"$ref":"#/types/acme:index«/¦%2F»disk:Disk"}}`,
				`"acme:index/disk:Disk":{"properties":{"id":{"type":"string"}«,"gb":{"type":"integer"}¦»}}`),
			Want: "attribute-removed $.outputs.disk.gb",
		},
		"a map holds strings by default": {
			Document: pack(`"properties":{"tags":{"type":"object"«¦,"additionalProperties":{"type":"string"}»}}`, ""),
		},
		"another package's type": {
			Document: pack(`"properties":{"role":{"$ref":"/aws/v«5¦6».0.0/schema.json#/types/aws:iam:Role"}}`, ""),
		},
	})
}

func TestWhatIsRefused(t *testing.T) {
	formattest.Refused(t, map[string]string{
		pack(`"properties":{"a":{"$ref":"#/types/acme:index:Lost"}}`, ""): "points to nothing",
	})
}

func TestDefaultsAndReplacements(t *testing.T) {
	const disk = `"disk":{"$ref":"#/types/acme:index:Disk","willReplaceOnChanges":true}`
	formattest.Run(t, map[string]formattest.Case{
		"a new default": {
			Document: pack(`"inputProperties":{"on":{"type":"boolean"«¦,"default":false»}}`, ""),
			Want:     "default-changed $.inputs.on",
		},
		"the same default": {Document: pack(`"inputProperties":{"gb":{"type":"number","default":«1¦1.0»}}`, "")},
		"the default of an enum": {
			Document: pack(`"inputProperties":{"size":{"$ref":"#/types/acme:index:Size","default":"«s¦m»"}}`,
				`"acme:index:Size":{"type":"string","enum":[{"value":"s"},{"value":"m"}]}`),
			Want: "default-changed $.inputs.size",
		},
		"a default inside what replaces": {
			Document: pack(`"inputProperties":{`+disk+`}`,
				`"acme:index:Disk":{"properties":{"gb":{"type":"integer","default":«1¦2»}}}`),
			Want: "default-replaces $.inputs.disk.gb",
		},
		"only the output says that it replaces": {
			Document: pack(`"inputProperties":{"zone":{"type":"string"}},
"properties":{"zone":{"type":"string"«¦,"replaceOnChanges":true»}}`, ""),
			Want: "now-replaces $.inputs.zone",
		},
		"it no longer replaces": {
			Document: pack(`"inputProperties":{"zone":{"type":"string"«,"willReplaceOnChanges":true¦»}}`, ""),
		},
	})
}

func TestASecretDefaultIsComparedAndNotShown(t *testing.T) {
	const key = `"key":{"type":"string","default":"canary«1¦2»"`
	for _, document := range []string{
		pack(`"inputProperties":{`+key+`,"secret":true}}`, ""),
		pack(`"inputProperties":{`+key+`}},"properties":{"key":{"type":"string","secret":true}}`, ""),
		pack(`"inputProperties":{"login":{"$ref":"#/types/acme:index:Login","secret":true}}`,
			`"acme:index:Login":{"properties":{`+key+`}}}`),
	} {
		before, after := formattest.Sides(document)
		findings := formattest.Findings(t, before, after)
		if len(findings) != 1 {
			t.Fatalf("%s gives %d findings", document, len(findings))
		}
		said := string(formattest.Snapshot(t, before)) + findings[0].Message + findings[0].Before + findings[0].After
		if strings.Contains(said, "canary") {
			t.Errorf("%s shows in:\n%s", document, said)
		}
	}
}

func TestASnapshotWithoutDefaultsRaisesNothing(t *testing.T) {
	before, after := formattest.Sides(
		pack(`"inputProperties":{"size":{"type":"string"«¦,"default":"s","willReplaceOnChanges":true»}}`, ""))
	earlier := formattest.Read(t, before)
	earlier.LacksDefaults = true
	known, err := snapshot.Reload(earlier)
	if err != nil {
		t.Fatal(err)
	}
	if got := diff.Compare(known, formattest.Read(t, after)); len(got.Differences) > 0 || len(got.Notes) != 1 {
		t.Errorf("got %d differences, and the notes %q", len(got.Differences), got.Notes)
	}
}
