//go:build integration

package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/tools/txtar"
)

var cliPackages = map[string]string{"tofu": "opentofu-1.11.5", "terraform": "terraform-1.15.5"}

func (w *workspace) unpack(archive string) {
	for _, file := range must(txtar.ParseFile(archive)).Files {
		w.write(file.Name, string(file.Data))
	}
}

// useCLI puts one on the path, with the given settings for installing providers.
func (w *workspace) useCLI(name, installation string) {
	w.setenv("PATH", tool(w, cliPackages[name], "bin")+":"+os.Getenv("PATH"))
	w.write("cli.rc", "provider_installation {\n"+installation+"\n}\n")
	w.setenv("TF_CLI_CONFIG_FILE", w.path("cli.rc"))
	w.setenv("CHECKPOINT_DISABLE", "1")
}

func (w *workspace) runCLI(name, dir string, args ...string) outcome {
	w.Helper()
	cmd := exec.Command(tool(w, cliPackages[name], "bin", name), args...)
	cmd.Dir = w.path(dir)
	cmd.Env = w.environment()
	return w.execute(cmd)
}

// front stands before a server, and may tamper with its answers.
type front struct {
	url    string
	tamper atomic.Pointer[tampering]
}

type tampering func(*http.Response)

func (w *workspace) frontOf(server string) *front {
	f := &front{}
	between := httputil.NewSingleHostReverseProxy(must(url.Parse(server)))
	between.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {}
	between.ModifyResponse = func(r *http.Response) error {
		if tamper := f.tamper.Load(); tamper != nil {
			(*tamper)(r)
		}
		return nil
	}
	f.url = w.serve(between.ServeHTTP)
	return f
}

// on tampers with the answers to the paths that have some part, in the place of any earlier tampering.
func (f *front) on(part string, tamper tampering) {
	f.tamper.Store(new(tampering(func(r *http.Response) {
		if strings.Contains(r.Request.URL.Path, part) {
			tamper(r)
		}
	})))
}

func rewriting(pattern, replacement string) tampering {
	return func(r *http.Response) {
		body := regexp.MustCompile(pattern).ReplaceAll(must(io.ReadAll(r.Body)), []byte(replacement))
		r.Body = io.NopCloser(bytes.NewReader(body))
		r.Header.Del("Content-Length")
	}
}

func failing(status int, times int64) tampering {
	var count atomic.Int64
	return func(r *http.Response) {
		if count.Add(1) <= times {
			r.StatusCode = status
			rewriting(`(?s).+`, `{"errors":[]}`)(r)
		}
	}
}

const always = 1 << 30

// rootModule is testdata/root.txtar, applied to two servers.
type rootModule struct {
	*workspace
	cli        string
	east, west *front
	// scratch is drift's temporary folder.
	scratch string
}

// newRootModule gets its providers through -plugin-dir, filesystem_mirror or dev_overrides.
func newRootModule(w *workspace, cli, installation string) *rootModule {
	m := &rootModule{workspace: w, cli: cli, east: w.frontOf(w.startVault()), west: w.frontOf(w.startVault())}
	w.env = nil // the module has the servers in its variables
	w.unpack("testdata/root.txtar")
	w.write("infra/terraform.tfvars",
		fmt.Sprintf("east = %q\nwest = %q\ntoken = %q\n", m.east.url, m.west.url, vaultToken))
	var overrides string
	for name, release := range map[string]string{"vault": "5.9.0", "random": "3.9.0"} {
		address := "registry.terraform.io/hashicorp/" + name
		binary := providerBinary(w, name+"-"+release)
		dir := w.path(filepath.Join("mirror", address, release, runtime.GOOS+"_"+runtime.GOARCH))
		w.check(os.MkdirAll(dir, 0o755))
		if link := filepath.Join(dir, filepath.Base(binary)); os.Link(binary, link) != nil {
			w.check(os.WriteFile(link, must(os.ReadFile(binary)), 0o755))
		}
		overrides += fmt.Sprintf("%q = %q\n", address, dir)
	}
	switch installation {
	case "plugin-dir":
		w.useCLI(cli, "")
		m.run("init", "-plugin-dir="+w.path("mirror"))
	case "filesystem_mirror":
		w.useCLI(cli, fmt.Sprintf("filesystem_mirror { path = %q }", w.path("mirror")))
		m.run("init")
	case "dev_overrides":
		w.useCLI(cli, "dev_overrides {\n"+overrides+"}")
		m.run("get")
	}
	m.run("apply", "-auto-approve")
	m.scratch = must(os.MkdirTemp("", "t")) // the path of a socket must be short
	w.Cleanup(func() { _ = os.RemoveAll(m.scratch) })
	w.setenv("TMPDIR", m.scratch)
	return m
}

