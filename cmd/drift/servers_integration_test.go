//go:build integration

package main

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// tool returns a path in a package that .ci/tools installed.
func tool(tb testing.TB, pkg string, parts ...string) string {
	tb.Helper()
	dir := filepath.Join(cmp.Or(os.Getenv("DRIFT_TOOLS"), filepath.Join(os.TempDir(), "drift-tools")), pkg)
	if _, err := os.Stat(dir); err != nil {
		tb.Fatalf("%s is not installed; run .ci/tools", pkg)
	}
	return filepath.Join(append([]string{dir}, parts...)...)
}

func freeAddress() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

// start runs a server until the test ends, and waits until url answers with ready.
func (w *workspace) start(server *exec.Cmd, url, ready string) {
	w.Helper()
	w.check(server.Start())
	w.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	eventually(w, url, func() bool {
		response, err := http.Get(url)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return strings.Contains(string(body), ready)
	})
}

func (w *workspace) startPrometheus(version string) (url string) {
	w.Helper()
	address := freeAddress()
	w.write(version+"/prometheus.yml", fmt.Sprintf(`{global: {scrape_interval: 1s, evaluation_interval: 1s}, rule_files: [rules.yml],
  scrape_configs: [{job_name: prometheus, static_configs: [{targets: [%q]}]}]}`, address))
	w.write(version+"/rules.yml", `groups: [{name: health, rules: [
  {record: "up:count", expr: count(up)},
  {alert: Alive, expr: up > 0, labels: {team: none}, annotations: {text: alive}}]}]`)
	server := exec.Command(tool(w, "prometheus-"+version, "bin", "prometheus"),
		"--web.listen-address", address, "--web.external-url", "http://"+address)
	server.Dir = w.path(version)
	w.start(server, "http://"+address+"/api/v1/alerts", "firing")
	return "http://" + address
}

const giteaSettings = `[server]
HTTP_ADDR = %s
HTTP_PORT = %s
ROOT_URL = http://%[1]s:%[2]s/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
`

// startGitea returns a server with two users and a repository, and its admin's token.
func (w *workspace) startGitea() (url, token string) {
	w.Helper()
	const nobody = 65534
	address := freeAddress()
	host, port, _ := net.SplitHostPort(address)
	// Gitea refuses to run as root, and no other user may enter the test's own folder.
	home := must(os.MkdirTemp("", "drift-gitea-"))
	w.Cleanup(func() { _ = os.RemoveAll(home) })
	settings := filepath.Join(home, "app.ini")
	w.check(os.WriteFile(settings, fmt.Appendf(nil, giteaSettings, host, port), 0o600))
	user := &syscall.SysProcAttr{}
	if os.Geteuid() == 0 {
		user.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		w.check(os.Chown(home, nobody, nobody))
		w.check(os.Chown(settings, nobody, nobody))
	}
	gitea := func(args string) *exec.Cmd {
		binary := tool(w, "gitea-1.25.5", "bin", "gitea")
		cmd := exec.Command(binary, append([]string{"--work-path", home, "--config", settings}, strings.Fields(args)...)...)
		cmd.Dir = home
		cmd.SysProcAttr = user
		cmd.Env = []string{"HOME=" + home, "PATH=" + filepath.Dir(binary) + ":/usr/bin:/bin"}
		return cmd
	}
	w.execute(gitea("migrate")).exits(0)
	for _, name := range []string{"marmot", "ocelot"} {
		const create = "admin user create --admin --random-password --must-change-password=false"
		w.execute(gitea(fmt.Sprintf("%s --username %s --email %[2]s@example.com", create, name))).exits(0)
	}
	generated := w.execute(gitea("admin user generate-access-token --username marmot --scopes all --raw")).exits(0)
	output := strings.Fields(generated.stdout)
	url = "http://" + address
	token = output[len(output)-1]
	w.start(gitea("web"), url+"/api/v1/version", "version")

	const repo = "/repos/marmot/burrow"
	for _, seed := range [][3]string{
		{"POST", "/user/repos", `{"name":"burrow","auto_init":true}`},
		{"PUT", repo + "/collaborators/ocelot", `{}`},
		{"POST", repo + "/labels", `{"name":"leak","color":"#0000ff"}`},
		{"POST", repo + "/milestones", `{"title":"spring"}`},
		{"POST", repo + "/releases", `{"tag_name":"v1","target_commitish":"main"}`},
		{"POST", repo + "/issues", `{"title":"one"}`},
		{"POST", repo + "/issues", `{"title":"two","closed":true}`},
		{"POST", repo + "/issues", `{"title":"three","assignees":["ocelot"],"labels":[1],"milestone":1}`},
	} {
		request := must(http.NewRequest(seed[0], url+"/api/v1"+seed[1], strings.NewReader(seed[2])))
		request.Header = http.Header{"Authorization": {"token " + token}, "Content-Type": {"application/json"}}
		response, err := http.DefaultClient.Do(request)
		w.check(err)
		_ = response.Body.Close()
		if response.StatusCode/100 != 2 {
			w.Fatalf("seeding %s: %s", seed[1], response.Status)
		}
	}
	return url, token
}

// copyFromRepository lays out files of this repository at the same paths.
func (w *workspace) copyFromRepository(pattern string) {
	w.Helper()
	for _, name := range glob(repository(pattern)) {
		w.write(must(filepath.Rel(repository(), name)), string(must(os.ReadFile(name))))
	}
}

func TestIntegrationPrometheusUpgrade(t *testing.T) {
	w := newWorkspace(t)
	slack := w.serveSlack()
	w.copyFromRepository("configs/prometheus.yaml")
	w.copyFromRepository("snapshots/prometheus-*")
	w.setenv("DRIFT_CONFIG", "configs/prometheus.yaml")
	w.setenv("PROMETHEUS_URL", w.startPrometheus("2.14.0"))
	w.drift(0, "check", "--fail-on", "warning")
	w.drift(0, "record", "--reset")

	w.setenv("PROMETHEUS_URL", w.startPrometheus("2.34.0"))
	equal(t, w.report(1, "check", "--notify").of("breaking"),
		[]string{"field-removed $.data.chunkCount", "field-removed $.data.timeSeriesCount"})
	slack.got(w, "2 new breaking changes", "chunkCount", "timeSeriesCount")
	w.drift(1, "check", "--notify")
	slack.got(w)
}

func TestIntegrationGiteaIsQuietAndKeepsSecrets(t *testing.T) {
	w := newWorkspace(t)
	url, token := w.startGitea()
	w.copyFromRepository("configs/gitea.yaml")
	w.setenv("DRIFT_CONFIG", "configs/gitea.yaml")
	w.setenv("GITEA_URL", url)
	w.setenv("GITEA_TOKEN", token)
	w.drift(0, "record")
	recorded := w.files("snapshots")
	contains(t, recorded["gitea-repositories.json"], "/issues/{number} 200", `"enum": ["closed", "open"]`, "$.milestone.title")
	for range 20 {
		w.drift(0, "check", "--fail-on", "warning")
	}
	w.drift(0, "record", "--reset")
	equal(t, w.files("snapshots"), recorded)
	for _, snapshot := range recorded {
		lacks(t, snapshot, token, "marmot", "ocelot", "burrow", "example.com", "127.0.0.1")
	}
	w.setenv("GITEA_TOKEN", "wrong-canary")
	w.drift(2, "check").says("401").hides("canary")
}
