//go:build integration

package main

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const farmToken = "farm-token-canary-51c7"

// farm is the provider of testdata/providers/farm.txtar, with its API.
type farm struct {
	*workspace
	url      string
	requests atomic.Int64
	// lacksImage has every answer give a null for it.
	lacksImage atomic.Bool

	mutex   sync.Mutex
	made    int
	servers map[string]map[string]any
	polls   map[string]int
}

func newFarm(w *workspace, cli string) *farm {
	f := &farm{workspace: w, servers: map[string]map[string]any{}, polls: map[string]int{}}
	w.unpack("testdata/providers/farm.txtar")
	w.inModule("go", "mod", "tidy").exits(0)
	w.useCLI(cli, "")
	f.url = w.serve(f.answer)
	w.env = append(w.env, "FARM_URL="+f.url, "FARM_TOKEN="+farmToken, "TF_ACC=1")
	return f
}

func (w *workspace) inModule(program string, args ...string) outcome {
	w.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = w.dir
	cmd.Env = w.environment()
	return w.execute(cmd)
}

func (f *farm) answer(rw http.ResponseWriter, r *http.Request) {
	f.requests.Add(1)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	var sent struct{ Name, Zone string }
	_ = json.NewDecoder(r.Body).Decode(&sent) // a read has no body
	id := strings.TrimPrefix(r.URL.Path, "/v1/servers/")
	switch {
	case r.Header.Get("Authorization") != "Bearer "+farmToken:
		rw.WriteHeader(http.StatusUnauthorized)
		return
	case strings.HasPrefix(sent.Name, "refused"):
		rw.WriteHeader(http.StatusBadRequest)
		return
	case r.Method == http.MethodPost:
		f.made++
		id = fmt.Sprint(4700 + f.made)
		f.servers[id] = map[string]any{"id": id, "name": sent.Name, "zone": sent.Zone, "size": 8}
	case f.servers[id] == nil:
		rw.WriteHeader(http.StatusNotFound)
		return
	case r.Method == http.MethodDelete:
		delete(f.servers, id)
		rw.WriteHeader(http.StatusNoContent)
		return
	case r.Method == http.MethodPatch:
		f.servers[id]["name"] = sent.Name
	}
	server := f.servers[id]
	f.polls[id]++
	server["status"] = map[bool]string{true: "starting", false: "running"}[f.polls[id] < 4]
	server["image"] = map[string]any{"name": "debian"}
	if f.lacksImage.Load() {
		server["image"] = nil
	}
	rw.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(rw).Encode(map[string]any{"server": server}) // the provider would fail
}

const farmProbe = "{name: tests, traffic: {command: [go, test, -count=1, .], provider: {build: .}%s}}"

func (f *farm) line(marker string) string {
	return fmt.Sprint("main.go:", lineWith(f.read("main.go"), marker))
}

// impactOf returns that of the first trial that is so.
func (r jsonReport) impactOf(operation, method, path, change string) string {
	for _, t := range r.Trials {
		if t.Operation == operation && strings.HasPrefix(t.Contract, method) && t.Path == path && t.Change == change {
			return t.Impact + map[bool]string{true: ", orphaned"}[t.Orphaned]
		}
	}
	return "not tried"
}

func (f *farm) hasKnownVerdicts(r jsonReport) {
	f.Helper()
	equal(f, []string{
		r.impactOf("create", "POST", "$.server.image", "null"),
		r.impactOf("create", "POST", "$.server.name", "type"),
		r.impactOf("create", "GET", "$.server.zone", "null"),
		r.impactOf("update", "resource", "$", "no-config"),
		r.impactOf("read", "GET", "$", "not-found"),
		r.impactOf("delete", "DELETE", "$", "not-found"),
	}, []string{"panic, orphaned", "orphan, orphaned", "replace", "panic", "vanishes", "read-error"})
	for _, marker := range []string{"// trusts the image", "// trusts the raw"} {
		if !slices.Contains(linesNamed(r.Findings), f.line(marker)) {
			f.Errorf("the line that %s is not named", marker)
		}
	}
}

