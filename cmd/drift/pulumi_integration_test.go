//go:build integration

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
)

const (
	harborSource = "testdata/pulumi-resource-harbor"
	ada          = "urn:pulumi:prod::fleet::harbor:index:Ship::ada"
	bea          = "urn:pulumi:prod::fleet::harbor:index:Ship::bea"
)

// harbor is a Pulumi project, with its API.
type harbor struct {
	*workspace
	mutex   sync.Mutex
	objects map[string]map[string]any
	writes  int
	// change rewrites each answer, and status replaces it unless it is 0.
	change *strings.Replacer
	status int
}

func newHarbor(w *workspace) *harbor {
	h := &harbor{workspace: w, change: strings.NewReplacer(), objects: map[string]map[string]any{
		"/berths/4": {"quay": map[string]any{"side": "east"}},
		"/tides":    {"high": map[string]any{"metres": 3}},
	}}
	w.unpack("testdata/providers/harbor.txtar")
	for name := range w.files("bin") {
		w.check(os.Chmod(w.path("bin/"+name), 0o755))
	}
	h.build("bin/pulumi-resource-harbor", "")
	w.check(os.Symlink(tool(w, "pulumi-node", "node_modules"), w.path("node_modules")))
	w.check(os.Mkdir(w.path("backend"), 0o755))
	w.env = append(w.env, "HARBOR_URL="+w.serve(h.answer),
		"PATH="+strings.Join([]string{w.path("bin"), tool(w, "pulumi-core-3.125.0", "bin"), os.Getenv("PATH")}, ":"),
		"PULUMI_BACKEND_URL=file://"+w.path("backend"), "PULUMI_HOME="+w.TempDir(),
		"PULUMI_CONFIG_PASSPHRASE=canary-passphrase", "PULUMI_SKIP_UPDATE_CHECK=1",
		"PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true")
	return h
}

func (h *harbor) build(name, flags string) {
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags", flags, "-o", h.path(name), "./"+harborSource)
	h.execute(build).exits(0)
}

func (h *harbor) answer(rw http.ResponseWriter, r *http.Request) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	name := r.URL.Path
	if r.Method != http.MethodGet {
		h.writes++
	}
	if r.Method == http.MethodPost {
		name += fmt.Sprint("/", 100+h.writes)
		h.objects[name] = map[string]any{"id": path.Base(name), "motto": "on", "captain": map[string]any{"name": "kim"}}
	}
	object := h.objects[name]
	isRefused := strings.HasPrefix(name, "/south") && r.Header.Get("Authorization") != "Bearer canary-token-of-south"
	switch {
	case h.status != 0:
		rw.WriteHeader(h.status)
	case isRefused:
		rw.WriteHeader(http.StatusUnauthorized)
	case object == nil:
		rw.WriteHeader(http.StatusNotFound)
	case r.Method == http.MethodDelete:
		delete(h.objects, name)
		rw.WriteHeader(http.StatusNoContent)
	default:
		var sent map[string]any
		_ = json.NewDecoder(r.Body).Decode(&sent)
		maps.Copy(object, sent)
		_, _ = io.WriteString(rw, h.change.Replace(string(must(json.Marshal(object)))))
	}
}

func (h *harbor) answerWith(status int, replacements ...string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.status = status
	h.change = strings.NewReplacer(replacements...)
}

func (h *harbor) fleet(steps ...string) outcome {
	h.Helper()
	return h.inModule("node", append([]string{"fleet.js"}, steps...)...)
}

func (h *harbor) pulumi(args ...string) outcome {
	h.Helper()
	return h.inModule(tool(h, "pulumi-core-3.125.0", "bin", "pulumi"), append(args, "--non-interactive")...)
}

