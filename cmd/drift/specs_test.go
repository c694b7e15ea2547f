package main

import (
	"fmt"
	"strings"
	"testing"
)

func description(rest string) string { return "openapi: 3.2.0\n" + rest + "\n" }

func crdOf(scope, field string) string {
	return "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: vms.acme.test}\nspec:\n  scope: " + scope +
		"\n  versions: [{name: v1, storage: true, schema: {openAPIV3Schema: {properties: {size: " + field + "}}}}]\n"
}

const (
	retyped  = "{properties: {id: {type: «string¦integer»}}}"
	answered = "{responses: {200: {content: {application/json: {schema: " + retyped + "}}}}}"
	vmRef    = "{$ref: '#/components/schemas/Vm'}"
)

func TestSpecsAreReadWhole(t *testing.T) {
	const inID = "type-changed $.id"
	for name, tc := range map[string]struct{ document, want string }{
		"operation by reference":  {description("x-op: " + answered + "\npaths: {/a: {get: {$ref: '#/x-op'}}}"), inID},
		"properties by reference": {spec("Vm: {properties: {$ref: '#/components/schemas/A/properties'}}\nA: " + retyped), inID},
		"further methods":         {description("paths: {/a: {additionalOperations: {LIST: " + answered + "}}}"), inID},
		"paths with a query":      {description("x-ms-paths: {'/a?op=b': {get: " + answered + "}}"), inID},
		"second media type":       {description("paths: {/a: {get: {responses: {200: {content: {application/json: {}, text/json: {schema: " + retyped + "}}}}}}}"), inID},
		"anchor":                  {spec("Vm: {$ref: '#a'}\nA: {$anchor: a, allOf: [" + retyped + "]}"), inID},
		"tuple":                   {spec("Vm: {prefixItems: [" + retyped + "]}"), "type-changed $[*].id"},
		"subtype":                 {spec("Vm: {type: object, discriminator: {propertyName: k}}\nA: {allOf: [" + vmRef + ", " + retyped + "]}"), inID},
		"one type at many paths":  {spec("Vm: {properties: {a: {$ref: '#b'}, c: {oneOf: [{$ref: '#b'}, " + vmRef + "]}}}\nB: {$anchor: b, properties: {id: {type: «string¦integer»}}}"), "type-changed $.a.id"},
		"recursive alternatives":  {spec("Vm: {oneOf: [{$ref: '#a'}, {$ref: '#b'}]}\nA: {$anchor: a, properties: {of: " + vmRef + ", id: {type: «string¦integer»}}}\nB: {$anchor: b, properties: {of: {items: " + vmRef + "}, not: " + vmRef + "}}"), inID},
		"keys by pattern":         {spec("Vm: {patternProperties: {'^a': " + retyped + "}}"), "type-changed $.*.id"},
		"stream":                  {description("paths: {/a: {get: {responses: {200: {content: {text/event-stream: {itemSchema: " + retyped + "}}}}}}}"), inID},
		"values listed at last":   {spec("Vm: {properties: {state: {type: string«¦, enum: [up]»}}}"), ""},
		"prefix moved to a path":  {description("servers: [{url: «/v1¦/»}]\npaths: {«¦/v1»/a: {get: {}}}"), ""},
		"bound loosened":          {crdOf("Cluster", "{type: integer, maximum: «5¦9»}"), ""},
		"bound respelled":         {crdOf("Cluster", "{type: integer, minimum: «0, exclusiveMinimum: true¦1»}"), ""},
		"new pattern":             {crdOf("Cluster", "{type: string«¦, pattern: a»}"), "validation-added $.size"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			before, after := sides(tc.document)
			w.write("doc", before)
			w.configure("probes: [{name: p, command: [cat, doc]}]")
			w.drift(0, "record")
			w.drift(0, "check", "--fail-on", "info")
			w.write("doc", after)
			equal(t, strings.Join(w.report(0, "check", "--fail-on", "never").harmful(), "; "), tc.want)
		})
	}
}

func (w *workspace) diffSpecs(marked string) []finding {
	w.Helper()
	before, after := sides(marked)
	w.write("old.yaml", before)
	w.write("new.yaml", after)
	return w.report(0, "diff", "old.yaml", "new.yaml", "--fail-on", "never").Findings
}

func answering(route, body string) string {
	return "\n  " + route + ": {get: {responses: {200: {content: {application/json: {schema: " + body + "}}}}}}"
}

