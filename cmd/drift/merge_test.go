package main

import "testing"

func TestMergeTakesOnlyReportsOfCheck(t *testing.T) {
	w, _, _ := monitored(t, `{"a":1}`)
	w.drift(0, "record", "-o", "recorded.json")
	w.drift(2, "merge", "recorded.json").says("recorded.json", "`drift record`, which compares nothing")
	w.drift(0, "diff", "snapshots/vms.json", "snapshots/vms.json", "-o", "diffed.json")
	w.drift(2, "merge", "diffed.json").says("diffed.json", "drift check --format json")
}

func TestSlackHearsOfProbesThatNoShardChecked(t *testing.T) {
	w := newWorkspace(t)
	api := w.serveBody(`{"a":1}`)
	slack := w.serveSlack()
	probes := "probes: [{name: idle, enabled: false, files: x.json}, " +
		"{name: vms, http: {url: %s}}, {name: billing, http: {url: %[1]s}}]"
	w.configure(probes+"\nslack: {webhook_url: '${SLACK_WEBHOOK_URL}', failed_runs: 1}", api.url)
	w.drift(0, "record")
	w.drift(0, "check", "vms", "--shard", "1/1", "-o", "1.json")
	w.drift(2, "merge", "1.json", "--notify").says(`"billing": it is in no report`).hides("idle")
	slack.got(w, "1 probe failing", "billing")
	w.drift(0, "check", "--shard", "1/1", "-o", "1.json")
	w.drift(0, "merge", "1.json", "--notify")
	slack.got(w, "1 probe recovered")
	w.drift(0, "check", "--shard", "1/2", "-o", "1.json")
	w.drift(2, "merge", "1.json", "--notify")
	slack.got(w, "Not being checked", "shard 2/2 has no report")
}

func TestANarrowedShardClearsNothing(t *testing.T) {
	w := newWorkspace(t)
	slack := w.serveSlack()
	w.configure("probes: [{name: state, files: state}]" + webhookSettings)
	lay := func(size string) {
		w.write("state", rawState([2]string{"acme_vm.a", `{"size":` + size + `}`}, [2]string{"acme_disk.a", `{"gb":1}`}))
	}
	lay("1")
	w.drift(0, "record")
	lay(`"a"`)
	w.notify(1, 1)
	slack.got(w, "size")
	w.drift(0, "check", "--shard", "1/1", "--resource", "acme_disk", "-o", "1.json")
	for range runsToClear {
		w.drift(0, "merge", "1.json", "--notify")
	}
	slack.got(w)
}

func TestAMergeThatFailsIsHeardOfAndClearsNothing(t *testing.T) {
	w, api, slack := monitored(t, `{"a":1}`)
	api.set(`{"a":null}`)
	w.notify(1, 1)
	slack.got(w, "became null")
	api.set(`{"a":1}`)
	w.drift(0, "check", "-o", "1.json")
	for range runsToClear {
		w.drift(2, "merge", "1.json", "lost.json", "--notify")
	}
	slack.got(w, "runs failing", "lost.json")
}
