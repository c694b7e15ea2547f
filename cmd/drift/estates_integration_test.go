//go:build integration

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const vaultToken = "root-token-canary"

// estateWorkspace holds resources that OpenTofu has made on a local server.
type estateWorkspace struct {
	*workspace
	server, binary string
}

func (w *workspace) startVault() (url string) {
	w.Helper()
	address := freeAddress()
	server := exec.Command(tool(w, "vault-2.0.1", "bin", "vault"), "server", "-dev",
		"-dev-no-store-token", "-dev-root-token-id="+vaultToken, "-dev-listen-address="+address)
	server.Env = append(os.Environ(), "HOME="+w.TempDir())
	w.start(server, "http://"+address+"/v1/sys/health", `"sealed":false`)
	w.setenv("VAULT_ADDR", "http://"+address)
	w.setenv("VAULT_TOKEN", vaultToken)
	return "http://" + address
}

// initEstate prepares a configuration for a provider that is given as "type-version".
func (w *workspace) initEstate(provider, configuration string) (binary string) {
	w.Helper()
	plugins := tool(w, "terraform-provider-"+provider, "plugins")
	w.write("main.tf", configuration)
	w.write("tofurc", "")
	w.setenv("TF_CLI_CONFIG_FILE", w.path("tofurc"))
	w.setenv("CHECKPOINT_DISABLE", "1")
	w.tofu("init", "-plugin-dir="+plugins)
	return glob(plugins + "/*/*/*/*/*/terraform-provider-*")[0]
}

// estateFile is in the folder of estates that lies beside the corpus.
func estateFile(tb testing.TB, estate, name string) string {
	tb.Helper()
	return string(must(os.ReadFile(corpus(tb, "..", "estates", estate, name))))
}

func vaultEstate(w *workspace) estateWorkspace {
	w.Helper()
	e := estateWorkspace{w, w.startVault(), w.initEstate("vault-5.9.0", estateFile(w, "vault", "main.tf"))}
	w.tofu("apply", "-auto-approve")
	w.configure("probes: [{name: estate, refresh: {provider: {binary: %s}, config: {skip_child_token: true}, "+
		"state: terraform.tfstate, endpoints: [VAULT_ADDR]}}]", e.binary)
	return e
}

// awsEstate is made by a traffic probe, since the provider reaches the emulator only through drift's proxy.
func awsEstate(w *workspace) estateWorkspace {
	w.Helper()
	host, port, _ := net.SplitHostPort(freeAddress())
	e := estateWorkspace{w, "http://" + host + ":" + port, w.initEstate("aws-6.46.0", estateFile(w, "aws", "main.tf"))}
	w.start(exec.Command(tool(w, "moto-5.1.21", "bin", "moto_server"), "-H", host, "-p", port),
		e.server+"/moto-api/", "oto")
	w.env = append(w.env, "AWS_ACCESS_KEY_ID=key-id-canary", "AWS_SECRET_ACCESS_KEY=access-key-canary",
		"AWS_EC2_METADATA_DISABLED=true")
	w.configure(`x-hosts: &hosts {"*": %[1]q}
timeout: 2m
probes:
- {name: apply, traffic: {command: [%[2]s, apply, -auto-approve], hosts: *hosts}}
- {name: plan, traffic: {command: [%[2]s, plan, -refresh-only], hosts: *hosts}}
- name: estate
  refresh:
    provider: {binary: %[3]s}
    config: {region: us-east-1, s3_use_path_style: true, skip_metadata_api_check: true, max_retries: 1}
    state: terraform.tfstate
    hosts: *hosts
`, e.server, tool(w, "opentofu-1.11.5", "bin", "tofu"), e.binary)
	w.drift(0, "record", "apply")
	return e
}

var estates = map[string]func(*workspace) estateWorkspace{"vault": vaultEstate, "aws": awsEstate}

// knownTrial is an outcome that another program got from the same provider.
type knownTrial struct {
	Resource, Call, Path, Change, Result, File string
	Line                                       int
}

var knownResults = map[string]string{
	"panic": "panic", "decode-error": "error", "read-error": "error", "vanishes": "gone",
	"hang": "hang", "replace": "state", "diff": "state", "zero-value": "state", "unread": "same", "unknown": "diverged",
}

var (
	parameter = regexp.MustCompile(`\\\{\w+\\\}`)
	pathNoise = strings.NewReplacer("[*]", "", "['", ".", "']", "")
)

// matches allows for drift's templates, in the route and in a map's keys.
func (k knownTrial) matches(t trial) bool {
	if k.Resource != t.Resource || k.Change != t.Change {
		return false
	}
	path := strings.ReplaceAll(regexp.QuoteMeta(pathNoise.Replace(t.Path)), `\*`, `.+`)
	contract := strings.Fields(t.Contract)
	call := strings.Fields(k.Call)
	route := parameter.ReplaceAllString(regexp.QuoteMeta(contract[1]), `[^/]+`)
	operation := strings.TrimPrefix(call[len(call)-1], "Action=")
	return regexp.MustCompile("^"+path+"$").MatchString(pathNoise.Replace(k.Path)) &&
		regexp.MustCompile("^"+route+"/?$").MatchString(call[1]) &&
		(len(call) == 2 || strings.HasPrefix(operation, "?") || strings.Contains(t.Contract, operation))
}