// The provider ignores the proxy, and has a token that the API takes.
func TestIntegrationTrialsOfWritesSendNothingToTheAPI(t *testing.T) {
	f := newFarm(newWorkspace(t), "terraform")
	f.inModule("go", "test", "-count=1", ".").exits(0)
	ofTests := f.requests.Swap(0)

	f.configure("probes: ["+farmProbe+"]", "")
	r := f.drift(0, "prove", "--format", "json", "--save", "out").hides(farmToken, "cedar").report()
	f.hasKnownVerdicts(r)
	equal(t, f.requests.Swap(0), ofTests)
	contains(t, fmt.Sprint(r.Notices), "in 3 tests gave a sound baseline")
	lacks(t, fmt.Sprint(r.Notices), "no baseline")
	f.hasKnownVerdicts(f.report(0, "prove", "--from", "out"))
	equal(t, f.requests.Load(), 0)

	// Without a URL there is no stand-in, so drift sees nothing, and replays nothing.
	f.env = append(f.env, "FARM_URL=", "FARM_HOST="+strings.TrimPrefix(f.url, "http://"))
	f.drift(2, "prove").says("only 0 of", "none of its requests reached drift")
	equal(t, f.requests.Load(), ofTests)
}

func TestIntegrationALiveCreateThatPanicsIsBlamedOnItsChange(t *testing.T) {
	f := newFarm(newWorkspace(t), "tofu")
	f.write("infra/main.tf", fmt.Sprintf(`provider "farm" { url = %q }
resource "farm_server" "a" {
  name = "cedar"
  zone = "north"
}`, f.url))
	f.write("main.go", strings.Replace(f.read("main.go"), "time.Minute", "time.Millisecond", 1))
	f.write("run.sh", "set -e; cd infra; tofu init; tofu apply -auto-approve; tofu destroy -auto-approve")
	f.configure("probes: [{name: script, traffic: {command: [sh, run.sh], provider: {build: .}}}]")
	f.drift(0, "record")
	f.drift(0, "check", "--fail-on", "warning")
	f.lacksImage.Store(true)
	found := f.report(1, "check").Findings[0]
	equal(t, fmt.Sprint(found.Rule, " ", found.Impact, found.Operations, found.Orphaned), "became-null panic[create] true")
	equal(t, found.site(), f.line("// trusts the image"))
}

func TestIntegrationTestsOnCassettesReachNoAPI(t *testing.T) {
	f := newFarm(newWorkspace(t), "tofu")
	f.env = append(f.env, "FARM_TAPES=1", "TF_ACC_PROVIDER_HOST=registry.opentofu.org",
		"TF_ACC_TERRAFORM_PATH="+tool(t, "opentofu-1.11.5", "bin", "tofu"))
	f.inModule("go", "test", "-count=1", ".").exits(0)
	f.requests.Store(0)
	probe := fmt.Sprintf(farmProbe, `, cassettes: ["testdata/*.yaml"]`)
	f.configure("probes: [%s]", probe)
	r := f.report(0, "prove")
	f.hasKnownVerdicts(r)
	paired := map[string]string{}
	for _, test := range r.Probes[0].Tests {
		paired[test.Name] = test.Cassette
	}
	equal(t, paired["TestAccRename"]+" "+paired["TestAccOther"], "testdata/1.yaml testdata/3.yaml")

	// A list that only another probe reads shows a null, and the recorded create gets the same object.
	list := f.serveBody(`{"servers": [{"id": "1", "name": "a", "zone": "b", "status": "c", "image": {"name": "d"}}]}`)
	f.configure("probes: [%s, {name: live, http: {url: %s/v1/servers}}]", probe, list.url)
	f.drift(0, "record")
	list.set(`{"servers": [{"id": "1", "name": "a", "zone": "b", "status": "c", "image": null}]}`)
	found := f.report(1, "check", "live").Findings[0]
	equal(t, fmt.Sprint(found.Impact, found.Operations, found.Orphaned, found.Proven), "panic[create] true true")
	equal(t, found.site(), f.line("// trusts the image"))

	// A test that has lost its cassette would record it again.
	f.check(os.Remove(f.path("testdata/3.yaml")))
	if exec.Command("unshare", "--user", "--net", "true").Run() != nil {
		t.Skip("this machine allows no network namespace")
	}
	run := f.drift(2, "prove", "tests", "--format", "json").says("TestAccOther failed")
	f.hasKnownVerdicts(run.report())
	equal(t, f.requests.Load(), 0)
}

func vaultWrites(w *workspace) (stopServer func()) {
	address := freeAddress()
	server := exec.Command(tool(w, "vault-2.0.1", "bin", "vault"), "server", "-dev",
		"-dev-no-store-token", "-dev-root-token-id="+vaultToken, "-dev-listen-address="+address)
	server.Env = append(os.Environ(), "HOME="+w.TempDir())
	w.start(server, "http://"+address+"/v1/sys/health", `"sealed":false`)
	w.env = append(w.env, "VAULT_ADDR=http://"+address, "VAULT_TOKEN="+vaultToken)
	w.useCLI("tofu", "")
	w.write("main.tf", estateFile(w, "vault-writes", "main.tf"))
	w.write("run.sh", "set -e; tofu init; tofu apply -auto-approve; tofu apply -auto-approve -var step=2; "+
		"tofu destroy -auto-approve -var step=2")
	w.configure("probes: [{name: writes, traffic: {command: [sh, run.sh], provider: {binary: %s}}}]",
		providerBinary(w, "vault-5.9.0"))
	return func() { _ = server.Process.Kill() } // it may have ended already
}

