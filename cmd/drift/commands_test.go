package main

import (
	"strings"
	"testing"
)

func TestDemo(t *testing.T) {
	w := newWorkspace(t)
	w.drift(0, "demo").
		says("BREAKING  the next plan crashes on 1 demo_server", "$.server.image",
			"provider/resource_server.go:37", "proven by reading",
			"a create orphans its object", "BREAKING  the next plan replaces 1 demo_server", "nullable in the SDK",
			"Slack would get", "2 new breaking changes").hides("\x1b")
	equal(t, w.files("."), nil)
}

func TestVersionCompletionAndUsage(t *testing.T) {
	w := newWorkspace(t)
	w.drift(0, "--version").says("drift version")
	w.drift(0, "completion", "bash").says("__start_drift")
	w.drift(2, "check").says("no drift.yaml")
	w.drift(2, "diff", "one").says("drift diff OLD NEW")
	w.drift(2, "chekc").says("check")
	w.drift(2, "diff", "a", "b", "--format", "xml").says("json", "text")
	w.drift(2, "diff", "a", "b", "--fail-on", "high").says("--fail-on", "breaking, warning")
	equal(t, len(w.report(2, "check").Errors), 1)

	w.configure("probes: [{name: servers, files: x}]")
	w.drift(0, "__complete", "check", "").says("servers")
	w.drift(2, "check", "server").says(`use "servers"`)
}

func TestExitStatusFollowsFailOnInEveryFormat(t *testing.T) {
	w := newWorkspace(t)
	w.write("old.json", `{"ips":[1]}`)
	w.write("new.json", `{"ips":[]}`)
	for failOn, status := range map[string]int{"breaking": 0, "WARNING": 1, "info": 1, "never": 0} {
		for _, format := range []string{"text", "json", "markdown", "sarif", "html"} {
			w.drift(status, "diff", "old.json", "new.json", "--fail-on", failOn, "--format", format)
		}
	}
}

func TestRecordKeepsWhatItDidNotObserve(t *testing.T) {
	w := newWorkspace(t)
	w.configure("probes: [{name: api, files: api.har}]")
	w.write("api.har", har(get("/vms", `{"vms":[{"ip":"a"}],"image":{"id":1},"old":1,"size":1}`), get("/disks", `{"gb":1}`)))
	w.drift(0, "record").says("created")
	first := w.read("snapshots/api.json")
	w.drift(0, "record").says("unchanged")
	equal(t, w.read("snapshots/api.json"), first)

	w.write("api.har", har(get("/vms", `{"vms":[],"image":null,"size":"1"}`)))
	w.drift(1, "check")
	equal(t, w.read("snapshots/api.json"), first)
	w.drift(0, "record").says("updated")
	w.drift(0, "check", "--fail-on", "warning")
	contains(t, w.read("snapshots/api.json"), `"$.vms[*].ip"`, `"$.image.id"`, `"$.size": {"type": "string"`, "GET /disks")
	lacks(t, w.read("snapshots/api.json"), "$.old")

	w.write("api.har", har(get("/vms", `{"vms":[{"ip":null}],"image":null,"size":"1"}`)))
	equal(t, w.report(1, "check").harmful(), []string{"became-null $.vms[*].ip"})
	equal(t, w.report(1, "diff", "snapshots", "api.har").harmful(), []string{"became-null $.vms[*].ip"})
	w.drift(0, "record", "--reset")
	lacks(t, w.read("snapshots/api.json"), "$.image.id", "GET /disks")
}

func TestBadSnapshotsSayWhatToDo(t *testing.T) {
	w := newWorkspace(t)
	w.configure("probes: [{name: api, files: api.json}]")
	w.write("api.json", `{"id":1}`)
	w.drift(2, "check").says("no snapshot yet", "drift record api")
	w.drift(0, "record")
	good := w.read("snapshots/api.json")
	for saving, save := range savings {
		w.write("snapshots/api.json", save(good))
		w.drift(0, "check", "--fail-on", "info").hides(saving)
	}
	for bad, advice := range map[string]string{
		"":                 "--reset",
		good[:len(good)/2]: "--reset",
		strings.Replace(good, `"$": {`, "<<<<<<< HEAD\n\"$\": {", 1):               "api.json:8: the snapshot is corrupt",
		strings.Replace(good, "integer", "integr", 1):                              "--reset",
		strings.Replace(good, `"$": {"type": "object"},`, "", 1):                   "no line for its parent",
		strings.Replace(good, `"format": 2,`, `"format": 3, "contracts": [], `, 1): "upgrade drift",
	} {
		w.write("snapshots/api.json", bad)
		w.drift(2, "check").says("api.json", advice)
		w.drift(2, "record")
		equal(t, w.read("snapshots/api.json"), bad)
	}
	w.drift(0, "record", "--reset")
	equal(t, w.read("snapshots/api.json"), good)
}

func TestAFailedProbeLeavesItsSnapshotAndTheOthersRun(t *testing.T) {
	w := newWorkspace(t)
	api := w.serveBody(`{"id":1}`)
	w.configure("probes: [{name: live, http: {url: %q}}, {name: file, files: a.json}]", api.url)
	w.write("a.json", `{"id":1}`)
	w.drift(0, "record")
	live := w.read("snapshots/live.json")
	api.fail(503)
	w.write("a.json", `{"id":null}`)
	r := w.report(1, "check")
	equal(t, r.harmful(), []string{"became-null $.id"})
	equal(t, r.Errors[0].Probe, "live")
	w.drift(2, "record").says("updated")
	equal(t, w.read("snapshots/live.json"), live)
}
