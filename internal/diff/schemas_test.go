package diff_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/snapshot"
	"github.com/drift/drift/internal/support/difftest"
	"github.com/drift/drift/internal/support/formattest"
	"github.com/drift/drift/internal/support/recordingtest"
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

func rawState(attributes string) string {
	return `{"version":4,"terraform_version":"1.11.4","serial":1,"resources":[{"mode":"managed","type":"acme_vm",
		"name":"a","instances":[{"attributes":` + attributes + `}]}]}`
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
		[]string{
			"action reboot: resource-removed $",
			"ephemeral key: resource-removed $",
			"function f: newly-required $.parameter_2",
			"function f: type-changed $.return",
			"identity acme_vm: attribute-removed $.id",
		},
	},
	"terraform with several providers": {
		dumpOf(vmProvider("acme", `{"attributes":{"«a¦b»":{"type":"bool"}}}`, "") + "«¦," + vmProvider("other", `{}`, "") + "»"),
		[]string{"resource acme_vm: attribute-removed $.a"},
	},
	"pulumi in opposite directions": {
		pulumiPackage(`{"properties":{"a":{"type":"string"},"b":{"type":"string"}},"required":["«a¦b»"],"inputProperties":{"a":{"type":"string"},"b":{"type":"string"}},"requiredInputs":["«a¦b»"]}`, ""),
		[]string{
			"resource acme:index/vm:Vm: became-optional $.outputs.a",
			"resource acme:index/vm:Vm: newly-required $.inputs.b",
		},
	},
	"pulumi recursive types and enums": {
		pulumiPackage(`{"inputProperties":{"rule":{"$ref":"#/types/acme:index%2Frule:Rule"}}}`,
			`"acme:index/rule:Rule":{"type":"object","properties":{"not":{"$ref":"#/types/acme:index/rule:Rule"},"op":{"$ref":"#/types/acme:index:Op"}}},
			"acme:index:Op":{"type":"string","enum":[{"value":"and"}«,{"value":"or"}¦»]},"acme:index:Spare":{"type":"object","properties":{"«a¦b»":{"type":"string"}}}`),
		[]string{
			"resource acme:index/vm:Vm: enum-value-removed $.inputs.rule.op",
			"type acme:index:Spare: attribute-removed $.a",
		},
	},
	"pulumi functions and configuration": {
		`{"name":"acme","config":{"variables":{"token":{"type":"string"}},"defaults":[«¦"token"»]},"functions":{"acme:index:get":{"outputs":{"properties":{"n":{"type":"«integer¦number»"}}}}}}`,
		[]string{"config: newly-required $.token", "function acme:index:get: became-fraction $.outputs.n"},
	},
	"crds among other manifests": {
		"kind: Namespace\n---\n---\nkind: CustomResourceDefinition\nmetadata: {name: vms.acme.test}\nspec:\n  versions:\n" +
			"  - {name: v1, storage: true, schema: {openAPIV3Schema: {description: «x¦" + strings.Repeat("x", 256<<10) +
			"», properties: {spec: {required: [«¦on, size»], properties: {on: {type: boolean, default: true}, " +
			"size: {«type: integer¦x-kubernetes-int-or-string: true»}}}}}}}\n",
		[]string{"crd vms.acme.test/v1: newly-required $.spec.size", "crd vms.acme.test: size-limit $"},
	},
	"crds from kubectl": {
		`{"apiVersion":"v1","items":[{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"«vms¦disks».acme.test"},"spec":{"versions":[{"name":"v1","storage":true}]}}],"kind":"List"}`,
		[]string{"crd vms.acme.test/v1: resource-removed $", "crd vms.acme.test: resource-removed $"},
	},
	"openapi cycles and allOf": {
		spec("Vm: {allOf: [{$ref: '#/components/schemas/Base'}, {required: [«id¦»]}]}\n" +
			"Base: {properties: {id: {type: string}, parent: {allOf: [{$ref: '#/components/schemas/Vm'}], " +
			"nullable: «false¦true»}}}"),
		[]string{"GET /vms/{vm} 200: became-null $.parent", "GET /vms/{vm} 200: became-optional $.id"},
	},
	"openapi oneOf": {
		spec("Vm: {oneOf: [{required: [a, b], properties: {a: {type: string}, b: {type: string}}}«¦, {required: [a], " +
			"properties: {a: {type: integer}}}»]}"),
		[]string{"GET /vms/{vm} 200: became-optional $.b", "GET /vms/{vm} 200: type-changed $.a"},
	},
	"openapi rewritten to the same effect": {
		strings.NewReplacer("3.0.3", "«3.0.3¦3.1.0»", "{vm}", "{«vm¦id»}").
			Replace(spec("Vm: {properties: {a: «{type: string, nullable: true}¦{anyOf: [{$ref: '#/components/schemas/A'}, " +
				"{type: 'null'}]}», b: «{type: string, nullable: true}¦{type: [string, 'null']}»}}\nA: {type: string}")),
		nil,
	},
	"swagger": {
		`{"definitions":{"Vm":{"properties":{"ip":{"type":"string"«¦,"x-nullable":true»}}}},"paths":{"/vms":{"get":{"responses":{"200":{"$ref":"#/responses/ok"}}}}},"responses":{"ok":{"schema":{"items":{"$ref":"#/definitions/Vm"}}}},"swagger":"2.0"}`,
		[]string{"GET /vms 200: became-null $[*].ip"},
	},
	"raw state": {
		rawState(`{"id":"canary","size":«1¦"1"»,"keepers":{"«canary¦other»":"x"}}`),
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

// located spells each harmful finding under each of its contracts.
func located(found []*finding.Finding) (spelled []string) {
	for _, f := range found {
		for _, id := range f.Contracts {
			if f.Severity > finding.Info {
				spelled = append(spelled, fmt.Sprintf("%s: %s %s", id, f.Rule, f.Path))
			}
		}
	}
	slices.Sort(spelled)
	return spelled
}

func TestSchemasAndStateFromFilesAndFromSnapshots(t *testing.T) {
	for name, tc := range schemaCases {
		t.Run(name, func(t *testing.T) {
			before, after := formattest.Sides(tc.document)
			for _, save := range recordingtest.Savings {
				difftest.Equal(t, located(difftest.Findings(difftest.Read(before), difftest.Read(save(after)))), tc.want)
			}
			baseline := difftest.Stored(difftest.Read(before))
			difftest.Equal(t, findings(baseline, difftest.Read(before), finding.Info), nil)
			found := difftest.Findings(baseline, difftest.Read(after))
			difftest.Equal(t, located(found), tc.want)
			written := slices.Concat(snapshot.Encode(baseline), difftest.Must(json.Marshal(found)))
			accepted := difftest.Stored(accept.All(baseline, difftest.Read(after)))
			difftest.Equal(t, findings(accepted, difftest.Read(after), finding.Warning), nil)
			written = append(written, snapshot.Encode(accepted)...)
			if bytes.Contains(written, []byte("canary")) {
				t.Errorf("a value shows in:\n%s", written)
			}
		})
	}
}

func TestResponsesAgainstTheirSpec(t *testing.T) {
	promise := difftest.Read(spec(`Vm:
  required: [id, name]
  properties:
    id: {type: integer}
    name: {type: string, format: uuid}
    note: {type: string, nullable: true}
    disks: {type: array, items: {$ref: "#/components/schemas/Vm"}}
    state: {enum: [up, down]}
    quota: {additionalProperties: {type: integer}}`))
	const name = `"name":"7f7aee1e-e45d-469a-95b5-8cca54af7f60"`
	good := difftest.Read(recordingtest.HAR(get("/v2/other", `{}`), get("/v2/vms/1",
		`{"id":9999999999,`+name+`,"note":null,"disks":[],"state":"up","quota":{"cpu":1},"extra":1}`)))
	difftest.Equal(t, findings(promise, good, finding.Info), []string{"added $", "added $.extra"})
	bad := difftest.Read(recordingtest.HAR(get("/v2/vms/1",
		`{"id":null,"disks":[{"id":1.5,`+name+`}],"state":"lost","quota":{"cpu":"1"}}`)))
	difftest.Equal(t, findings(promise, bad, finding.Warning), []string{
		"became-fraction $.disks[*].id", "became-null $.id", "enum-value-added $.state", "field-removed $.name",
		"type-changed $.quota.cpu",
	})
}
