package crd_test

import (
	"strings"
	"testing"

	"github.com/drift/drift/internal/support/formattest"
)

// definition is a CRD whose stored version, v1, has a schema. more are its further versions.
func definition(properties, more string) string {
	return `{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"vms.acme.test"},
"spec":{"scope":"Namespaced","versions":[{"name":"v1","storage":true,"schema":{"openAPIV3Schema":{"properties":{` + properties + `}}}}` + more + `]}}`
}

func TestChanges(t *testing.T) {
	formattest.Run(t, map[string]formattest.Case{
		"newly required": {
			Document: definition(`"spec":{"properties":{"size":{"type":"integer"}},"required":[«¦"size"»]}`, ""),
			Want:     "newly-required $.spec.size",
		},
		"required with a default": {
			Document: definition(`"spec":{"properties":{"size":{"type":"integer","default":1}},"required":[«¦"size"»]}`, ""),
		},
		"status is read": {
			Document: definition(`"status":{"properties":{"phase":{"enum":["Up"«¦,"Down"»]}}}`, ""),
			Want:     "enum-value-added $.status.phase",
		},
		"spec is written": {
			Document: definition(`"spec":{"properties":{"mode":{"enum":["Up"«¦,"Down"»]}}}`, ""),
		},
		"the same bound on integers": {
			Document: definition(`"spec":{"type":"integer",«"minimum":0,"exclusiveMinimum":true¦"minimum":1»}`, ""),
		},
		"a version that was not served": {
			Document: definition(`"spec":{}`, `«,{"name":"v0","served":false}¦»`),
		},
		"in a list": {
			Document: `{"kind":"List","items":[` + definition(`"spec":{"type":"«string¦boolean»"}`, "") + "]}",
			Want:     "type-changed $.spec",
		},
	})
}

func TestWhatIsRefused(t *testing.T) {
	formattest.Refused(t, map[string]string{
		"apiVersion: v1\nkind: Secret\ndata: {a: canary}": "none of these manifests",

		definition(`"spec":{"$ref":"#/a"}`, ""): "Kubernetes does not allow",

		strings.Replace(definition("", ""), "true", "false", 1): "has no storage version",
	})
}