func linesNamed(findings []finding) (lines []string) {
	for _, f := range findings {
		for _, site := range f.Sites {
			lines = append(lines, fmt.Sprint(site.File, ":", site.Line))
		}
	}
	return lines
}

func TestIntegrationProveAgreesWithKnownTrials(t *testing.T) {
	for name, create := range estates {
		t.Run(name, func(t *testing.T) {
			e := create(serialWorkspace(t))
			state := e.read("terraform.tfstate")
			r := e.drift(0, "prove", "--format", "json", "--fail-on", "never", "--save", "out", "-o", "out/map.html").
				hides("canary", "marked-secret").report()
			lacks(t, fmt.Sprint(e.files("out")), "canary", "marked-secret")
			equal(t, e.read("terraform.tfstate"), state)
			lines := linesNamed(r.Findings)
			agreed, total := 0, 0
			for line := range strings.Lines(estateFile(t, name, "trials.jsonl")) {
				var known knownTrial
				e.check(json.Unmarshal([]byte(line), &known))
				file := strings.TrimPrefix(known.File, "github.com/hashicorp/terraform-provider-"+name+"/")
				place := fmt.Sprint(file, ":", known.Line)
				if known.Result == "panic" && !slices.Contains(lines, place) {
					t.Errorf("%s is not named", place)
				}
				total++
				agrees := func(own trial) bool { return known.matches(own) && knownResults[own.Impact] == known.Result }
				if slices.ContainsFunc(r.Trials, agrees) {
					agreed++
				} else {
					t.Log("differs: ", line)
				}
			}
			t.Logf("%d of %d agree", agreed, total)
			if agreed*100 < total*98 {
				t.Error("fewer than 98% agree")
			}
		})
	}
}

// driftingVault stands before a server.
// Once told to, it nulls a field that the provider trusts, and one that it does not read.
func (w *workspace) driftingVault(server string) (address string, drifted *atomic.Bool) {
	drifted = &atomic.Bool{}
	between := httputil.NewSingleHostReverseProxy(must(url.Parse(server)))
	between.ModifyResponse = func(r *http.Response) error {
		if drifted.Load() && r.Request.URL.Path == "/v1/pki/roles/web" {
			body := regexp.MustCompile(`"(key_bits|request_id)":[^,]+`).ReplaceAll(must(io.ReadAll(r.Body)), []byte(`"$1":null`))
			r.Body = io.NopCloser(bytes.NewReader(body))
			r.Header.Del("Content-Length")
		}
		return nil
	}
	address = w.serve(between.ServeHTTP)
	w.setenv("VAULT_ADDR", address)
	return address, drifted
}

func TestIntegrationCheckProvesAChangeInVault(t *testing.T) {
	e := vaultEstate(newWorkspace(t))
	_, drifted := e.driftingVault(e.server)
	e.drift(0, "record")
	snapshot := e.read("snapshots/estate.json")
	for range 20 {
		e.drift(0, "check", "--fail-on", "info")
		e.drift(0, "record", "--reset")
		equal(t, e.read("snapshots/estate.json"), snapshot)
	}
	drifted.Store(true)
	r := e.report(1, "check")
	equal(t, r.verdicts(), []string{
		"breaking became-null $.data.key_bits panic", "warning became-null $.request_id unread",
	})
	equal(t, r.Findings[0].site(), "vault/resource_pki_secret_backend_role.go:655")
}

func TestIntegrationTheCommittedRefreshProbe(t *testing.T) {
	w := newWorkspace(t)
	w.startVault()
	binaries := glob(tool(w, "terraform-provider-vault-5.9.0") + "/plugins/*/*/*/*/*/terraform-provider-*")
	w.setenv("VAULT_PROVIDER", binaries[0])
	w.copyFromRepository("configs/vault.yaml")
	w.copyFromRepository("snapshots/vault.json")
	w.drift(0, "check", "--config", "configs/vault.yaml", "--fail-on", "info")
}

// BenchmarkTrialVersusRefresh divides the whole of drift prove, restarts included, by its trials.
func BenchmarkTrialVersusRefresh(b *testing.B) {
	for name, create := range estates {
		b.Run(name, func(b *testing.B) {
			e := create(serialWorkspace(b))
			refresh := func() { e.tofu("plan", "-refresh-only") }
			if name == "aws" {
				refresh = func() { e.drift(0, "record", "plan") }
			}
			var trials int
			var proving, refreshing time.Duration
			for b.Loop() {
				started := time.Now()
				trials += e.report(0, "prove", "--fail-on", "never").Probes[0].Trials
				proved := time.Now()
				refresh()
				proving += proved.Sub(started)
				refreshing += time.Since(proved)
			}
			trial := proving.Seconds() / float64(trials)
			plan := refreshing.Seconds() / float64(b.N)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(trials/b.N), "trials")
			b.ReportMetric(trial*1000, "trial-ms")
			b.ReportMetric(plan, "refresh-s")
			b.ReportMetric(plan/trial, "trials/refresh")
		})
	}
}