// crashes checks, and lists the harmful findings with their lines.
func (h *harbor) crashes(args ...string) (list []string) {
	h.Helper()
	printed := h.drift(1, append([]string{"check", "--format", "json"}, args...)...).hides("canary")
	for _, f := range printed.report().Findings {
		if f.Severity != "info" {
			line := fmt.Sprint(path.Base(f.Sites[0].File), ":", f.Sites[0].Line)
			list = append(list, fmt.Sprint(f.Severity, " ", f.Path, " ", f.Impact, " ", f.Proven, " ", line))
		}
	}
	return list
}

func crashAt(field, name, source, marker string) []string {
	return []string{fmt.Sprintf("breaking %s panic true %s:%d", field, name, lineWith(source, marker))}
}

func flattenCrash() []string {
	return crashAt("$.captain", "main.go", string(must(os.ReadFile(harborSource+"/main.go"))), "// unguarded")
}

var noCaptain = []string{`{"name":"kim"}`, "null", `"on"`, "null"}

func TestIntegrationAStackGetsTheVerdictsOfTheRealCLI(t *testing.T) {
	h := newHarbor(newWorkspace(t))
	h.fleet("up").exits(0)
	stored := h.files("backend")
	writes := h.writes
	h.drift(0, "init")
	h.drift(0, "record")
	h.drift(0, "check").says("Compared 4 of 4 contracts", "0 breaking, 0 warnings")
	h.pulumi("refresh", "--preview-only").exits(0)

	for _, c := range []struct {
		change []string
		want   []string
	}{
		{noCaptain, flattenCrash()},
		{[]string{`{"side":"east"}`, "null"}, crashAt("$.quay", "fleet.js", h.read("fleet.js"), "// unguarded")},
		{[]string{`{"metres":3}`, "null"}, crashAt("$.high", "fleet.js", h.read("fleet.js"), "// unchecked")},
	} {
		h.answerWith(0, c.change...)
		equal(t, h.crashes(), c.want)
		h.pulumi("refresh", "--preview-only").exits(255)
	}

	h.answerWith(http.StatusServiceUnavailable)
	equal(t, h.drift(2, "check", "--format", "json").hides("canary").report().harmful(), nil)

	h.answerWith(0)
	h.build("next/pulumi-resource-harbor", "-X main.defaultFlag=red")
	h.drift(0, "rehearse", "bin/pulumi-resource-harbor", ".")
	h.drift(1, "rehearse", "next/pulumi-resource-harbor", ".").says("replaces 2 harbor:index:Ship", "because of flag")

	h.drift(0, "prove", "--save", "saved").says("fleet.js", "main.go").hides("canary")
	h.answerWith(0, "oak", "iron")
	equal(t, h.plans(1), []string{fmt.Sprintf("breaking plan-replaces $.hull [%s %s] [hull]", ada, bea)})
	h.drift(0, "prove", "--from", "saved").says("fleet.js", "main.go").hides("canary")

	equal(t, h.files("backend"), stored)
	equal(t, h.writes, writes)
	lacks(t, fmt.Sprint(h.files("snapshots"), h.files("saved"), h.files(".drift"), h.read("drift.yaml")), "canary")
	h.fleet("refresh", "preview").exits(0).says("2 to replace")
}

func TestIntegrationAStacksWritesAreTried(t *testing.T) {
	h := newHarbor(newWorkspace(t))
	h.configure(`
probes:
  - name: ships
    traffic:
      command: [node, fleet.js, up, rum, up, refresh, destroy]
      provider: {binary: bin/pulumi-resource-harbor}`)
	r := h.drift(0, "prove", "--all", "--format", "json").hides("canary").report()
	equal(t, h.writes, 6)
	equal(t, r.impactOf("create", "POST", "$.captain", "null"), "panic, orphaned")
	equal(t, r.impactOf("create", "POST", "$.id", "null"), "orphan, orphaned")
	equal(t, r.impactOf("create", "POST", "$.hull", "null"), "replace")
	equal(t, r.impactOf("update", "PUT", "$.cargo", "null"), "diff")
	equal(t, r.impactOf("read", "GET", "$.motto", "null"), "unread")
	equal(t, r.impactOf("delete", "DELETE", "$", "not-found"), "unread")
	equal(t, r.impactOf("create", "", "$", "no-config"), "not tried")

	h.configure(`
probes:
  - name: berths
    traffic:
      command: [node, fleet.js, up, destroy]
      provider: {binary: bin/pulumi-resource-pulumi-nodejs}`)
	h.drift(0, "record")
	h.answerWith(0, `{"side":"east"}`, "null")
	line := lineWith(h.read("fleet.js"), "// unguarded")
	h.drift(1, "check").says("became null", fmt.Sprint("throws at fleet.js:", line)).hides("canary")
}