func TestIntegrationProveAgreesWithKnownTrialsOfWrites(t *testing.T) {
	w := newWorkspace(t)
	stopServer := vaultWrites(w)
	live := w.drift(0, "prove", "--format", "json", "--save", "out").hides("canary", "marked-secret").report()
	lacks(t, fmt.Sprint(w.files("out")), "canary", "marked-secret")
	stopServer()
	replayed := w.drift(0, "prove", "--format", "json", "--from", "out").hides("canary", "marked-secret").report()
	for line := range strings.Lines(estateFile(t, "vault-writes", "trials.jsonl")) {
		var known struct {
			knownTrial
			Operation string
		}
		w.check(json.Unmarshal([]byte(line), &known))
		agrees := func(own trial) bool {
			result := map[string]string{"orphan": "orphan"}[own.Impact] + knownResults[own.Impact]
			return known.matches(own) && own.Operation == known.Operation && result == known.Result
		}
		for _, r := range []jsonReport{live, replayed} {
			isNamed := known.File == "" || slices.Contains(linesNamed(r.Findings), fmt.Sprint(known.File, ":", known.Line))
			if !isNamed || !slices.ContainsFunc(r.Trials, agrees) {
				t.Error("no trial agrees with", line)
			}
		}
	}
}

func TestIntegrationAnUpdateWithoutItsRawConfiguration(t *testing.T) {
	w := newWorkspace(t)
	host, port, _ := net.SplitHostPort(freeAddress())
	server := "http://" + host + ":" + port
	w.start(exec.Command(tool(w, "moto-5.1.21", "bin", "moto_server"), "-H", host, "-p", port), server+"/moto-api/", "oto")
	w.useCLI("tofu", "")
	w.env = append(w.env, "AWS_ACCESS_KEY_ID=key-id-canary", "AWS_SECRET_ACCESS_KEY=access-key-canary",
		"AWS_EC2_METADATA_DISABLED=true")
	w.write("main.tf", `provider "aws" {
  region                  = "us-east-1"
  skip_metadata_api_check = true
  skip_get_ec2_platforms  = true
}
variable "value" {}
resource "aws_ssm_parameter" "a" {
  name  = "colour"
  type  = "String"
  value = var.value
}`)
	w.write("run.sh", "set -e; tofu init; tofu apply -auto-approve -var value=a; tofu apply -auto-approve -var value=b")
	w.configure(`probes:
- {name: ssm, traffic: {command: [sh, run.sh], provider: {binary: %s}, hosts: {"*": %q}, trial_timeout: 3s}}`,
		providerBinary(w, "aws-4.23.0"), server)
	r := w.report(0, "prove", "--fail-on", "never", "--provider", providerBinary(w, "aws-4.14.0"))
	isIt := func(f finding) bool { return f.Change == "no-config" && slices.Contains(f.Operations, "update") }
	found := r.Findings[slices.IndexFunc(r.Findings, isIt)]
	equal(t, fmt.Sprint(found.Releases), "[{4.23.0 panic} {4.14.0 unread}]")
	equal(t, found.site(), "internal/service/ssm/parameter.go:317")
}

// BenchmarkTrialVersusTest divides a replay of the saved recording, restarts included, by its trials.
func BenchmarkTrialVersusTest(b *testing.B) {
	f := newFarm(serialWorkspace(b), "terraform")
	f.inModule("go", "test", "-c", "-o", "tests").exits(0)
	f.inModule("go", "build", "-o", "terraform-provider-farm").exits(0)
	f.configure("probes: [{name: tests, traffic: {command: [./tests], provider: {binary: terraform-provider-farm}}}]")
	f.drift(0, "prove", "--save", "out")
	var trials int
	var proving, testing time.Duration
	for b.Loop() {
		started := time.Now()
		trials += f.report(0, "prove", "--from", "out").Probes[0].Trials
		proved := time.Now()
		f.inModule("./tests", "-test.run", "TestAccRename").exits(0)
		proving += proved.Sub(started)
		testing += time.Since(proved)
	}
	trial := proving.Seconds() / float64(trials)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(trial*1000, "trial-ms")
	b.ReportMetric(testing.Seconds()/float64(b.N)/trial, "trials/test")
}
