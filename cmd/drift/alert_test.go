package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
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

func TestWhatCouldNotBeSeenDoesNotClear(t *testing.T) {
	w, api, slack := monitored(t, `{"pages":[{"vms":[{"ip":1}]},{"vms":[]}]}`)
	api.set(`{"pages":[{"vms":[{"ip":null}]}]}`)
	w.drift(1, "check", "--notify")
	slack.got(w, "became null")
	api.set(`{"pages":[{"vms":[]}]}`)
	w.drift(0, "check", "--notify")
	api.fail(503)
	w.drift(2, "check", "--notify")
	api.set(`{"pages":[{"vms":[{"ip":null}]}]}`)
	w.drift(1, "check", "--notify")
	slack.got(w)
}

func TestSlackHearsOfAProbeThatKeepsFailing(t *testing.T) {
	w, api, slack := monitored(t, `{"a":1}`)
	api.fail(401)
	w.drift(2, "check", "--notify")
	slack.got(w)
	w.drift(2, "check", "--notify")
	slack.got(w, "1 probe failing", "2 runs in a row", "401")
	w.drift(2, "check", "--notify")
	slack.got(w)
	api.set(`{"a":1}`)
	w.drift(0, "check", "--notify")
	slack.got(w, "1 probe recovered")
}

func TestAFailedDeliveryIsTriedAgain(t *testing.T) {
	w, api, slack := monitored(t, `{"a":1}`)
	api.set(`{"a":null}`)
	for _, status := range []int64{410, 429, 500} {
		slack.refusal.Store(status)
		w.drift(2, "check", "--notify", "--fail-on", "never").says("not delivered", fmt.Sprint(status, " channel_is_archived")).hides("canary")
	}
	slack.refusal.Store(0)
	w.drift(1, "check", "--notify")
	slack.got(w, "$.a became null")
}

func TestLostMemoryCostsOneRepeat(t *testing.T) {
	w, api, slack := monitored(t, `{"a":1}`)
	api.set(`{"a":null}`)
	for _, lose := range []func(){func() {}, func() { w.check(os.Remove(w.path(memoryFile))) }, func() { w.write(memoryFile, `{"format": 1, "find`) }} {
		lose()
		w.drift(1, "check", "--notify")
		w.drift(1, "check", "--notify")
		slack.got(w, "$.a became null")
	}
}

func TestBotToken(t *testing.T) {
	w, api, slack := monitored(t, `{"a":1}`)
	w.configure("probes: [{name: vms, http: {url: %s/vms}}]\nslack: {token: '${TOKEN}', channel: 0123, api_url: %s/api}", api.url, slack.url)
	api.set(`{"a":null}`)
	w.setenv("TOKEN", "xoxb-wrong-canary")
	w.drift(1, "check", "--notify").says("invalid_auth").hides("canary")
	w.setenv("TOKEN", slackToken)
	w.drift(1, "check", "--notify")
	slack.got(w, "$.a became null")
}

// letters spells a number in a way that does not look like an id.
func letters(n int) string {
	return strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, fmt.Sprint(n))
}

func TestAThousandHostileFindingsFitOneMessage(t *testing.T) {
	body := func(value string) string {
		fields := `"ok":true`
		for i := range 1000 {
			fields += fmt.Sprintf(`,"<!channel> <@U1> @here`+"`"+`%s%s":%s`, strings.Repeat("&", 60), letters(i), value)
		}
		return "{" + fields + "}"
	}
	w, api, slack := monitored(t, body("1"))
	api.set(body("null"))
	w.drift(1, "check", "--notify")
	slack.got(w, "1000 new breaking changes", "&lt;!channel&gt;", "more new findings")
	api.set(body("1"))
	w.notify(0, runsToClear)
	slack.got(w, "1000 findings cleared")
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
	eventually(t, "the alert", func() bool { return w.exists(memoryFile) && !strings.Contains(w.read(memoryFile), "outbox") })
	w.check(watch.Process.Kill())
	_ = watch.Wait()
	slack.got(w, "$.a became null")
}

func TestOneCauseIsToldOnceWhicheverPathLeads(t *testing.T) {
	w := newWorkspace(t)
	slack := w.serveSlack()
	w.configure("probes: [{name: api, files: api.har}]\nslack: {webhook_url: '${SLACK_WEBHOOK_URL}'}")
	list := func(ip string) call { return get("/vms", `{"vms":[{"id":1,"ip":`+ip+`}]}`) }
	w.write("api.har", har(list(`"a"`), vm(1, `"ip":"a"`)))
	w.drift(0, "record")
	w.write("api.har", har(list("null")))
	w.drift(1, "check", "--notify")
	slack.got(w, "became null")
	w.write("api.har", har(list("null"), vm(1, `"ip":null`)))
	w.drift(1, "check", "--notify")
	slack.got(w)
}
