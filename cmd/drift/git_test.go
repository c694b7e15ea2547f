package main

import (
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
)

// git runs in the workspace's folder "repo".
func (w *workspace) git(args ...string) string {
	w.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir = w.path("repo")
	return w.execute(cmd).exits(0).stdout
}

// commit makes the repository if need be, and returns the new commit.
func (w *workspace) commit() string {
	w.Helper()
	if !w.exists("repo/.git") {
		w.git("init", "-q", "-b", "trunk")
	}
	w.git("add", "-A")
	w.git("commit", "-qm", "change")
	return strings.TrimSpace(w.git("rev-parse", "HEAD"))
}

// serveGit serves the workspace's repositories to those that admit lets in.
func (w *workspace) serveGit(admit func(*http.Request) bool) string {
	backend := &cgi.Handler{
		Path: must(exec.LookPath("git")),
		Args: []string{"http-backend"},
		Env:  []string{"GIT_PROJECT_ROOT=" + w.dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=test"},
	}
	return w.serve(func(rw http.ResponseWriter, r *http.Request) {
		if admit(r) {
			backend.ServeHTTP(rw, r)
			return
		}
		rw.Header().Set("WWW-Authenticate", "Basic")
		rw.WriteHeader(http.StatusUnauthorized)
	})
}

func TestAGitProbeNamesBothCommits(t *testing.T) {
	w := newWorkspace(t)
	publish := func(id string) string {
		w.write("repo/.models/types.yaml", "Id: {type: "+id+"}")
		return w.commit()
	}
	w.write("repo/.models/v1/api.yaml", spec("Vm: {properties: {id: {$ref: '../types.yaml#/Id'}}}"))
	first := publish("string")
	w.git("config", "uploadpack.allowFilter", "true")
	server := w.serveGit(func(r *http.Request) bool {
		_, token, _ := r.BasicAuth()
		return token == "token-canary"
	})
	configure := func(token, rest string) {
		withToken := strings.Replace(server, "//", "//me:"+token+"@", 1)
		w.configure("probes: [{name: vendor, git: {url: '%s/repo', %s}}]", withToken, rest)
	}
	configure("token-canary", "files: ['.models/*/api.yaml']")
	w.drift(0, "record")
	contains(t, w.read("snapshots/vendor.json"), first)
	lacks(t, w.read("snapshots/vendor.json"), "canary")

	w.write("repo/README.md", "unrelated")
	w.commit()
	w.drift(0, "check", "--fail-on", "info")
	w.drift(0, "record").says("unchanged")

	w.git("checkout", "-qb", "next")
	second := publish("integer")
	w.git("checkout", "-q", "trunk")
	w.drift(0, "check", "--fail-on", "info")
	configure("token-canary", "branch: next, files: [.models/v1]")
	w.drift(1, "check", "--dry-run").says("$.id changed type",
		"Probe vendor, commit "+first[:12]+" to "+second[:12], "from commit "+first[:12])
	w.drift(0, "record")
	contains(t, w.read("snapshots/vendor.json"), second)

	configure("token-canary", "branch: gone, files: [.models/v1]")
	w.drift(2, "check").says(`probe "vendor"`, "gone", "check its url and branch")
	configure("token-canary", "files: [moved.yaml]")
	w.drift(2, "check").says("no file of commit", "moved.yaml")
	configure("wrong-canary", "files: [.models/v1]")
	w.drift(2, "check").says("could not be fetched").hides("canary")
}

func TestAGitProbeTriesAgain(t *testing.T) {
	w := newWorkspace(t)
	w.write("repo/vm.json", `{"id":1}`)
	w.commit()
	var requests atomic.Int64
	server := w.serveGit(func(*http.Request) bool { return requests.Add(1) > 1 })
	w.configure("probes: [{name: p, retries: 0, git: {url: '%s/repo', files: [vm.json]}}]", server)
	w.drift(2, "record")
	requests.Store(0)
	w.configure("probes: [{name: p, git: {url: '%s/repo', files: [vm.json]}}]", server)
	w.drift(0, "record")
}

func TestAGitProbeReadsNoLocalFile(t *testing.T) {
	w := newWorkspace(t)
	w.write("private.json", `{"private_key_name":1}`)
	w.write("repo/api.yaml", spec("Vm: {$ref: '"+w.path("private.json")+"'}"))
	w.check(os.Symlink(w.path("private.json"), w.path("repo/link.json")))
	w.commit()
	w.configure(`follow_refs: true
probes:
  - {name: link, git: {url: repo, files: [link.json]}}
  - {name: ref, git: {url: repo, files: [api.yaml]}}`)
	w.drift(2, "record", "link").says("link.json", "no format")
	w.drift(2, "record", "ref").says("outside the repository")
}
