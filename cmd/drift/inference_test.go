package main

import (
	"strings"
	"testing"
)

func TestUnrelatedRecordingsAreNotClean(t *testing.T) {
	w := newWorkspace(t)
	w.write("old.har", har(get("/vms", `{"a":1}`)))
	w.write("new.har", har(get("/disks", `{"a":1}`)))
	w.drift(2, "diff", "old.har", "new.har").says("nothing could be compared")
}

func TestOnlyEnumsAreStored(t *testing.T) {
	w := newWorkspace(t)
	w.write("api.jsonl", strings.Repeat(`{"status":"running","login":"ann","token_type":"bearer","secrets":{"kind":"sealed"},"home":{"city":"Austin","state":"Texas"}}`+"\n", 5))
	w.configure("probes: [{name: api, files: api.jsonl}]")
	w.drift(0, "record")
	contains(t, w.read("snapshots/api.json"), `"enum": ["running"]`)
	lacks(t, w.read("snapshots/api.json"), "ann", "bearer", "sealed", "Austin", "Texas")

	w.configure("enums: false\nprobes: [{name: api, files: api.jsonl}]")
	w.drift(0, "record")
	lacks(t, w.read("snapshots/api.json"), "running")
}

func TestMapOverrides(t *testing.T) {
	w := newWorkspace(t)
	w.write("old.json", `{"quota":{"cpu":1,"ram":1},"labels":{"tier":"a","os":"b"}}`)
	w.write("new.json", `{"quota":{"cpu":1},"labels":{"os":"b"}}`)
	equal(t, w.report(1, "diff", "old.json", "new.json").harmful(), []string{"field-removed $.quota.ram"})
	w.configure("maps: [$.quota]\nobjects: [$.labels]")
	equal(t, w.report(1, "diff", "old.json", "new.json").harmful(), []string{"field-removed $.labels.tier"})
}
