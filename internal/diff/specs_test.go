package diff_test

import (
	"fmt"
	"testing"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/support/difftest"
	"github.com/drift/drift/internal/support/formattest"
)

func description(rest string) string { return "openapi: 3.2.0\n" + rest + "\n" }

func crdOf(scope, field string) string {
	return "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: vms.acme.test}\n" +
		"spec:\n  scope: " + scope +
		"\n  versions: [{name: v1, storage: true, schema: {openAPIV3Schema: {properties: {size: " + field + "}}}}]\n"
}

const (
	retyped  = "{properties: {id: {type: «string¦integer»}}}"
	answered = "{responses: {200: {content: {application/json: {schema: " + retyped + "}}}}}"
	vmRef    = "{$ref: '#/components/schemas/Vm'}"
)

func TestSpecsAreReadWhole(t *testing.T) {
	const inID = "type-changed $.id"
	formattest.Run(t, map[string]formattest.Case{
		"operation by reference": {
			Document: description("x-op: " + answered + "\npaths: {/a: {get: {$ref: '#/x-op'}}}"),
			Want:     inID,
		},
		"properties by reference": {
			Document: spec("Vm: {properties: {$ref: '#/components/schemas/A/properties'}}\nA: " + retyped),
			Want:     inID,
		},
		"further methods": {
			Document: description("paths: {/a: {additionalOperations: {LIST: " + answered + "}}}"),
			Want:     inID,
		},
		"paths with a query": {
			Document: description("x-ms-paths: {'/a?op=b': {get: " + answered + "}}"),
			Want:     inID,
		},
		"second media type": {
			Document: description("paths: {/a: {get: {responses: {200: {content: {application/json: {}, " +
				"text/json: {schema: " + retyped + "}}}}}}}"),
			Want: inID,
		},
		"anchor": {
			Document: spec("Vm: {$ref: '#a'}\nA: {$anchor: a, allOf: [" + retyped + "]}"),
			Want:     inID,
		},
		"tuple": {
			Document: spec("Vm: {prefixItems: [" + retyped + "]}"),
			Want:     "type-changed $[*].id",
		},
		"subtype": {
			Document: spec("Vm: {type: object, discriminator: {propertyName: k}}\nA: {allOf: [" + vmRef + ", " + retyped + "]}"),
			Want:     inID,
		},
		"one type at many paths": {
			Document: spec("Vm: {properties: {a: {$ref: '#b'}, c: {oneOf: [{$ref: '#b'}, " + vmRef +
				"]}}}\nB: {$anchor: b, properties: {id: {type: «string¦integer»}}}"),
			Want: "type-changed $.a.id",
		},
		"recursive alternatives": {
			Document: spec("Vm: {oneOf: [{$ref: '#a'}, {$ref: '#b'}]}\nA: {$anchor: a, properties: {of: " + vmRef +
				", id: {type: «string¦integer»}}}\nB: {$anchor: b, properties: {of: {items: " + vmRef + "}, not: " + vmRef + "}}"),
			Want: inID,
		},
		"keys by pattern": {
			Document: spec("Vm: {patternProperties: {'^a': " + retyped + "}}"),
			Want:     "type-changed $.*.id",
		},
		"stream": {
			Document: description("paths: {/a: {get: {responses: {200: {content: {text/event-stream: {itemSchema: " +
				retyped + "}}}}}}}"),
			Want: inID,
		},
		"values listed at last": {
			Document: spec("Vm: {properties: {state: {type: string«¦, enum: [up]»}}}"),
		},
		"prefix moved to a path": {
			Document: description("servers: [{url: «/v1¦/»}]\npaths: {«¦/v1»/a: {get: {}}}"),
		},
		"bound loosened": {
			Document: crdOf("Cluster", "{type: integer, maximum: «5¦9»}"),
		},
		"bound respelled": {
			Document: crdOf("Cluster", "{type: integer, minimum: «0, exclusiveMinimum: true¦1»}"),
		},
		"new pattern": {
			Document: crdOf("Cluster", "{type: string«¦, pattern: a»}"),
			Want:     "validation-added $.size",
		},
	})
}

func compareMarked(marked string) []*finding.Finding {
	before, after := formattest.Sides(marked)
	return difftest.Findings(difftest.Read(before), difftest.Read(after))
}

func answering(route, body string) string {
	return "\n  " + route + ": {get: {responses: {200: {content: {application/json: {schema: " + body + "}}}}}}"
}

func TestEnumsAtOnePathKeepTheirOwnValues(t *testing.T) {
	disks := answering("/disks", "{properties: {type: {enum: [hdd«¦, ssd»]}}}")
	vms := answering("/vms", "{properties: {type: {enum: [x86«¦, arm»]}}}")
	alone := compareMarked(description("paths:" + disks))[0]
	messages := map[string]string{}
	for _, f := range compareMarked(description("paths:" + disks + vms)) {
		contracts := fmt.Sprint(f.Contracts)
		messages[contracts] = f.Message
		difftest.Equal(t, f.ID == alone.ID, contracts == "[GET /disks 200]")
	}
	difftest.Contains(t, messages["[GET /disks 200]"], "new value: ssd")
	difftest.Contains(t, messages["[GET /vms 200]"], "new value: arm")
}

func TestASharedTypeIsShownUnderAContractThatHasItsPath(t *testing.T) {
	paths := answering("/racks", "{properties: {vm: "+vmRef+"}}") + answering("/vms", vmRef)
	f := compareMarked(description("components: {schemas: {Vm: " + retyped + "}}\npaths:" + paths))[0]
	difftest.Equal(t, fmt.Sprint(f.Contracts, f.Path), "[GET /vms 200 GET /racks 200] $.id")
}

func TestRecursiveTypesThatAreOutOfStepAreComparedOnce(t *testing.T) {
	const ref = "{$ref: '#/components/schemas/Loop'}"
	found := compareMarked(spec("Vm: «{properties: {next: " + ref + "}}¦" + ref + "»\n" +
		"Loop: {properties: {next: {properties: {next: " + ref + "«, id: {type: string}¦»}}}}"))
	difftest.Equal(t, formattest.Harmful(found), "attribute-removed $.next.next.id")
}
