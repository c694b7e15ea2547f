//go:build integration

package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

func (w *workspace) in(dir, name string, args ...string) outcome {
	w.Helper()
	cmd := exec.Command(name, args...)
	cmd.Dir = w.path(dir)
	cmd.Env = w.environment()
	return w.execute(cmd)
}

// TestIntegrationInstalledBinariesWorkElsewhere builds this machine's archive
// only; each further platform takes minutes.
func TestIntegrationInstalledBinariesWorkElsewhere(t *testing.T) {
	c := newCloud(t)
	w := c.workspace
	w.in(".", "git", "clone", "-q", "file://"+repository(), "repo").exits(0)
	w.setenv("GOBIN", w.path("installed"))
	w.in("repo", "go", "install", "./cmd/drift").exits(0)

	goreleaser := tool(t, "goreleaser-2.11.2", "bin", "goreleaser")
	w.in("repo", goreleaser, "check", repository(".goreleaser.yaml")).exits(0)
	onlyHere := strings.NewReplacer(
		"[linux, darwin, windows]", "["+runtime.GOOS+"]",
		"[amd64, arm64]", "["+runtime.GOARCH+"]",
	)
	w.write("here.yaml", onlyHere.Replace(string(must(os.ReadFile(repository(".goreleaser.yaml"))))))
	w.in("repo", goreleaser, "release", "--snapshot", "--config", w.path("here.yaml")).exits(0)
	archive := glob(w.path("repo/dist/*.tar.gz"))[0]
	contains(t, w.read("repo/dist/checksums.txt"), fmt.Sprintf("%x", sha256.Sum256(must(os.ReadFile(archive)))))
	w.write("released/.keep", "")
	w.in("released", "tar", "xzf", archive).exits(0)
	w.in(".", w.path("released/drift"), "--version").exits(0).says("SNAPSHOT")
	w.check(os.RemoveAll(w.path("repo")))

	for _, binary := range []string{w.path("installed/drift"), w.path("released/drift")} {
		c.refresh("state: state.json, endpoints: [CLOUD_URL]", "")
		w.in(".", binary, "prove").exits(0).says("cloud_vm panics at " + cloudLine("crashes on a null image"))
		api := w.serveBody(`{"a":1}`)
		w.configure("probes: [{name: vms, http: {url: %s}}]", api.url)
		w.in(".", binary, "demo").exits(0).says("provider/resource_server.go:37", "proven by reading")
		w.in(".", binary, "record", "--reset").exits(0)
		api.set(`{"a":null}`)
		w.in(".", binary, "check").exits(1).says("$.a became null")
	}
}