func TestIntegrationOutputsKeyedByValueAreFoundBeforeADestroy(t *testing.T) {
	h := newHarbor(newWorkspace(t))
	h.setenv("WITH_PILOT", "1")
	h.fleet("up").exits(0)
	h.configure("probes: [{name: prod, plan: {stack: prod}}]")
	h.drift(1, "record").says("keyed-by-value", "delete").hides("canary")
	h.drift(1, "check").says("keyed-by-value", "::pilot").hides("canary")

	h.configure(`
probes:
  - name: end
    traffic: {command: [pulumi, destroy, --yes], provider: {binary: bin/pulumi-resource-pulumi-nodejs}}`)
	h.drift(1, "prove").says("write-panicked", "delete", "outs.licence.toUpperCase()").hides("canary")
}

func TestIntegrationAStacksExportIsRefreshed(t *testing.T) {
	h := newHarbor(newWorkspace(t))
	h.fleet("up").exits(0)
	h.write("stack.json", h.pulumi("stack", "export").exits(0).stdout)
	h.configure(`
probes:
  - name: default
    refresh: {provider: {binary: bin/pulumi-resource-harbor}, state: stack.json, endpoints: [HARBOR_URL]}
  - name: south
    refresh:
      provider: {binary: bin/pulumi-resource-harbor}
      state_command: [pulumi, stack, export, --show-secrets]
      alias: south`)
	h.drift(0, "record")
	h.drift(0, "check").says("0 breaking, 0 warnings")
	h.answerWith(0, noCaptain...)
	equal(t, h.crashes("default"), flattenCrash())
	equal(t, h.crashes("south"), flattenCrash())
}

func TestIntegrationPythonsTracebacksGiveTheirLines(t *testing.T) {
	h := newHarbor(newWorkspace(t))
	sdk := h.execute(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/pulumi/pulumi/sdk/v3")).exits(0)
	h.setenv("PYTHONPATH", filepath.Join(strings.TrimSpace(sdk.stdout), "python", "lib"))
	h.setenv("PYTHONDONTWRITEBYTECODE", "1")
	h.setenv("PATH", tool(t, "pulumi-python", "bin")+":"+os.Getenv("PATH"))
	dynamic := h.inModule(tool(t, "pulumi-python", "bin", "python"), "berths.py").exits(0).stdout
	h.write("dynamic.json", dynamic)
	native := regexp.MustCompile(`"__provider": "[^"]*"`).ReplaceAllString(dynamic, "")
	h.write("native.json", strings.ReplaceAll(native, "pulumi-python:dynamic:Resource", "buoys:index:Buoy"))
	h.configure(`
probes:
  - name: dynamic
    refresh: {provider: {binary: %q}, state: dynamic.json}
  - name: native
    refresh: {provider: {binary: bin/pulumi-resource-buoys}, state: native.json}`,
		tool(t, "pulumi-python", "bin", "pulumi-resource-pulumi-python"))
	h.drift(0, "record")
	h.answerWith(0, `{"side":"east"}`, "null")
	for probe, file := range map[string]string{"dynamic": "berths.py", "native": "bin/pulumi-resource-buoys"} {
		equal(t, h.crashes(probe), crashAt("$.quay", path.Base(file), h.read(file), "# unguarded"))
	}
}
