package main

import (
	"testing"
)

func TestTheGateSeesAChangeToAPartElsewhereInTheRepository(t *testing.T) {
	w := newWorkspace(t)
	w.write("repo/drift.yaml", "probes: [{name: api, files: [specs/api.yaml]}]")
	w.write("repo/specs/api.yaml", spec("Vm: {$ref: ../shared/vm.yaml}"))
	w.write("repo/shared/vm.yaml", "properties: {id: {type: string}}")
	w.commit()
	w.write("repo/shared/vm.yaml", "properties: {id: {type: integer}}")
	w.gate(1).says("$.id changed type")
}

func TestASnapshotThatLacksItsPartsIsNoPass(t *testing.T) {
	w := newWorkspace(t)
	w.write("spec/api.yaml", "openapi: 3.0.0\npaths: {/vms: {get: {$ref: list.yaml}}}")
	w.write("spec/list.yaml", "responses: {200: {content: {application/json: {schema: {type: string}}}}}")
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
