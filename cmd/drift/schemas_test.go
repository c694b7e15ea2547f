package main

import (
	"fmt"
	"strings"
	"testing"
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

// Each case is one document, in which «old¦new» marks what differs.
var schemaCases = map[string]struct {
	document string
	want     []string
}{
	"terraform members and elements": {
		dumpOf(vmProvider("acme", `{"attributes":{"nics":{"optional":true,"type":["list",["object",{"«ip¦mac»":"string","ports":["set","«number¦string»"]}]]}}}`, "")),
		[]string{"resource acme_vm: attribute-removed $.nics[*].ip", "resource acme_vm: type-changed $.nics[*].ports[*]"},
	},
	"terraform below a change of nesting": {
		dumpOf(vmProvider("acme", `{"block_types":{"boot":{"nesting_mode":"«single¦list»","block":{"attributes":{"iso":{"type":"string","«optional¦required»":true}}}}}}`, "")),
		[]string{"resource acme_vm: nesting-changed $.boot", "resource acme_vm: newly-required $.boot.iso"},
	},
	"terraform's other sections": {
		dumpOf(vmProvider("acme", `{}`, `,"functions":{"f":{"return_type":"«string¦bool»","parameters":[{"name":"«a¦b»","type":"string"}«¦,{"type":"bool"}»]}},
			"action_schemas":{«"reboot":{}¦»},"ephemeral_resource_schemas":{«"key":{}¦»},"resource_identity_schemas":{"acme_vm":{"attributes":{"«id¦arn»":{"type":"string"}}}}«,"list_resource_schemas":{"acme_vm":{}}¦»`)),
		[]string{"action reboot: resource-removed $", "ephemeral key: resource-removed $", "function f: newly-required $.parameter_2", "function f: type-changed $.return", "identity acme_vm: attribute-removed $.id"},
	},
	"terraform with several providers": {
		dumpOf(vmProvider("acme", `{"attributes":{"«a¦b»":{"type":"bool"}}}`, "") + "«¦," + vmProvider("other", `{}`, "") + "»"),
		[]string{"resource acme_vm: attribute-removed $.a"},
	},
	"pulumi in opposite directions": {
		pulumiPackage(`{"properties":{"a":{"type":"string"},"b":{"type":"string"}},"required":["«a¦b»"],"inputProperties":{"a":{"type":"string"},"b":{"type":"string"}},"requiredInputs":["«a¦b»"]}`, ""),
		[]string{"resource acme:index/vm:Vm: became-optional $.outputs.a", "resource acme:index/vm:Vm: newly-required $.inputs.b"},
	},
	"pulumi recursive types and enums": {
		pulumiPackage(`{"inputProperties":{"rule":{"$ref":"#/types/acme:index%2Frule:Rule"}}}`,
			`"acme:index/rule:Rule":{"type":"object","properties":{"not":{"$ref":"#/types/acme:index/rule:Rule"},"op":{"$ref":"#/types/acme:index:Op"}}},
			"acme:index:Op":{"type":"string","enum":[{"value":"and"}«,{"value":"or"}¦»]},"acme:index:Spare":{"type":"object","properties":{"«a¦b»":{"type":"string"}}}`),
		[]string{"resource acme:index/vm:Vm: enum-value-removed $.inputs.rule.op", "type acme:index:Spare: attribute-removed $.a"},
	},
	"pulumi functions and configuration": {
		`{"name":"acme","config":{"variables":{"token":{"type":"string"}},"defaults":[«¦"token"»]},"functions":{"acme:index:get":{"outputs":{"properties":{"n":{"type":"«integer¦number»"}}}}}}`,
		[]string{"config: newly-required $.token", "function acme:index:get: became-fraction $.outputs.n"},
	},
	"crds among other manifests": {
		"kind: Namespace\n---\n---\nkind: CustomResourceDefinition\nmetadata: {name: vms.acme.test}\nspec:\n  versions:\n  - {name: v1, storage: true, schema: {openAPIV3Schema: {description: «x¦" + strings.Repeat("x", 256<<10) +
			"», properties: {spec: {required: [«¦on, size»], properties: {on: {type: boolean, default: true}, size: {«type: integer¦x-kubernetes-int-or-string: true»}}}}}}}\n",
		[]string{"crd vms.acme.test/v1: newly-required $.spec.size", "crd vms.acme.test: size-limit $"},
	},
	"crds from kubectl": {
		`{"apiVersion":"v1","items":[{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"«vms¦disks».acme.test"},"spec":{"versions":[{"name":"v1","storage":true}]}}],"kind":"List"}`,
		[]string{"crd vms.acme.test/v1: resource-removed $", "crd vms.acme.test: resource-removed $"},
	},
	"openapi cycles and allOf": {
		spec("Vm: {allOf: [{$ref: '#/components/schemas/Base'}, {required: [«id¦»]}]}\nBase: {properties: {id: {type: string}, parent: {allOf: [{$ref: '#/components/schemas/Vm'}], nullable: «false¦true»}}}"),
		[]string{"GET /vms/{vm} 200: became-null $.parent", "GET /vms/{vm} 200: became-optional $.id"},
	},
	"openapi oneOf": {
		spec("Vm: {oneOf: [{required: [a, b], properties: {a: {type: string}, b: {type: string}}}«¦, {required: [a], properties: {a: {type: integer}}}»]}"),
		[]string{"GET /vms/{vm} 200: became-optional $.b", "GET /vms/{vm} 200: type-changed $.a"},
	},
	"openapi rewritten to the same effect": {
		strings.NewReplacer("3.0.3", "«3.0.3¦3.1.0»", "{vm}", "{«vm¦id»}").Replace(spec("Vm: {properties: {a: «{type: string, nullable: true}¦{anyOf: [{$ref: '#/components/schemas/A'}, {type: 'null'}]}», b: «{type: string, nullable: true}¦{type: [string, 'null']}»}}\nA: {type: string}")),
		nil,
	},
	"swagger": {
		`{"definitions":{"Vm":{"properties":{"ip":{"type":"string"«¦,"x-nullable":true»}}}},"paths":{"/vms":{"get":{"responses":{"200":{"$ref":"#/responses/ok"}}}}},"responses":{"ok":{"schema":{"items":{"$ref":"#/definitions/Vm"}}}},"swagger":"2.0"}`,
		[]string{"GET /vms 200: became-null $[*].ip"},
	},
	"raw state": {
		rawState([2]string{"acme_vm.a", `{"id":"canary","size":«1¦"1"»,"keepers":{"«canary¦other»":"x"}}`}),
		[]string{"resource acme_vm: type-changed $.size"},
	},
	"shown state": {
		`{"format_version":"1.0","values":{"root_module":{"child_modules":[{"resources":[{"address":"module.m.acme_vm.a","mode":"managed","type":"acme_vm","values":{"status":"canary","env":[{"canary":«1¦"x"»}],"disk":«{"gb":1}¦null»},"sensitive_values":{"env":true}}]}]}}}`,
		[]string{"resource acme_vm: became-null $.disk"},
	},
	"stack export": {
		`{"version":«3¦4»,"deployment":{"resources":[{"type":"acme:index:Vm","inputs":{"name":"x"},"outputs":{"name":"«x¦name»","ip":«{"a":1}¦"04da6b54-80e4-46f7-96ec-b56ff0331ba9"»,"n":«1¦1.5»,
			"key":«"canary"¦{"4dabf18193072939515e22adb298388d":"1b47061264138c4ac30d75fd1eb44270","plaintext":"\"canary\""}»}}]}}`,
		[]string{"resource acme:index:Vm: became-fraction $.outputs.n"},
	},
}

// sides returns the old and the new document that «old¦new» marks spell.
func sides(marked string) (before, after string) {
	for marked != "" {
		common, rest, _ := strings.Cut(marked, "«")
		var choice string
		choice, marked, _ = strings.Cut(rest, "»")
		was, is, _ := strings.Cut(choice, "¦")
		before = before + common + was
		after = after + common + is
	}
	return before, after
}

func TestSchemasAndStateAsArgumentsAndAsProbes(t *testing.T) {
	for name, tc := range schemaCases {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			before, after := sides(tc.document)
			w.write("old", before)
			for _, save := range savings {
				w.write("new", save(after))
				equal(t, w.report(0, "diff", "old", "new", "--fail-on", "never").located(), tc.want)
			}
			w.configure("probes: [{name: p, command: [cat, old]}]")
			w.drift(0, "record")
			w.drift(0, "check", "--fail-on", "info")
			w.write("old", after)
			equal(t, w.drift(0, "check", "--fail-on", "never", "--format", "json").hides("canary").report().located(), tc.want)
			lacks(t, w.read("snapshots/p.json"), "canary")
			w.drift(0, "record")
			w.drift(0, "check", "--fail-on", "warning")
			lacks(t, w.read("snapshots/p.json"), "canary")
		})
	}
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

