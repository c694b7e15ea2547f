package main

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
)

func TestALargeSnapshotIsSplitIntoFiles(t *testing.T) {
	w := newWorkspace(t)
	record := func(last string) {
		var calls []call
		for _, route := range []string{"compute/servers", "compute/volumes", "network/subnets", "billing/plans"} {
			calls = append(calls, get("/v1/"+route, fmt.Sprintf(`{"%[1]s_id":1,"%[1]s_name":"a","%[1]s_tags":[1,2],"size":1,"last":%s}`, path.Base(route), last)))
			last = "1"
		}
		w.write("tape.har", har(calls...))
	}
	record("1")
	const probes = "probes: [{name: p, files: ['**/*.{har,json}']}]"
	w.configure(probes)
	w.drift(0, "record")
	whole := w.read("snapshots/p.json")

	w.configure("snapshot_lines: 12\n" + probes)
	w.drift(0, "record").says("updated    snapshots/p (4 contracts)")
	equal(t, slices.Sorted(maps.Keys(w.files("snapshots"))),
		[]string{"p/_parts.json", "p/v1-billing.json", "p/v1-compute-servers.json", "p/v1-compute-volumes.json",
			"p/v1-network.json"})
	w.drift(0, "record").says("unchanged")
	w.drift(0, "check", "--fail-on", "info").hides("has no probe")
	w.drift(0, "diff", "snapshots/p", "tape.har", "--fail-on", "info")

	record("null")
	line := 1 + strings.Count(strings.Split(w.read("snapshots/p/v1-compute-servers.json"), "$.last")[0], "\n")
	w.drift(1, "check", "--format", "github").says(fmt.Sprint("file=snapshots/p/v1-compute-servers.json,line=", line))
	record("1")

	w.configure("snapshot_lines: 12\nprobes: [{name: p, files: [tape.har]}]")
	w.write("snapshots/p/v1-network.json", "<<<<<<< ours")
	w.drift(2, "check").says("v1-network.json", "corrupt")
	w.drift(0, "record", "--reset")
	w.configure(probes)
	w.drift(0, "record")
	equal(t, w.files("snapshots"), map[string]string{"p.json": whole})
}

func TestASplitDescriptionKeepsItsTypes(t *testing.T) {
	w := newWorkspace(t)
	describe := func(id string) {
		w.write("api.yaml", spec("Vm: {properties: {disk: {$ref: '#/components/schemas/Disk'}}}\n"+
			"Disk: {properties: {id: {type: "+id+"}}}"))
	}
	describe("string")
	w.configure("snapshot_lines: 4\nprobes: [{name: p, files: [api.yaml]}]")
	w.drift(0, "record")
	equal(t, w.exists("snapshots/p/types-disk.json"), true)
	w.drift(0, "check", "--fail-on", "info")
	describe("integer")
	want := []string{"type-changed $.disk.id"}
	equal(t, w.report(1, "check").harmful(), want)
	equal(t, w.report(1, "diff", "snapshots/p", "api.yaml").harmful(), want)
}
