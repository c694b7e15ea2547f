package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drift/drift/internal/support/formattest"
)

func dumpOf(providers ...string) string {
	return `{"format_version":"1.0","provider_schemas":{` + strings.Join(providers, ",") + `}}`
}

func vmProvider(name, block, sections string) string {
	return fmt.Sprintf(`"registry.terraform.io/acme/%s":{"resource_schemas":{"%[1]s_vm":{"block":%s}}%s}`, name, block, sections)
}

// spec is OpenAPI 3 with one operation, which returns the schema called Vm.
func spec(schemas string) string {
	return `openapi: 3.0.3
servers: [{url: "https://api.test/v2"}]
paths:
  /vms/{vm}:
    get:
      responses:
        200: {content: {application/json: {schema: {$ref: "#/components/schemas/Vm"}}}}
components:
  schemas:
    ` + strings.ReplaceAll(schemas, "\n", "\n    ") + "\n"
}

func pulumiPackage(resource, types string) string {
	return `{"name":"acme","resources":{"acme:index/vm:Vm":` + resource + `},"types":{` + types + `}}`
}

var sides = formattest.Sides

func TestASchemaIsRecordedCheckedAndRecordedAgain(t *testing.T) {
	w := newWorkspace(t)
	before, after := sides(spec("Vm: {properties: {id: {type: «string¦integer»}}}"))
	w.write("api", before)
	w.configure("probes: [{name: p, command: [cat, api]}]")
	w.drift(0, "record")
	w.drift(0, "check", "--fail-on", "info")
	w.write("api", after)
	equal(t, w.report(1, "check").located(), []string{"GET /vms/{vm} 200: type-changed $.id"})
	w.drift(0, "record")
	w.drift(0, "check", "--fail-on", "info")
}

func TestMalformedSchemasNameTheFileAndCause(t *testing.T) {
	for document, cause := range map[string]string{
		dumpOf(vmProvider("a", `{"attributes":{"x":null}}`, "")):                                "resource a_vm is malformed",
		dumpOf(vmProvider("a", `{"attributes":{"x":{}}}`, "")):                                  "has no type",
		dumpOf(vmProvider("a", `{"attributes":{"x":{"type":["object",{},["y"]]}}}`, "")):        "bad",
		strings.Replace(dumpOf(vmProvider("a", "{}", "")), "1.0", "2.0", 1):                     "format version",
		spec("Vm: {$ref: '#/components/schemas/Gone'}"):                                         "points to nothing",
		spec("Vm: {properties: 7}"):                                                             "/properties",
		`{"version":3,"terraform_version":"0.11.0","serial":1}`:                                 "version 3",
		"kind: CustomResourceDefinition\nmetadata: {name: a}\nspec: {versions: [{name: v1}]}\n": "cut short",
	} {
		w := serialWorkspace(t)
		w.write("bad", document)
		w.drift(2, "diff", "bad", "bad").says("bad", cause)
	}
}

func TestUnrelatedKindsAreBothNamed(t *testing.T) {
	w := newWorkspace(t)
	w.write("a", dumpOf(vmProvider("acme", "{}", "")))
	w.write("b", pulumiPackage("{}", ""))
	w.drift(2, "diff", "a", "b").says("Terraform provider schema", "Pulumi package schema")
}

func TestASpecGivesTheRoutesOfResponsesOnEitherSide(t *testing.T) {
	w := newWorkspace(t)
	w.write("spec.yaml", spec("Vm: {properties: {id: {type: integer}}}"))
	w.write("tapes/a.har", har(get("/v2/vms/jenkins", `{"id":null,"extra":1}`)))
	w.drift(1, "diff", "spec.yaml", "tapes", "--all").says("$.id breaks the spec", "$.extra is not in the spec")
	equal(t, w.report(1, "diff", "tapes", "spec.yaml").harmful(), []string{"became-null $.id"})
}

func TestOutsideReferencesAreFollowedOnlyWhenAsked(t *testing.T) {
	w := newWorkspace(t)
	remote := w.serveBody("{type: string}")
	for side, nullable := range map[string]bool{"old": false, "new": true} {
		w.write(side+"/spec.yaml", spec("Vm: {$ref: 'parts/vm.yaml#/Vm'}"))
		w.write(side+"/parts/vm.yaml", fmt.Sprintf("Vm: {properties: {ip: {$ref: '#/Ip'}, far: {$ref: %q}}}\n"+
			"Ip: {type: string, nullable: %t}", remote.url, nullable))
	}
	remote.fail(500)
	w.drift(2, "diff", "old/spec.yaml", "new/spec.yaml").says("--follow-refs")
	w.drift(2, "diff", "old/spec.yaml", "new/spec.yaml", "--follow-refs").says("500")
	remote.set("type: string")
	equal(t, w.report(1, "diff", "old/spec.yaml", "new/spec.yaml", "--follow-refs").harmful(),
		[]string{"became-null $.ip"})
}

func TestASpecAtAURL(t *testing.T) {
	w := newWorkspace(t)
	before, after := sides(spec("Vm: {properties: {«a¦b»: {type: string}}}"))
	api := w.serveBody(before)
	w.configure("probes: [{name: bare, files: %s/spec}, {name: guarded, http: {url: %[1]s/spec, document: true, "+
		"auth: {bearer: t}}}]", api.url)
	w.drift(0, "record")
	api.set(after)
	equal(t, w.report(1, "check").harmful(), []string{"attribute-removed $.a", "attribute-removed $.a"})
	api.fail(404)
	w.drift(2, "diff", "snapshots/bare.json", api.url+"/spec?key=canary").says("404").hides("canary")
}

func TestStateShowsWhichResourcesAnUpgradeHits(t *testing.T) {
	w := newWorkspace(t)
	before, after := sides(dumpOf(vmProvider("acme", `{"attributes":{"«aardvark¦b»":{"type":"string","optional":true},"zone":{"type":"string","«optional¦required»":true}},
		"block_types":{"disk":{"nesting_mode":"list","block":{"attributes":{"«iops¦c»":{"type":"number","optional":true}}}}}}`, `,"data_source_schemas":{«"acme_iso":{}¦»}`)))
	w.write("old", before)
	w.write("new", after)
	w.write("state", rawState([2]string{"acme_vm.fast", `{"aardvark":null,"zone":"canary","disk":[{"iops":null},{"iops":9}]}`}, [2]string{"acme_vm.plain", `{"aardvark":"","zone":null,"disk":[]}`}))
	var got []string
	for _, f := range w.report(1, "diff", "old", "new", "--state", "state").Findings[:3] {
		got = append(got, fmt.Sprint(f.Path, f.Addresses))
	}
	equal(t, got, []string{"$.disk[*].iops[acme_vm.fast]", "$.zone[acme_vm.plain]", "$.aardvark[]"})
	text := w.drift(1, "diff", "old", "new", "--state", "state").says("hits acme_vm.fast", "2  added").
		hides("canary", "$.b").stdout
	contains(t, strings.Split(text, "\n")[0], "4 breaking")

	equal(t, w.report(1, "diff", "old", "new", "--resource", "acme_i*").located(),
		[]string{"data acme_iso: resource-removed $"})
	w.drift(2, "diff", "old", "new", "--resource", "acme_vn").says("matches nothing")
}