func TestEnumsAtOnePathKeepTheirOwnValues(t *testing.T) {
	w := newWorkspace(t)
	disks := answering("/disks", "{properties: {type: {enum: [hdd«¦, ssd»]}}}")
	both := w.diffSpecs(description("paths:" + disks + answering("/vms", "{properties: {type: {enum: [x86«¦, arm»]}}}")))
	after := map[string]string{}
	for _, f := range both {
		after[strings.Join(f.Contracts, ", ")] = f.Message
	}
	contains(t, after["GET /disks 200"], "new value: ssd")
	contains(t, after["GET /vms 200"], "new value: arm")
	first := w.diffSpecs(description("paths:" + disks))[0]
	for _, f := range both {
		equal(t, f.ID == first.ID, f.Contracts[0] == "GET /disks 200")
	}
}

func TestASharedTypeIsShownUnderAContractThatHasItsPath(t *testing.T) {
	w := newWorkspace(t)
	f := w.diffSpecs(description("components: {schemas: {Vm: " + retyped + "}}\npaths:" + answering("/racks", "{properties: {vm: "+vmRef+"}}") + answering("/vms", vmRef)))[0]
	equal(t, append(f.Contracts, f.Path), []string{"GET /vms 200", "GET /racks 200", "$.id"})
}

func TestCRDsInAKustomizeTree(t *testing.T) {
	w := newWorkspace(t)
	const patch = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: vms.acme.test}\n"
	for side, scope := range map[string]string{"old": "Cluster", "new": "Namespaced"} {
		w.write(side+"/bases/vm.yaml", crdOf(scope, "{}"))
		w.write(side+"/args.yaml", "- op: add\n  path: /spec/args/0\n")
	}
	w.drift(2, "diff", "old", "new").says("args.yaml: this text is in no format")
	for _, side := range []string{"old", "new"} {
		w.write(side+"/kustomization.yaml", "resources: [bases/vm.yaml]\n")
		w.write(side+"/labels.yaml", patch)
		w.write(side+"/webhook.yaml", patch+"spec: {conversion: {strategy: Webhook}}\n")
	}
	w.drift(1, "diff", "old", "new").says("scope-changed", "args.yaml", "labels.yaml")
	w.write("new/disk.yaml", strings.Replace(patch, "vms", "disks", 1))
	w.drift(2, "diff", "old", "new").says("disks.acme.test has no spec")
}

func TestCRDsBesideOtherManifests(t *testing.T) {
	w := newWorkspace(t)
	for side, scope := range map[string]string{"old": "Cluster", "new": "Namespaced"} {
		w.write(side+"/vm.yaml", crdOf(scope, "{}"))
		w.write(side+"/role.yaml", "apiVersion: v1\nkind: Role\n")
	}
	w.drift(1, "diff", "old", "new").says("scope-changed", "role.yaml")
	w.drift(2, "diff", "old/role.yaml", "new/role.yaml").says("none of these manifests")
}

func TestCRDSnapshotOfAnEarlierReadingStaysQuiet(t *testing.T) {
	w := newWorkspace(t)
	w.write("vm.yaml", crdOf("Cluster", "{type: string, maxLength: 5}"))
	w.write("p.json", `{"drift":"snapshot","format":1,"probe":"p","kind":"crd","contracts":{"crd vms.acme.test":{"storage":"v1"},
		"crd vms.acme.test/v1":{"$":{"type":"object"},"$.size":{"type":"string","optional":true,"format":"text"}}}}`)
	w.drift(0, "diff", "p.json", "vm.yaml", "--fail-on", "info").says("an earlier drift")
}

func TestRecursiveTypesThatAreOutOfStepAreComparedOnce(t *testing.T) {
	w := newWorkspace(t)
	const loop = "\nLoop: {properties: {next: {properties: {next: {$ref: '#/components/schemas/Loop'}%s}}}}"
	w.write("old.yaml", spec("Vm: {properties: {next: {$ref: '#/components/schemas/Loop'}}}"+fmt.Sprintf(loop, ", id: {type: string}")))
	w.write("new.yaml", spec("Vm: {$ref: '#/components/schemas/Loop'}"+fmt.Sprintf(loop, "")))
	equal(t, w.report(1, "diff", "old.yaml", "new.yaml").harmful(), []string{"attribute-removed $.next.next.id"})
}
