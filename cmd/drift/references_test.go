package main

import (
	"net/http"
	"os"
	"testing"
)

// splitSpec writes a description whose operation, schema and parameters are each a file.
func (w *workspace) splitSpec(dir, idType string) {
	w.write(dir+"/api.yaml", "openapi: 3.0.0\npaths: {/vms: {get: {$ref: 'ops/list%20vms.yaml'}}}")
	w.write(dir+"/ops/list vms.yaml", `parameters: [{$ref: ../limit.json}]
responses: {200: {content: {application/json: {schema: {$ref: '../types.json#/components/schemas/Vm'}}}}}`)
	w.write(dir+"/limit.json", `{"name": "limit", "in": "query"}`)
	w.write(dir+"/ops/retired.yaml", "responses: {}")
	w.write(dir+"/types.json", `{"openapi": "3.0.0", "components": {"schemas": {"Vm": {"properties": {"id": {"type": "`+idType+`"}}}}}}`)
}

func TestADescriptionIsReadWithItsParts(t *testing.T) {
	w := newWorkspace(t)
	w.splitSpec("old", "string")
	w.splitSpec("new", "integer")
	url := w.serve(http.FileServer(http.Dir(w.dir)).ServeHTTP)
	for _, sides := range [][2]string{
		{"old/api.yaml", "new/api.yaml"}, {"old", "new"}, {"old/**/*.yaml", "new/**/*.yaml"}, {"old", url + "/new/api.yaml"},
	} {
		r := w.report(1, "diff", sides[0], sides[1])
		equal(t, r.harmful(), []string{"type-changed $.id"})
		equal(t, r.Errors, nil)
	}
	w.check(os.Remove(w.path("new/types.json")))
	w.drift(2, "diff", "old/api.yaml", "new/api.yaml").says("types.json", "all of its files").hides("Compared")
}

func TestAReferenceLeavesItsFolderOnlyWhenAsked(t *testing.T) {
	w := newWorkspace(t)
	w.write("shared.yaml", "type: string")
	url := w.serve(http.FileServer(http.Dir(w.dir)).ServeHTTP)
	w.write("specs/api.yaml", "")
	w.check(os.Symlink(w.path("shared.yaml"), w.path("specs/link.yaml")))
	for _, reference := range []string{"link.yaml", w.path("shared.yaml"), url + "/shared.yaml", "../shared.yaml"} {
		w.write("specs/api.yaml", spec("Vm: {$ref: '"+reference+"'}"))
		w.drift(2, "diff", "specs/api.yaml", "specs/api.yaml").says("--follow-refs").hides("Compared")
		w.drift(0, "diff", "specs/api.yaml", "specs/api.yaml", "--follow-refs")
	}
	w.drift(2, "diff", url+"/specs/api.yaml", url+"/specs/api.yaml").says("--follow-refs")
}

func TestTheGateSeesAChangeToAPartElsewhereInTheRepository(t *testing.T) {
	w := newWorkspace(t)
	w.write("repo/drift.yaml", "probes: [{name: api, files: [specs/api.yaml]}]")
	w.write("repo/specs/api.yaml", spec("Vm: {$ref: ../shared/vm.yaml}"))
	w.write("repo/shared/vm.yaml", "properties: {id: {type: string}}")
	w.commit()
	w.write("repo/shared/vm.yaml", "properties: {id: {type: integer}}")
	w.gate(1).says("$.id changed type")
}

func TestACloudFormationSchemaIsReadWithItsParts(t *testing.T) {
	w := newWorkspace(t)
	for side, idType := range map[string]string{"old": "string", "new": "integer"} {
		w.write(side+"/vm.json", `{"typeName": "A::B::C", "primaryIdentifier": ["/properties/Id"],
			"properties": {"Id": {"$ref": "common.json#/definitions/Id"}}}`)
		w.write(side+"/common.json", `{"definitions": {"Id": {"type": "`+idType+`"}}}`)
	}
	w.drift(1, "diff", "old", "new").says("$.Id changed type")
	w.check(os.Remove(w.path("new/common.json")))
	w.drift(2, "diff", "old", "new").says("common.json")
}

func TestASnapshotThatLacksItsPartsIsNoPass(t *testing.T) {
	w := newWorkspace(t)
	w.splitSpec("spec", "string")
	w.configure("probes: [{name: p, files: [spec/api.yaml]}]")
	w.write("snapshots/p.json", `{
  "drift": "snapshot",
  "format": 2,
  "probe": "p",
  "kind": "openapi",
  "reading": 2,
  "contracts": {
    "GET /vms default": {
      "since": 2,
      "$": {}
    }
  }
}
`)
	equal(t, w.drift(2, "check", "-f", "json").says("`drift record` brings it up to date").report().harmful(), nil)
	w.drift(0, "record")
	w.drift(0, "check").says("Compared 1 of 1")
}
