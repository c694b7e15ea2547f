package main

import (
	"bytes"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/drift/drift/internal/support/slacktest"
)

const (
	webhookSettings = "\nslack: {webhook_url: '${SLACK_WEBHOOK_URL}'}\n"
	memoryFile      = ".drift/drift.memory.json"
	runsToClear     = 3
)

// notify runs `check --notify` several times.
func (w *workspace) notify(status, times int) {
	w.Helper()
	for range times {
		w.drift(status, "check", "--notify")
	}
}

// monitored records an API whose changes go to a Slack server.
func monitored(t *testing.T, body string) (*workspace, *changingAPI, *slackServer) {
	t.Helper()
	w := newWorkspace(t)
	api := w.serveBody(body)
	slack := w.serveSlack()
	w.configure("probes: [{name: vms, http: {url: %s/vms}}]"+webhookSettings, api.url)
	w.drift(0, "record")
	return w, api, slack
}

func TestSlackHearsOnceAndWhenItClears(t *testing.T) {
	w, api, slack := monitored(t, `{"a":1,"b":1}`)
	w.drift(0, "check", "--notify")
	slack.got(w)

	api.set(`{"a":null,"b":1}`)
	w.drift(1, "check")
	w.drift(1, "check", "--dry-run").says("Slack would get", "$.a became null")
	w.drift(1, "check", "--dry-run", "--format", "json").says(`"blocks"`).report()
	slack.got(w)
	w.drift(1, "check", "--notify").says("Sent to Slack")
	slack.got(w, "1 new breaking change", "$.a became null", "accept with `drift accept ")
	w.drift(1, "check", "--notify")
	slack.got(w)

	api.set(`{"a":null,"b":null}`)
	w.drift(1, "check", "--notify")
	lacks(t, slack.got(w, "$.b became null", "Still open: 1"), "$.a")

	w.drift(0, "record")
	w.drift(0, "check", "--notify")
	slack.got(w, "2 findings cleared")
	w.drift(0, "check", "--notify")
	slack.got(w)
}

func TestAnUndeliveredAlertFailsTheRunUntilTheBotIsSetUp(t *testing.T) {
	w, api, slack := monitored(t, `{"a":1}`)
	const settings = "\nslack: {token: '${TOKEN}', channel: 0123, api_url: %s}"
	w.configure("probes: [{name: vms, http: {url: %s/vms}}]"+settings, api.url, slack.API)
	api.set(`{"a":null}`)
	w.setenv("TOKEN", "xoxb-wrong-canary")
	w.drift(2, "check", "--notify", "--fail-on", "never").says("not delivered", "invalid_auth").hides("canary")
	w.setenv("TOKEN", slacktest.Token)
	w.drift(1, "check", "--notify")
	slack.got(w, "$.a became null")
}

// letters spells a number in a way that does not look like an id.
func letters(n int) string {
	return strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, fmt.Sprint(n))
}

func TestWatchNeverOverlapsSurvivesAndStops(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM")
	}
	w := newWorkspace(t)
	slack := w.serveSlack()
	var requests, inFlight atomic.Int64
	url := w.serve(func(rw http.ResponseWriter, r *http.Request) {
		if inFlight.Add(1) > 1 {
			t.Error("two runs overlap")
		}
		defer inFlight.Add(-1)
		time.Sleep(10 * time.Millisecond)
		switch n := requests.Add(1); {
		case n == 1:
			fmt.Fprint(rw, `{"a":1}`)
		case n == 2:
			rw.WriteHeader(http.StatusBadGateway)
		case n < 6:
			fmt.Fprint(rw, `{"a":null}`)
		default:
			<-r.Context().Done()
		}
	})
	w.configure("retries: 0\nprobes: [{name: vms, http: {url: %q}}]"+webhookSettings, url)
	w.drift(0, "record")

	var output bytes.Buffer
	watch := w.command("watch", "--interval", "1ms")
	watch.Stdout = &output
	watch.Stderr = &output
	w.check(watch.Start())
	eventually(t, "a run that stalls", func() bool { return requests.Load() == 6 })
	w.check(watch.Process.Signal(syscall.SIGTERM))
	w.check(watch.Wait())
	contains(t, output.String(), "502", "Next check at")
	slack.got(w, "$.a became null")
}

func TestWatchByCron(t *testing.T) {
	w, api, slack := monitored(t, `{"a":1}`)
	w.drift(2, "watch", "--cron", "hourly").says("not a cron expression")
	w.drift(2, "watch", "--cron", "0 0 30 2 *").says("never comes due")
	api.set(`{"a":null}`)
	watch := w.command("watch", "--cron", "@every 1s")
	w.check(watch.Start())
	delivered := func() bool { return w.exists(memoryFile) && !strings.Contains(w.read(memoryFile), "outbox") }
	eventually(t, "the alert", delivered)
	w.check(watch.Process.Kill())
	_ = watch.Wait()
	slack.got(w, "$.a became null")
}
