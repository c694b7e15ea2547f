package main

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// kills is how often a test kills drift; the integration build raises it.
var kills = 4

// killAtRandom runs drift once to see how long it takes, and then returns a
// function that kills it somewhere within that time.
func (w *workspace) killAtRandom(status int, args ...string) func() {
	started := time.Now()
	w.drift(status, args...)
	span := time.Since(started)
	random := rand.New(rand.NewPCG(1, 2))
	return func() {
		cmd := w.command(args...)
		w.check(cmd.Start())
		time.Sleep(time.Duration(random.Int64N(int64(span))))
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
}

func wideBody(value string) string {
	fields := []string{`"ok":true`}
	for i := range 300 {
		fields = append(fields, fmt.Sprintf(`"key_%s":%s`, letters(i), value))
	}
	return "{" + strings.Join(fields, ",") + "}"
}

func TestSnapshotsAreWholeWhateverHappensToRecord(t *testing.T) {
	w := newWorkspace(t)
	api := w.serveBody(wideBody("1"))
	w.configure("%s", manyProbes(8, api.url))
	w.drift(0, "record")
	older := w.files("snapshots")
	api.set(wideBody(`"x"`))
	kill := w.killAtRandom(0, "record")
	newer := w.files("snapshots")
	checkAndRestore := func() {
		t.Helper()
		for name, content := range older {
			if now := w.read("snapshots/" + name); now != content && now != newer[name] {
				t.Fatalf("%s is neither the old snapshot nor the new: %.200s", name, now)
			}
			w.write("snapshots/"+name, content)
		}
	}
	for range kills {
		checkAndRestore()
		kill()
	}
	checkAndRestore()

	// A limit on file size fails a write halfway, as a full disk does.
	full := w.command()
	full.Args = []string{"sh", "-c", `ulimit -f 4; exec "$0" record`, full.Path}
	full.Path = must(exec.LookPath("sh"))
	w.execute(full).exits(2).says("is unchanged, because it could not be written")
	for name, content := range older {
		equal(t, w.read("snapshots/"+name), content)
	}

	rival := w.command("record")
	w.check(rival.Start())
	w.drift(0, "record")
	w.check(rival.Wait())
	for name, content := range newer {
		equal(t, w.read("snapshots/"+name), content)
	}
}

func TestNoAlertIsLostToAKill(t *testing.T) {
	w, api, slack := monitored(t, wideBody("1"))
	api.set(`{"ok":null}`)
	kill := w.killAtRandom(1, "check", "--notify")
	for i := range kills {
		key := "key_" + letters(i)
		api.set(strings.Replace(wideBody("1"), key+`":1`, key+`":null`, 1))
		kill()
		w.drift(1, "check", "--notify")
		contains(t, strings.Join(slack.Take(), ""), key+" became null")
	}
}

func TestAPlantedSecretReachesNoFileAndNoOutput(t *testing.T) {
	w := newWorkspace(t)
	const secret = "canary-secret-7731"
	slack := w.serveSlack()
	body := func(value string) string {
		return fmt.Sprintf(`{"value":%[1]q,"status":%[1]q,"password":{"type":"canary"},%[1]q:%[2]s,"labels":{"canary":%[1]q},"echo":{"canaryheader":1},"n":%[2]s}`, secret, value)
	}
	api := w.serveBody(body("1"))
	failing := w.serveBody("{}")
	w.setenv("TOKEN", secret)
	lay := func(value string) {
		recorded := strings.ReplaceAll(body(value), "canaryheader", "x")
		api.set(body(value))
		w.write("calls.har", har(get("/keys/"+secret+"?key="+secret, recorded), call{"GET", "/x", 500, secret, secret}))
		w.write("out.json", recorded)
		w.write("state", rawState([2]string{"acme_vm.a", fmt.Sprintf(`{"status":"canary","env":{"canary":%q},"n":%s}`, secret, value)}))
	}
	withUser := func(url string) string { return strings.Replace(url, "//", "//canary:${TOKEN}@", 1) }
	w.configure(`probes:
  - {name: live, http: {url: "%s/bot${TOKEN}/x?key=${TOKEN}", headers: {X-Api-Key: canaryheader}}}
  - {name: failing, http: {url: "%s/${TOKEN}?key=${TOKEN}"}}
  - {name: refused, http: {url: "%s/${TOKEN}?key=${TOKEN}"}}
  - {name: recorded, files: calls.har}
  - {name: command, command: [sh, -c, 'echo $TOKEN >&2; cat out.json', '${TOKEN}']}
  - {name: state, files: state}
slack: {webhook_url: '${SLACK_WEBHOOK_URL}', failed_runs: 1}
`, withUser(api.url), withUser(failing.url), withUser("http://127.0.0.1:1"))
	lay("1")
	w.drift(2, "record").hides("canary")
	lay("null")
	failing.fail(500)
	w.drift(1, "check", "--notify", "--all",
		"-o", "out/r.json", "-o", "out/r.md", "-o", "out/r.sarif", "-o", "out/r.html", "-o", "github=out/marks").
		hides("canary")
	lacks(t, slack.got(w, "breaking changes", "probes failing"), "canary")
	w.setenv("SLACK_WEBHOOK_URL", "http://127.0.0.1:1/services/"+secret)
	api.set(`{"n":"x"}`)
	w.drift(1, "check", "--notify").says("not delivered").hides("canary")
	for _, dir := range []string{"snapshots", "out", ".drift"} {
		for _, content := range w.files(dir) {
			lacks(t, content, "canary")
		}
	}
}
