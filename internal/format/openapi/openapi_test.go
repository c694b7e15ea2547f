package openapi_test

import (
	"strings"
	"testing"

	"github.com/drift/drift/internal/support/formattest"
)

const (
	size     = `{properties: {size: {type: «integer¦string»}}}`
	sameSize = `{properties: {size: {type: integer}}}`
)

func paths(item string) string { return "openapi: 3.0.3\npaths:\n  /vms: " + item + "\n" }

func get(response string) string { return "{get: {responses: {200: " + response + "}}}" }

func asJSON(schema string) string { return "{content: {application/json: {schema: " + schema + "}}}" }

func TestChanges(t *testing.T) {
	formattest.Run(t, map[string]formattest.Case{
		"version 3": {
			Document: paths(get(asJSON(size))),
			Want:     "type-changed $.size",
		},
		"version 2": {
			Document: strings.Replace(paths(get("{schema: "+size+"}")), "openapi: 3.0.3", `swagger: "2.0"`, 1),
			Want:     "type-changed $.size",
		},
		"a shared response": {
			Document: paths(get(`{$ref: "#/x-vm"}`)) + "x-vm: " + asJSON(size),
			Want:     "type-changed $.size",
		},
		"a shared path": {
			Document: paths(`{$ref: "#/x-vms"}`) + "x-vms: " + get(asJSON(size)),
			Want:     "type-changed $.size",
		},
		"an anchor": {
			Document: paths(get(asJSON(`{$ref: "#vm"}`))) + "x-vm: {$anchor: vm, allOf: [" + size + "]}",
			Want:     "type-changed $.size",
		},
		"a second media type": {
			Document: paths(get("{content: {application/json: {schema: " + sameSize +
				"},\n   a/b+json: {schema: " + size + "}}}")),
			Want: "type-changed $.size",
		},
		"a request is not compared": {
			Document: paths("{post: {requestBody: " + asJSON(size) + ", responses: {204: {}}}}"),
		},
	})
}

func TestWhatIsRefused(t *testing.T) {
	formattest.Refused(t, map[string]string{
		"openapi: 4.0.0": "drift reads 2.0 to 3.2",

		"openapi: 3.0.0\ncomponents: {}": "has no operation",

		paths(`{$ref: "#/paths/~1vms"}`): "go round in a circle",

		paths(`{$ref: "https://u:canary@api.test/a.yaml"}`): "follow_refs",
	})
}