func (m *rootModule) run(args ...string) {
	m.Helper()
	m.runCLI(m.cli, "infra", args...).exits(0)
}

// leftNothing knows a process of drift's by its working folder.
func (m *rootModule) leftNothing() {
	m.Helper()
	equal(m, glob(m.scratch+"/*"), nil)
	for _, name := range glob("/proc/[0-9]*/cwd") {
		if dir, _ := os.Readlink(name); strings.HasPrefix(dir, m.path("infra")) || strings.HasPrefix(dir, m.scratch) {
			m.Errorf("%s is still running", filepath.Dir(name))
		}
	}
}

func TestIntegrationARootModuleGoesFromInitToAQuietCheck(t *testing.T) {
	for cli := range cliPackages {
		for _, installation := range []string{"plugin-dir", "filesystem_mirror", "dev_overrides"} {
			t.Run(cli+"/"+installation, func(t *testing.T) {
				m := newRootModule(newWorkspace(t), cli, installation)
				before := m.files("infra")
				var wasLocked atomic.Bool
				m.west.on("", func(*http.Response) {
					wasLocked.CompareAndSwap(false, m.exists("infra/.terraform.tfstate.lock.info"))
				})
				m.drift(0, "init")
				// The other probes ask for newer releases, which takes a registry.
				m.drift(0, "record", "infra")
				m.drift(0, "check", "infra", "--fail-on", "info").says("Compared 5 of 5 contracts")
				lacks(t, m.read("drift.yaml")+m.read("snapshots/infra.json"), "canary", "127.0.0.1")
				equal(t, wasLocked.Load(), false)

				m.west.on("reader", rewriting("policy-canary", "other-canary"))
				equal(t, m.plans(0, "infra"), []string{"warning plan-updates $.data.policy [vault_policy.west] [policy]"})
				equal(t, m.files("infra"), before)
				m.leftNothing()
			})
		}
	}
}

// plans checks, and lists the harmful findings with their resources and attributes.
func (w *workspace) plans(status int, args ...string) (list []string) {
	w.Helper()
	r := w.drift(status, append([]string{"check", "--format", "json"}, args...)...).hides("canary").report()
	for _, f := range r.Findings {
		if f.Severity != "info" {
			list = append(list, fmt.Sprintf("%s %s %s %s %s", f.Severity, f.Rule, f.Path, f.Addresses, f.Attributes))
		}
	}
	return list
}

// edit replaces a pattern in a file until the test ends.
func (w *workspace) edit(name, pattern, replacement string) {
	w.Helper()
	before := w.read(name)
	after := regexp.MustCompile(pattern).ReplaceAllString(before, replacement)
	if after == before {
		w.Fatalf("%s has no %s", name, pattern)
	}
	w.write(name, after)
	w.Cleanup(func() { w.write(name, before) })
}

const (
	teamFile   = "infra/team/main.tf"
	westPolicy = `(?s)resource "vault_policy" "west" \{.*?\}`
	cascade    = "warning plan-updates $ [module.team.vault_policy.notes] [policy]"
)

