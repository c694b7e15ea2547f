package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

func TestForeignFormatsAreRefusedByName(t *testing.T) {
	for name, content := range map[string]string{
		"encrypted":         `{"serial":1,"lineage":"l","encrypted_data":"canary","encryption_version":"v0"}`,
		"from no state":     `{"format_version":"1.2","planned_values":{},"variables":{"canary":{"value":1}}}`,
		"flat form":         strings.Replace(rawState([2]string{"acme_vm.a", `{"id":"canary"}`}), "attributes", "attributes_flat", 1),
		"WireMock":          `{"mappings":[{"request":{"urlPath":"/vms"},"response":{"body":"canary"}}]}`,
		"recorded exchange": `{"request":{"method":"GET","url":"/vms"},"response":{"status":200,"body":"canary"}}`,
		"VCR":               "---\nhttp_interactions:\n- request:\n    uri: canary\nrecorded_with: VCR 6\n",
		"Pact":              `{"consumer":{"name":"a"},"provider":{"name":"b"},"interactions":[]}`,
		"Nock":              `[{"scope":"https://api.test","method":"GET","path":"/vms","status":200,"response":{}}]`,
		"AWS service model": `{"metadata":{"protocol":"json","apiVersion":"1"},"operations":{},"shapes":{}}`,
		"JSON Schema":       `{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object"}`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.write("input", content)
			w.drift(2, "diff", "input", "input").says("input: ", name).hides("canary")
		})
	}
}

func TestResponsesThatResembleForeignFormatsAreRead(t *testing.T) {
	w := newWorkspace(t)
	for _, content := range []string{
		`{"$schema":"https://api.test/schemas/VM.json","type":"object","properties":{}}`,
		`{"event":"push","request":{"method":"POST","url":"/hook"},"response":{"status":200,"body":""}}`,
		`{"encrypted_data":"x","key_id":"k"}`,
		`{"typeName":"VM","properties":{},"shapes":[],"mappings":[{"id":1}]}`,
		`{"version":3,"checkpoint":{"id":1}}`,
		`[{"openapi":"3.0.0","name":"a catalogue of APIs"}]`,
	} {
		w.write("answer.json", content)
		w.drift(0, "diff", "answer.json", "answer.json")
	}
}

func shownState(resourceType, values string) string {
	return fmt.Sprintf(`{"format_version":"1.0","terraform_version":"1.11.4","values":{"root_module":{"resources":[{"address":"%[1]s.a","mode":"managed","type":%[1]q,
		"provider_name":"example.test/acme/acme","values":%s,"sensitive_values":{"keys":true}}]}}}`, resourceType, values)
}

func TestTheStateInPlansAndCheckpointsIsRead(t *testing.T) {
	for name, file := range map[string]func(values string) string{
		"plan": func(values string) string {
			return `{"format_version":"1.2","variables":{"canary":{}},"planned_values":{},"prior_state":` + shownState("acme_vm", `{"keys":{"canary":1},`+values+`}`) + `}`
		},
		"checkpoint": func(values string) string {
			return `{"version":3,"checkpoint":{"stack":"canary","latest":{"resources":[{"urn":"u","type":"acme:index:VM","outputs":{` + values + `}}]}}}`
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.configure("probes: [{name: p, files: [in.json]}]")
			w.write("in.json", file(`"id":1,"size":1`))
			w.drift(0, "record")
			lacks(t, w.read("snapshots/p.json"), "canary")
			w.write("in.json", file(`"id":1`))
			w.drift(1, "check").says("size")
		})
	}
}

func TestDynamicValuesAreTheSameInEveryFormOfState(t *testing.T) {
	w := newWorkspace(t)
	const block = `"parameter":[{"type":"string","value":"x"}]`
	w.write("raw.json", rawState([2]string{"acme_vm.a", `{"body":{"value":{"n":1},"type":["object",{"n":"number"}]},"input":{"value":"x","type":"string"},` + block + `}`}))
	w.write("shown.json", shownState("acme_vm", `{"body":{"n":1},"input":"x",`+block+`}`))
	w.drift(0, "diff", "raw.json", "shown.json", "--fail-on", "info")

	// show -json is never unwrapped, so this yields a snapshot that holds the wrappers.
	w.write("in.json", shownState("acme_vm", `{"body":{"value":{"n":1},"type":["object",{"n":"number"}]},"input":{"value":"x","type":"string"},`+block+`}`))
	w.configure("probes: [{name: p, files: [in.json]}]")
	w.drift(0, "record")
	w.write("in.json", w.read("raw.json"))
	w.drift(0, "check", "--fail-on", "info")
	w.write("in.json", strings.Replace(w.read("raw.json"), `{"n":1}`, `{"n":true}`, 1))
	equal(t, w.report(1, "check").harmful(), []string{"type-changed $.body.n"})
}

