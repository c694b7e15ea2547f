package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
)

// killedAt runs drift, and kills it when a server calls the hook. It reports whether one did.
func (w *workspace) killedAt(hook *atomic.Pointer[func()], args ...string) bool {
	w.Helper()
	cmd := w.command(args...)
	started := make(chan struct{})
	ended := make(chan struct{})
	var killed atomic.Bool
	hook.Store(new(func() {
		<-started
		killed.Store(true)
		_ = cmd.Process.Kill()
		<-ended
	}))
	defer hook.Store(nil)
	w.check(cmd.Start())
	close(started)
	_ = cmd.Wait()
	close(ended)
	return killed.Load()
}

func TestOverlappingRunsTellEachFindingOnce(t *testing.T) {
	w := newWorkspace(t)
	api := w.serveBody(`{"a":1}`)
	slack := w.serveSlack()
	const probes = "probes: [{name: p, http: {url: %s}}, {name: q, http: {url: %[1]s}}]"
	w.configure(probes+"\nslack: {webhook_url: '${SLACK_WEBHOOK_URL}', failed_runs: 1}", api.url)
	w.drift(0, "record")
	api.set(`{"a":null}`)
	var runs []*exec.Cmd
	for _, probe := range []string{"p", "q", "p", "q", "p", "q"} {
		run := w.command("check", probe, "--notify")
		w.check(run.Start())
		runs = append(runs, run)
	}
	for _, run := range runs {
		_ = run.Wait()
		equal(t, run.ProcessState.ExitCode(), 1)
	}
	w.notify(1, 1)
	equal(t, len(slack.Take()), 2)
}

func TestSlackHearsOfRunsThatKeepDying(t *testing.T) {
	w := newWorkspace(t)
	slack := w.serveSlack()
	var asked atomic.Pointer[func()]
	url := w.serve(func(rw http.ResponseWriter, _ *http.Request) {
		if hook := asked.Load(); hook != nil {
			(*hook)()
		}
		fmt.Fprint(rw, `{"a":1}`)
	})
	w.configure("probes: [{name: vms, http: {url: %s}}]"+webhookSettings, url)
	w.drift(0, "record")
	w.killedAt(&asked, "check", "--notify")
	w.notify(0, 1)
	slack.got(w)
	for range 4 {
		w.killedAt(&asked, "check", "--notify")
	}
	slack.got(w, "runs failing", "2 runs in a row", "killed")
	w.notify(0, 1)
	slack.got(w, "runs recovered")
}

func TestARunThatIsKilledBeforeSlacksOKLosesNoAlert(t *testing.T) {
	w, api, slack := monitored(t, `{"a":1}`)
	api.set(`{"a":null}`)
	equal(t, w.killedAt(&slack.BeforeOK, "check", "--notify"), true)
	slack.got(w, "$.a became null")
	api.set(`{"a":1}`)
	w.notify(0, 2)
	slack.got(w, "$.a became null", "Seen by an earlier run")
}

func TestWatchFollowsItsConfiguration(t *testing.T) {
	w, api, slack := monitored(t, `{"a":1}`)
	other := w.serveBody(`{"b":1}`)
	const probes = "probes: [{name: vms, http: {url: %s/vms}}, {name: disks, http: {url: %s}}]"
	w.write("next.yaml", fmt.Sprintf(probes+webhookSettings, api.url, other.url))
	w.drift(0, "record", "-c", "next.yaml")
	other.set(`{"b":null}`)

	log := must(os.Create(w.path("log")))
	defer log.Close()
	watch := w.command("watch", "--interval", "20ms")
	watch.Stdout = log
	watch.Stderr = log
	w.check(watch.Start())
	defer func() {
		_ = watch.Process.Kill()
		_ = watch.Wait()
	}()
	logs := func(text string, times int) {
		t.Helper()
		eventually(t, text, func() bool { return strings.Count(w.read("log"), text) >= times })
	}
	logs("Next check at", 1)
	w.check(os.Rename(w.path("next.yaml"), w.path("drift.yaml")))
	logs("Sent to Slack", 1)
	slack.got(w, "$.b became null")
	w.configure("probes: [")
	logs("the last good configuration stays", 1)
	api.set(`{"a":null}`)
	logs("Sent to Slack", 2)
	slack.got(w, "$.a became null")
}
