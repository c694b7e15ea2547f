package main

import (
	"errors"
	"os"
	"testing"
)

func TestLostCoverageIsCountedAndHeard(t *testing.T) {
	w := newWorkspace(t)
	slack := w.serveSlack()
	names := []string{"disks", "nets", "nodes", "pools", "rules"}
	for _, name := range names {
		w.write("tapes/"+name+".har", har(get("/v1/"+name, `{"id":1}`)))
	}
	w.configure("probes: [{name: p, files: ['tapes/*.har']}]" + webhookSettings)
	w.drift(0, "record")
	w.check(os.Remove(w.path("tapes/disks.har")))
	w.drift(0, "check", "--fail-on", "warning").says("compared 4 of 5 known contracts, and not GET /v1/disks 200")
	w.check(os.Remove(w.path("tapes/nets.har")))
	w.drift(1, "check", "--notify", "--fail-on", "warning").says("[coverage-lost]")
	slack.got(w, "2 of the 5 contracts in the snapshot were not checked")
	w.drift(0, "record", "--reset")
	w.drift(0, "check", "--fail-on", "info").hides("known contracts")
}

func TestASmallLossOfCoverageIsHeardAfterSeveralRuns(t *testing.T) {
	w := newWorkspace(t)
	slack := w.serveSlack()
	for _, name := range []string{"disks", "nets", "nodes", "pools", "rules", "users", "vms", "zones", "ips"} {
		w.write("tapes/"+name+".har", har(get("/v1/"+name, `{"id":1}`)))
	}
	w.configure("probes: [{name: p, files: ['tapes/*.har']}]\nignore: [{contract: /v1/nets, reason: retired}]" +
		webhookSettings)
	w.drift(0, "record")
	w.drift(0, "check").says("Compared 9 of 9 contracts.")
	w.check(errors.Join(os.Remove(w.path("tapes/disks.har")), os.Remove(w.path("tapes/nets.har"))))
	for range 4 {
		w.drift(0, "check", "--notify").says("Compared 7 of 9 contracts.")
	}
	slack.got(w)
	w.drift(0, "check", "--notify").says("[coverage-lost]")
	slack.got(w, "1 of the 9 contracts in the snapshot was not checked in the last 5 runs", "GET /v1/disks 200")
	w.drift(0, "check", "--notify")
	slack.got(w)
}

func TestASnapshotWithNoProbeIsNamed(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.json", `{"a":1}`)
	w.configure("probes: [{name: a, files: [a.json]}, {name: billing, files: [a.json]}]")
	w.drift(0, "record")
	w.write("snapshots/notes.json", `{}`)
	w.configure("probes: [{name: a, files: [a.json]}]")
	w.drift(0, "check").says("billing.json has no probe").hides("notes.json")
}

func TestAFileIsComparedWithItsNamesake(t *testing.T) {
	w := newWorkspace(t)
	const common = `{"id":"a","name":"b","zone":"c","server":`
	w.write("old/volume.json", common+"null}")
	w.write("new/volume.json", common+"null}")
	w.write("old/ip.json", common+`{"id":"s"}}`)
	w.write("new/ip.json", common+"null}")
	equal(t, w.report(1, "diff", "old", "new").located(), []string{"file ip: became-null $.server"})
}

func TestAnIgnoreSilencesOnlyWhatItNames(t *testing.T) {
	w := newWorkspace(t)
	w.write("old.json", `{"volumes":{"0":{"size":1},"1":{"size":1}}}`)
	w.write("new.json", `{"volumes":{"0":{"size":null},"1":null}}`)
	w.configure("ignore: [{path: $.volumes.*, reason: guarded}]")
	equal(t, w.report(1, "diff", "old.json", "new.json").harmful(), []string{"became-null $.volumes.*.size"})
	w.configure(`ignore: [{rule: became-null, path: " ", reason: guarded}]`)
	w.drift(2, "diff", "old.json", "new.json").says("drift.yaml:1", "blank")
}
