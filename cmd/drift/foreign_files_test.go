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

func shownState(resourceType, values string) string {
	return fmt.Sprintf(`{"format_version":"1.0","terraform_version":"1.11.4","values":{"root_module":{"resources":[{"address":"%[1]s.a","mode":"managed","type":%[1]q,
		"provider_name":"example.test/acme/acme","values":%s,"sensitive_values":{"keys":true}}]}}}`, resourceType, values)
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

func (*dynamicProvider) GetProviderSchema(
	context.Context, *tfprotov6.GetProviderSchemaRequest,
) (*tfprotov6.GetProviderSchemaResponse, error) {
	return &tfprotov6.GetProviderSchemaResponse{
		ResourceSchemas: map[string]*tfprotov6.Schema{"acme_sound": dynamicSchema},
	}, nil
}

func (*dynamicProvider) UpgradeResourceState(
	_ context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	response := &tfprotov6.UpgradeResourceStateResponse{}
	if _, err := req.RawState.Unmarshal(dynamicSchema.ValueType()); err != nil {
		response.Diagnostics = []*tfprotov6.Diagnostic{
			{Severity: tfprotov6.DiagnosticSeverityError, Summary: err.Error()},
		}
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

func TestABodyThatAnArchiveLeftOutIsUnchecked(t *testing.T) {
	w := newWorkspace(t)
	ping := get("/ping", `{"ok":true}`)
	w.write("old.har", har(ping, get("/vms", `{"id":1}`)))
	const entry = `{"request":{"method":"GET","url":"/vms"},"response":{"status":200,"bodySize":90,"content":{"size":0}}}`
	w.write("new.har", strings.TrimSuffix(har(ping), "]}}")+","+entry+"]}}")
	w.drift(2, "diff", "old.har", "new.har").says("not inspected (unrecorded): GET /vms 200")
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