func TestResponsesAgainstTheirSpec(t *testing.T) {
	w := newWorkspace(t)
	w.write("spec.yaml", spec(`Vm:
  required: [id, name]
  properties:
    id: {type: integer}
    name: {type: string, format: uuid}
    note: {type: string, nullable: true}
    disks: {type: array, items: {$ref: "#/components/schemas/Vm"}}
    state: {enum: [up, down]}
    quota: {additionalProperties: {type: integer}}`))
	const name = `"name":"7f7aee1e-e45d-469a-95b5-8cca54af7f60"`
	w.write("good/a.har", har(get("/v2/vms/jenkins", `{"id":9999999999,`+name+`,"note":null,"disks":[],"state":"up","quota":{"cpu":1},"extra":1}`), get("/v2/other", `{}`)))
	w.drift(0, "diff", "spec.yaml", "good", "--fail-on", "warning", "--all").says("$.extra is not in the spec")
	w.write("bad/a.har", har(get("/v2/vms/1", `{"id":null,"disks":[{"id":1.5,`+name+`}],"state":"lost","quota":{"cpu":"1"}}`)))
	want := []string{"became-fraction $.disks[*].id", "became-null $.id", "field-removed $.name", "type-changed $.quota.cpu", "enum-value-added $.state"}
	equal(t, w.report(1, "diff", "spec.yaml", "bad").harmful(), want)
	equal(t, w.report(1, "diff", "bad", "spec.yaml").harmful(), want)
}

