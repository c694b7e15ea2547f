package main

import "testing"

func TestAProbeWaitsForItsCredentialsOnlyUntilItHasASnapshot(t *testing.T) {
	w := newWorkspace(t)
	api := w.serveBody(`{"a":1}`)
	w.write("a.json", `{"a":1}`)
	live := "{name: live, needs: [ACME_TOKEN|ACME_KEY], http: {url: " + api.url + ", auth: {bearer: '${ACME_TOKEN}'}}}"
	w.configure("probes: [%s]", live)
	w.drift(2, "record").says(`probe "live" watches nothing yet; set ACME_TOKEN or ACME_KEY`)

	w.configure("probes: [%s, {name: file, files: [a.json]}]", live)
	w.drift(0, "record").says(`probe "live" watches nothing yet`)
	w.drift(0, "check", "-o", "report.json").says(`probe "live" watches nothing yet`)
	w.drift(0, "merge", "report.json")
	w.drift(2, "record", "live").says("drift.yaml:1: it needs ACME_TOKEN")

	w.setenv("ACME_TOKEN", "token-canary")
	w.drift(2, "check").says("drift record live")
	w.drift(0, "record").hides("nothing yet")
	w.setenv("ACME_TOKEN", "")
	w.drift(2, "check").says("it needs ACME_TOKEN")
	w.drift(2, "merge", "report.json").says("in no report")
}

func TestProbesOnDemandAndForEach(t *testing.T) {
	w := newWorkspace(t)
	w.write("disks.json", `{"a":1}`)
	w.write("nets.json", `{"b":1}`)
	w.configure("probes: [{name: tests, on_demand: true, for_each: [disks, nets], files: ['${each}.json']}]")
	w.drift(2, "record").says("only on demand; name one, such as tests")
	w.drift(0, "record", "tests").says("snapshots/tests-disks.json", "snapshots/tests-nets.json")
	w.write("nets.json", `{"b":null}`)
	w.drift(0, "check", "tests-disks")
	equal(t, w.report(1, "check", "tests").Findings[0].Probe, "tests-nets")
}