var planCases = map[string]func(m *rootModule){
	"the same policy changes on the other server": func(m *rootModule) {
		m.east.on("reader", rewriting("policy-canary", "other-canary"))
		equal(m, m.plans(0), []string{"warning plan-updates $.data.policy [vault_policy.east] [policy]"})
	},
	"an edit is no drift, and hides none": func(m *rootModule) {
		m.edit(teamFile, `\["reader"\]`, `["writer-canary"]`)
		m.drift(0, "check", "--fail-on", "info").says("the plan also changes module.team.vault_identity_entity.robot")
		m.east.on("entity", rewriting(`"disabled":false`, `"disabled":true`))
		equal(m, m.plans(0),
			[]string{"warning plan-updates $.data.disabled [module.team.vault_identity_entity.robot] [disabled]"})
	},
	"a null replaces": func(m *rootModule) {
		m.east.on("mounts", rewriting(`"type":"kv"`, `"type":null`))
		equal(m, m.plans(1), []string{"breaking became-null $.data.type [module.team.vault_mount.notes] [type]", cascade})
	},
	"a computed value goes into another resource": func(m *rootModule) {
		m.east.on("mounts", rewriting(`"accessor":"kv_`, `"accessor":"xy_`))
		equal(m, m.plans(0), []string{cascade})
		m.drift(0, "check").says("vault_policy takes its policy from module.team.vault_mount.notes")
	},
	"ignore_changes": func(m *rootModule) {
		m.east.on("entity", rewriting(`"day"`, `"night"`))
		equal(m, m.plans(0), nil)
	},
	"a diff at record": func(m *rootModule) {
		m.edit(teamFile, "team notes", "notes-canary")
		snapshot := m.read("snapshots/infra.json")
		defer m.write("snapshots/infra.json", snapshot)
		m.drift(0, "record").says("plan-not-empty").hides("canary")
		equal(m, m.plans(0), []string{"warning plan-not-empty $ [module.team.vault_mount.notes] [description]"})
		m.drift(0, "accept", m.report(0, "check").Findings[0].ID)
		m.drift(0, "record").says("unchanged")
		equal(m, m.plans(0), nil)
	},
	"a fault passes": func(m *rootModule) {
		for _, path := range []string{"reader", "auth/token"} {
			m.west.on(path, failing(http.StatusServiceUnavailable, 1))
			equal(m, m.plans(0), nil)
		}
	},
	"a fault stays": func(m *rootModule) {
		m.west.on("reader", failing(http.StatusServiceUnavailable, always))
		m.drift(2, "check").says("with 1 error", "vault_policy.west: the API answered 503", "0 breaking, 0 warnings")
		m.edit("infra/main.tf", westPolicy, "")
		m.drift(2, "check").says("vault_policy.west: the API answered 503")
	},
	"wrong credentials": func(m *rootModule) {
		m.edit("infra/terraform.tfvars", "root-token", "wrong")
		m.drift(2, "check").says("403; check the credentials", "0 breaking, 0 warnings").hides("canary")
	},
	"a missing variable": func(m *rootModule) {
		m.edit("infra/terraform.tfvars", "token = .*", "")
		m.drift(2, "check").says("infra/main.tf:10: No value for required variable", "6 resources went unchecked")
	},
	"no init": func(m *rootModule) {
		m.setenv("TF_DATA_DIR", "elsewhere")
		m.drift(2, "check").says("run `tofu init` there")
	},
	"moved and import blocks": func(m *rootModule) {
		m.edit("infra/main.tf", `resource "vault_policy" "west"`, `moved {
  from = vault_policy.west
  to   = vault_policy.renamed
}
import {
  to = vault_policy.default
  id = "default"
}
resource "vault_policy" "default" {
  provider = vault.east
  name     = "default"
  policy   = "# none"
}
resource "vault_policy" "renamed"`)
		m.west.on("reader", rewriting("policy-canary", "other-canary"))
		equal(m, m.plans(0), []string{"warning plan-updates $.data.policy [vault_policy.renamed] [policy]"})
	},
	"a tainted resource is replaced anyway": func(m *rootModule) {
		m.edit("infra/terraform.tfstate", `("type":\s*"vault_mount"(?s:.*?)"instances":\s*\[\s*\{)`, `$1"status":"tainted",`)
		m.east.on("mounts", rewriting("team notes", "other notes"))
		equal(m, m.plans(0), nil)
	},
	"a deposed object is gone": func(m *rootModule) {
		m.edit("infra/terraform.tfstate", `("type":\s*"vault_mount"(?s:.*?)"instances":\s*\[)`,
			`$1{"deposed":"00000001","schema_version":0,"attributes":{"id":"old","path":"old","type":"kv"}},`)
		equal(m, m.plans(0), nil)
	},
	"a resource is gone": func(m *rootModule) {
		m.east.on("entity", failing(http.StatusNotFound, always))
		contains(m, fmt.Sprint(m.plans(1)), "[module.team.vault_identity_entity.robot]")
		m.edit(teamFile, `(?s)resource "vault_identity_entity".*`, "")
		equal(m, m.plans(0), nil)
	},
	"an interrupt": func(m *rootModule) {
		cmd := m.command("check")
		m.west.on("reader", func(r *http.Response) {
			_ = cmd.Process.Signal(os.Interrupt) // it may have ended already
			<-r.Request.Context().Done()
		})
		m.execute(cmd).exits(2).says("interrupted")
	},
}

func TestIntegrationAPlanAsUsersMeetIt(t *testing.T) {
	m := newRootModule(newWorkspace(t), "tofu", "plugin-dir")
	m.configure("probes: [{name: infra, plan: {dir: infra}}]")
	m.drift(0, "record")
	for name, run := range planCases {
		t.Run(name, func(t *testing.T) {
			own := *m
			own.workspace = &workspace{TB: t, dir: m.dir, env: m.env}
			m.east.tamper.Store(nil)
			m.west.tamper.Store(nil)
			run(&own)
			own.leftNothing()
		})
	}
}

func TestIntegrationAPlanWithoutAnAPI(t *testing.T) {
	w := newWorkspace(t)
	w.mirror("random-3.9.0")
	w.write("main.tf", requiring("random-3.9.0")+`resource "random_password" "root" { length = 20 }`)
	w.tofu("init")
	w.configure("probes: [{name: local, plan: {}}]")
	w.drift(2, "record").says("create its resources first")
	w.tofu("apply", "-auto-approve")
	w.drift(0, "record")
	w.drift(0, "check", "--fail-on", "info").says("not watched: random_password")
}