func TestOutsideReferencesAreFollowedOnlyWhenAsked(t *testing.T) {
	w := newWorkspace(t)
	remote := w.serveBody("{type: string}")
	for side, nullable := range map[string]bool{"old": false, "new": true} {
		w.write(side+"/spec.yaml", spec("Vm: {$ref: 'parts/vm.yaml#/Vm'}"))
		w.write(side+"/parts/vm.yaml", fmt.Sprintf("Vm: {properties: {ip: {$ref: '#/Ip'}, far: {$ref: %q}}}\nIp: {type: string, nullable: %t}", remote.url, nullable))
	}
	remote.fail(500)
	w.drift(2, "diff", "old/spec.yaml", "new/spec.yaml").says("--follow-refs")
	w.drift(2, "diff", "old/spec.yaml", "new/spec.yaml", "--follow-refs").says("500")
	remote.set("type: string")
	equal(t, w.report(1, "diff", "old/spec.yaml", "new/spec.yaml", "--follow-refs").harmful(), []string{"became-null $.ip"})
}

func TestASpecAtAURL(t *testing.T) {
	w := newWorkspace(t)
	before, after := sides(spec("Vm: {properties: {«a¦b»: {type: string}}}"))
	api := w.serveBody(before)
	w.configure("probes: [{name: bare, files: %s/spec}, {name: guarded, http: {url: %[1]s/spec, document: true, auth: {bearer: t}}}]", api.url)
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
	text := w.drift(1, "diff", "old", "new", "--state", "state").says("hits acme_vm.fast", "2  added").hides("canary", "$.b").stdout
	contains(t, strings.Split(text, "\n")[0], "4 breaking")

	equal(t, w.report(1, "diff", "old", "new", "--resource", "acme_i*").located(), []string{"data acme_iso: resource-removed $"})
	w.drift(2, "diff", "old", "new", "--resource", "acme_vn").says("matches nothing")
}
