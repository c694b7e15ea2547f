//go:build integration

package main

import (
	"cmp"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// userActions types and clicks as a reader would, and writes down how many
// findings are visible after each step.
const userActions = `<script>
const visible = () => [...document.querySelectorAll("section article")].filter(a => a.checkVisibility()).length;
const seen = [visible()];
document.getElementById("info").click(); seen.push(visible());
document.getElementById("warning").click(); seen.push(visible());
const box = document.getElementById("search");
box.value = SEARCH; box.dispatchEvent(new Event("input", {bubbles: true})); seen.push(visible());
document.title = "seen " + seen.join(" ");
</script>`

// browse opens a page in Chromium, and fails on any console message or further request.
func (w *workspace) browse(page, search string) (counts string) {
	w.Helper()
	url := w.serve(func(rw http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			w.Errorf("the page asked for %s", r.URL)
		}
		_, _ = io.WriteString(rw, page+strings.Replace(userActions, "SEARCH", quote(search), 1))
	})
	chromium, _ := exec.LookPath("chromium")
	args := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking " +
		"--disable-component-update --disable-sync --enable-logging=stderr --dump-dom")
	args = append(args, "--user-data-dir="+w.TempDir(), "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", url)
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	// The page's security policy blocks any outside request, with a console message.
	run := w.execute(exec.Command(cmp.Or(chromium, "google-chrome"), args...)).exits(0)
	lacks(w, run.stderr, ":CONSOLE")
	return regexp.MustCompile(`<title>([^<]*)`).FindStringSubmatch(run.stdout)[1]
}

func TestIntegrationHTMLKeepsHostileKeysAsText(t *testing.T) {
	w := newWorkspace(t)
	w.writeHostilePair()
	equal(t, w.browse(w.drift(1, "diff", "old", "new", "--format", "html").stdout, "<script>"), "seen 9 9 9 1")
}

func TestIntegrationHTMLOfAMajorUpgrade(t *testing.T) {
	w := newWorkspace(t)
	page := w.drift(1, "diff", corpus(t, "terraform", "aws-5.100.0.json.gz"),
		corpus(t, "terraform", "aws-6.46.0.json.gz"), "--format", "html").stdout
	equal(t, w.browse(page, "OPSWORKS resource-removed"), "seen 935 226 140 17")
}

var hostileKeys = []string{
	"<script>alert(1)</script>", "a|b", "::error::x", "##[error]x", "line\n::warning::x", "\x1b[31mred",
	"`@octocat`", "[x](javascript:y)", "100%0A",
}

func (w *workspace) writeHostilePair() {
	w.Helper()
	for name, value := range map[string]string{"old": "1", "new": "null"} {
		fields := `"ok":true`
		for _, key := range hostileKeys {
			fields += "," + quote(key) + ":" + value
		}
		w.write(name, "{"+fields+"}")
	}
}