// dynamicProvider decodes state as the plugin libraries do.
type dynamicProvider struct{ faultyProvider }

var dynamicSchema = &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{
	Attributes: []*tfprotov6.SchemaAttribute{{Name: "body", Type: tftypes.DynamicPseudoType, Optional: true}},
}}

func (*dynamicProvider) GetProviderSchema(context.Context, *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	return &tfprotov6.GetProviderSchemaResponse{ResourceSchemas: map[string]*tfprotov6.Schema{"acme_sound": dynamicSchema}}, nil
}

func (*dynamicProvider) UpgradeResourceState(_ context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	response := &tfprotov6.UpgradeResourceStateResponse{}
	if _, err := req.RawState.Unmarshal(dynamicSchema.ValueType()); err != nil {
		response.Diagnostics = []*tfprotov6.Diagnostic{{Severity: tfprotov6.DiagnosticSeverityError, Summary: err.Error()}}
	}
	return response, nil
}

func TestRehearsalWrapsTheDynamicValuesOfShownState(t *testing.T) {
	w := newWorkspace(t)
	provider := w.provider("dynamic")
	w.write("shown.json", shownState("acme_sound", `{"body":{"sku":"S1","zones":[1,null]}}`))
	w.drift(0, "rehearse", provider, "shown.json")
	w.write("raw.json", rawState([2]string{"acme_sound.a", `{"body":{"sku":"S1"}}`}))
	w.drift(1, "rehearse", provider, "raw.json").says("could not be upgraded")
}

func TestBodiesThatAnArchiveCutOrLeftOutAreNoChange(t *testing.T) {
	w := newWorkspace(t)
	ping := get("/ping", `{"ok":true}`)
	w.write("old.har", har(ping, get("/vms", `{"id":1}`)))
	for response, status := range map[string]int{
		`"bodySize":90,"content":{"size":0}`:                                     2,
		`"headers":[{"name":"content-length","value":"9"}],"content":{"size":0}`: 2,
		`"content":{"size":900,"text":"{\"id\":"}`:                               2,
		`"content":{"size":900,"encoding":"base64","text":"eyJpZCI6M"}`:          2,
		`"content":{"size":6,"text":"{\"id\":"}`:                                 1,
		`"bodySize":0,"content":{"size":0}`:                                      1,
	} {
		w.write("new.har", strings.TrimSuffix(har(ping), "]}}")+`,{"request":{"method":"GET","url":"/vms"},"response":{"status":200,`+response+`}}]}}`)
		if said := w.drift(status, "diff", "old.har", "new.har"); status == 2 {
			said.says("not inspected (unrecorded): GET /vms 200")
		}
	}
}

func TestNothingInAFolderPassesInSilence(t *testing.T) {
	w := newWorkspace(t)
	tape := cassette(get("/vms/1", `{"id":1}`))
	w.write("tapes/a.cassette", tape)
	w.write("tapes/NOTES", "[![badge](b.svg)](ci)")
	w.write("tapes/README.md", "# Tapes\ninteractions: see below\n")
	w.write("elsewhere/b.yaml", tape)
	w.check(os.Symlink("../elsewhere", w.path("tapes/linked")))
	w.check(os.Symlink(".", w.path("tapes/circle")))
	w.drift(0, "diff", "tapes", "tapes").says("NOTES", "README.md", "linked: not inspected").hides("circle")
	w.drift(0, "diff", "tapes/**/*.cassette", "tapes/a.cassette").says("linked: not inspected")
	w.drift(0, "diff", "tapes/*.cassette", "tapes/linked").hides("not inspected")

	for _, corrupt := range []string{tape[:100], gzipped(tape)[:40], `{"id":`} {
		w.write("tapes/b.saved", corrupt)
		w.drift(2, "diff", "tapes", "tapes").says("b.saved", "cut short")
	}
}

func TestAnAliasBombIsRefusedBeforeItIsExpanded(t *testing.T) {
	w := newWorkspace(t)
	bomb := "openapi: 3.0.0\nx0: &x0 [1, 1]\n"
	for i := range 80 {
		bomb += fmt.Sprintf("x%d: &x%[1]d [*x%d, *x%[2]d]\n", i+1, i)
	}
	w.write("bomb.yaml", bomb)
	// Expanding it would fail at some later line.
	w.drift(2, "diff", "bomb.yaml", "bomb.yaml").says("bomb.yaml:1: with its aliases expanded")
}

func TestANullDoesNotRevealTheKeysOfAMapInState(t *testing.T) {
	w := newWorkspace(t)
	w.write("in.json", rawState([2]string{"acme_vm.a", `{"tags":{"canary":"a","other":null}}`}))
	w.configure("probes: [{name: p, files: [in.json]}]")
	w.drift(0, "record")
	lacks(t, w.read("snapshots/p.json"), "canary")
}
