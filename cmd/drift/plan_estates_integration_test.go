//go:build integration

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// plannedVault is the Vault estate under a plan probe, behind a front.
func plannedVault(w *workspace) *front {
	f := w.frontOf(vaultEstate(w).server)
	w.setenv("VAULT_ADDR", f.url)
	w.useCLI("tofu", "")
	w.configure("probes: [{name: estate, plan: {}}]")
	return f
}

// planAfter is what a real plan does to a resource after a trial with some impact.
var planAfter = map[string]string{"replace": "replace", "diff": "update", "zero-value": "none", "unread": "none"}

func TestIntegrationProveAgreesWithKnownPlans(t *testing.T) {
	w := serialWorkspace(t)
	server := plannedVault(w)
	live := w.drift(0, "prove", "--format", "json", "--fail-on", "never", "--save", "out").hides("canary", "marked-secret")
	lacks(t, fmt.Sprint(w.files("out")), "canary", "marked-secret")
	server.on("", func(r *http.Response) {
		t.Error("a replay has asked the server for", r.Request.URL.Path)
		failing(http.StatusServiceUnavailable, always)(r)
	})
	saved := w.drift(0, "prove", "--format", "json", "--from", "out").hides("canary", "marked-secret")
	for name, r := range map[string]jsonReport{"live": live.report(), "saved": saved.report()} {
		agreed, total := 0, 0
		for line := range strings.Lines(estateFile(t, "vault", "plans.jsonl")) {
			var known struct {
				knownTrial
				Plan string
			}
			w.check(json.Unmarshal([]byte(line), &known))
			total++
			agrees := func(own trial) bool { return known.matches(own) && planAfter[own.Impact] == known.Plan }
			switch {
			case slices.ContainsFunc(r.Trials, agrees):
				agreed++
			case known.Plan == "replace":
				t.Error(name, "misses a replacement:", line)
			default:
				t.Log(name, "differs:", line)
			}
		}
		t.Logf("%s: %d of %d agree", name, agreed, total)
		if agreed*100 < total*95 {
			t.Error("fewer than 95% agree")
		}
	}
}

func TestIntegrationAPanicInAPlanIsBlamedOnItsOwnResource(t *testing.T) {
	w := newWorkspace(t)
	server := plannedVault(w)
	w.drift(0, "record")
	server.on("", func(r *http.Response) {
		switch r.Request.URL.Path {
		case "/v1/pki/roles/web":
			rewriting(`"key_bits":\d+`, `"key_bits":null`)(r)
		case "/v1/ssh/roles/ops":
			time.Sleep(300 * time.Millisecond) // so that it is in flight at the panic
			rewriting(`"allow_user_certificates":true`, `"allow_user_certificates":false`)(r)
		}
	})
	equal(t, w.plans(1), []string{
		"breaking became-null $.data.key_bits [vault_pki_secret_backend_role.web] []",
		"warning plan-updates $.data.allow_user_certificates [vault_ssh_secret_backend_role.ops] [allow_user_certificates]",
	})
	w.drift(1, "check").says("vault/resource_pki_secret_backend_role.go:655").hides("error:")
}

func TestIntegrationAPlanOfAWSWithIdentities(t *testing.T) {
	e := awsEstate(serialWorkspace(t))
	e.useCLI("terraform", "")
	e.configure(`x-hosts: &hosts {"*": %q}
terraform_cli: terraform
timeout: 2m
probes:
- {name: identify, traffic: {command: [terraform, apply, -refresh-only, -auto-approve], hosts: *hosts}}
- {name: estate, plan: {hosts: *hosts}}
`, e.server)
	e.drift(0, "record", "identify")
	contains(t, e.read("terraform.tfstate"), `"identity":`)
	e.drift(0, "record", "estate")
	lacks(t, e.read("snapshots/estate.json"), "canary", "marked-secret")
	equal(t, e.plans(0, "estate"), nil)
}

func TestIntegrationAPlanOfKubernetesLosesWhatTheRealOneLoses(t *testing.T) {
	c := newCluster(serialWorkspace(t))
	c.unpack("testdata/cluster.txtar")
	c.run("1.24.3")
	c.useCLI("tofu", "")
	c.overrideProvider("kubernetes", providerBinary(c.workspace, "kubernetes-2.11.0"))
	c.runTofu("apply", "-auto-approve").exits(0)
	c.configure("probes: [{name: cluster, plan: {}}]")
	c.drift(0, "record").says("the provider loses the API of 1 kubernetes_cron_job in v1.25")
	lacks(t, c.read("snapshots/cluster.json"), "canary", "/openapi/")
	c.drift(0, "check").says("0 breaking, 3 warnings").hides("[plan-")

	c.run("1.25.3")
	var named []string
	for _, f := range c.drift(1, "check", "--format", "json").hides("canary").report().Findings {
		if f.Severity == "breaking" {
			named = append(named, f.Addresses...)
		}
	}
	equal(t, sorted(named), sorted(lostBy(c.runTofu("plan").output())))
}

// BenchmarkCheckVersusPlan runs on a real Vault on this machine, where no latency hides drift's own work.
func BenchmarkCheckVersusPlan(b *testing.B) {
	for _, more := range []int{0, 300} {
		b.Run(fmt.Sprint(14+more, " resources"), func(b *testing.B) {
			w := serialWorkspace(b)
			vaultEstate(w)
			w.write("more.tf", fmt.Sprintf(`resource "vault_approle_auth_backend_role" "more" {
  count     = %d
  backend   = vault_auth_backend.approle.path
  role_name = "role-${count.index}"
}`, more))
			w.tofu("apply", "-auto-approve")
			w.useCLI("tofu", "")
			w.configure("probes: [{name: estate, plan: {}}]")
			w.drift(0, "record")
			var checking, planning cost
			for b.Loop() {
				checking.add(func() { w.drift(0, "check", "--fail-on", "info") })
				planning.add(func() { w.tofu("plan") })
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(planning.wall.Seconds()/float64(b.N), "plan-s")
			b.ReportMetric(checking.wall.Seconds()/planning.wall.Seconds(), "check/plan")
			b.ReportMetric(checking.cpu.Seconds()/planning.cpu.Seconds(), "cpu-check/plan")
		})
	}
}

// cost is the time that some programs took, with their children.
type cost struct{ wall, cpu time.Duration }

func (c *cost) add(run func()) {
	c.cpu -= childrenCPU()
	started := time.Now()
	run()
	c.wall += time.Since(started)
	c.cpu += childrenCPU()
}

func childrenCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage) // it fails only for another constant
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
