package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestAMisbehavingServerEndsInAnErrorOrAFinding(t *testing.T) {
	raw := func(text string, reset bool) http.HandlerFunc {
		return func(rw http.ResponseWriter, _ *http.Request) {
			conn, _, _ := rw.(http.Hijacker).Hijack()
			_, _ = io.WriteString(conn, text)
			if reset {
				_ = conn.(*net.TCPConn).SetLinger(0)
			}
			_ = conn.Close()
		}
	}
	for name, tc := range map[string]struct {
		handler http.HandlerFunc
		timeout string
		status  int
		message string
	}{
		"stalls": {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, "200ms", 2, "timed out after 200ms"},
		"drips": {func(rw http.ResponseWriter, r *http.Request) {
			for fmt.Fprint(rw, "["); r.Context().Err() == nil; time.Sleep(time.Millisecond) {
				fmt.Fprint(rw, "1,")
				rw.(http.Flusher).Flush()
			}
		}, "200ms", 2, "timed out after 200ms"},
		"resets":           {raw("", true), "1m", 2, "connection failed"},
		"speaks no HTTP":   {raw("canary\r\n\r\n", false), "1m", 2, "malformed HTTP"},
		"promises more":    {raw("HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n{\"a\":[1]}", false), "1m", 2, "the connection broke"},
		"promises less":    {raw("HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\n{\"a\":[1]}", false), "1m", 1, "cut short"},
		"loops a redirect": {func(rw http.ResponseWriter, r *http.Request) { http.Redirect(rw, r, "/", http.StatusFound) }, "1m", 2, "redirects more than 10 times"},
		"loops its pages":  {raw("HTTP/1.1 200 OK\r\nConnection: close\r\nLink: </>; rel=next\r\n\r\n{\"a\":[1]}", false), "1m", 0, "0 breaking"},
		"asks for a day":   {raw("HTTP/1.1 503 No\r\nConnection: close\r\nRetry-After: 86400\r\n\r\n", false), "1m", 2, "after 3 tries"},
		"sends a gzip bomb": {raw("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n"+gzipped(`{"a":"`)+strings.Repeat(gzipped(strings.Repeat("x", 1<<20)), 2000), false),
			"4m", 2, "longer than the limit"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			const probe = "probes: [{name: p, timeout: %s, http: {url: %s, paginate: {link: true}}}]"
			w.configure(probe, "1m", w.serveBody(`{"a":[1]}`).url)
			w.drift(0, "record")
			w.configure(probe, tc.timeout, w.serve(tc.handler))
			w.drift(tc.status, "check").says(tc.message).hides("canary")
		})
	}
}

// kills is how often a test kills drift; the integration build raises it.
var kills = 20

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
	full.Path, full.Args = must(exec.LookPath("sh")), []string{"sh", "-c", `ulimit -f 4; exec "$0" record`, full.Path}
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
	w.drift(1, "check", "--notify", "--all", "-o", "out/r.json", "-o", "out/r.md", "-o", "out/r.sarif", "-o", "out/r.html", "-o", "github=out/marks").hides("canary")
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
