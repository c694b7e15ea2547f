package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// faultyProvider is what the test binary serves when it is run under a
// provider's name. Each of its resources upgrades in its own way.
type faultyProvider struct {
	tfprotov6.ProviderServer
	name  string
	calls int
}

func serveProvider(name string) {
	pidFile := filepath.Join(filepath.Dir(os.Args[0]), "pid")
	if pids, err := os.OpenFile(pidFile, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintln(pids, os.Getpid())
	}
	if strings.HasSuffix(name, "telling") {
		told := must(os.CreateTemp(filepath.Join(filepath.Dir(os.Args[0]), "told"), ""))
		fmt.Fprintln(told, strings.Join(os.Environ(), "\n"))
	}
	if name == "mute" {
		time.Sleep(time.Hour)
	}
	_ = tf6server.Serve("example.test/acme/acme", func() tfprotov6.ProviderServer {
		if name == "cloud_old" || name == "cloud_new" {
			return &releaseProvider{cloudProvider{faultyProvider: faultyProvider{name: name}}}
		}
		if strings.HasPrefix(name, "cloud") {
			return &cloudProvider{faultyProvider: faultyProvider{name: name}}
		}
		if name == "dynamic" {
			return &dynamicProvider{}
		}
		return &faultyProvider{name: name}
	})
	os.Exit(0)
}

func (p *faultyProvider) GetProviderSchema(
	context.Context, *tfprotov6.GetProviderSchemaRequest,
) (*tfprotov6.GetProviderSchemaResponse, error) {
	switch p.name {
	case "hangs":
		time.Sleep(time.Hour)
	case "panics":
		panic("no schema today")
	}
	resources := map[string]*tfprotov6.Schema{}
	for _, name := range []string{"sound", "panics", "flaky", "refuses", "warns"} {
		resources["acme_"+name] = &tfprotov6.Schema{Version: 1, Block: &tfprotov6.SchemaBlock{
			Attributes: []*tfprotov6.SchemaAttribute{{Name: "password", Type: tftypes.String, Optional: true}},
		}}
	}
	return &tfprotov6.GetProviderSchemaResponse{ResourceSchemas: resources}, nil
}

func (*faultyProvider) GetResourceIdentitySchemas(
	context.Context, *tfprotov6.GetResourceIdentitySchemasRequest,
) (*tfprotov6.GetResourceIdentitySchemasResponse, error) {
	return &tfprotov6.GetResourceIdentitySchemasResponse{}, nil
}

func (p *faultyProvider) UpgradeResourceState(
	_ context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	var stored struct{ Password string }
	_ = json.Unmarshal(req.RawState.JSON, &stored)
	response := &tfprotov6.UpgradeResourceStateResponse{}
	switch req.TypeName {
	case "acme_panics":
		panic("cannot upgrade " + stored.Password) // the line that a rehearsal must name
	case "acme_flaky":
		p.calls++
		if p.calls%10 == 0 {
			os.Exit(0)
		}
	case "acme_refuses":
		response.Diagnostics = []*tfprotov6.Diagnostic{
			{Severity: tfprotov6.DiagnosticSeverityError, Summary: "Bad value", Detail: strconv.Quote(stored.Password)},
		}
	case "acme_warns":
		response.Diagnostics = []*tfprotov6.Diagnostic{{Severity: tfprotov6.DiagnosticSeverityWarning, Summary: "Old format"}}
	}
	return response, nil
}

func (w *workspace) provider(name string) string {
	w.Helper()
	w.check(os.Symlink(must(os.Executable()), w.path("terraform-provider-"+name)))
	return "./terraform-provider-" + name
}

func (w *workspace) providerIsGone() {
	w.Helper()
	if w.providerRuns() {
		w.Error("the provider is still running")
	}
}

// providerRuns does not count an orphan that has ended, and that nobody has waited for.
func (w *workspace) providerRuns() bool {
	return slices.ContainsFunc(strings.Fields(w.read("pid")), func(pid string) bool {
		status, _ := os.ReadFile("/proc/" + pid + "/status")
		return must(os.FindProcess(must(strconv.Atoi(pid)))).Signal(syscall.Signal(0)) == nil &&
			!strings.Contains(string(status), "(zombie)")
	})
}

// rawState has one instance of each "type.name", with the given attributes.
func rawState(resources ...[2]string) string {
	var parts []string
	for _, resource := range resources {
		kind, name, _ := strings.Cut(resource[0], ".")
		provider, _, _ := strings.Cut(kind, "_")
		parts = append(parts, fmt.Sprintf(`{"mode":"managed","type":%q,"name":%q,"provider":"provider[\"example.test/acme/%s\"]","instances":[{"attributes":%s}]}`, kind, name, provider, resource[1]))
	}
	return `{"version":4,"terraform_version":"1.11.4","serial":1,"resources":[` + strings.Join(parts, ",\n") + "]}"
}

// lineWith returns the number of the first line of text that holds marker.
func lineWith(text, marker string) int {
	before, _, _ := strings.Cut(text, marker)
	return strings.Count(before, "\n") + 1
}

func TestRehearsal(t *testing.T) {
	w := newWorkspace(t)
	var resources [][2]string
	for _, kind := range []string{
		"acme_flaky", "acme_sound", "acme_panics", "acme_refuses", "acme_warns", "acme_gone", "other_thing",
	} {
		resources = append(resources, [2]string{kind + ".a", `{"password":"say \"canary\"\nline two"}`})
	}
	w.write("state.json", rawState(resources...))
	before := w.files(".")
	r := w.drift(1, "rehearse", w.provider("acme"), "state.json", "--repeat", "20", "--format", "json").
		hides("canary", "line two").report()
	got := map[string]string{}
	for _, f := range r.Findings {
		got[f.Addresses[0]] = fmt.Sprint(f.Rule, " ", f.Rate.Count, "/", f.Rate.Total)
		if f.Rule == "upgrade-panicked" {
			contains(t, f.Message, "panic: cannot upgrade [redacted]")
			equal(t, filepath.Base(f.Sites[0].File), "provider_test.go")
			equal(t, f.Sites[0].Line, lineWith(string(must(os.ReadFile("provider_test.go"))), "the line that a rehearsal"))
		}
	}
	equal(t, got, map[string]string{
		"acme_flaky.a": "upgrade-disconnected 2/20", "acme_panics.a": "upgrade-panicked 20/20",
		"acme_refuses.a": "upgrade-failed 20/20",
		"acme_warns.a":   "upgrade-warned 20/20", "acme_gone.a": "resource-removed 20/20",
	})
	w.providerIsGone()
	before["pid"] = w.read("pid")
	equal(t, w.files("."), before)

	w.write("state.json", rawState(resources[6]))
	w.drift(2, "rehearse", "./terraform-provider-acme", "state.json").says("no resource of this provider")
}

func TestAProviderThatHangsOrCrashesIsAnError(t *testing.T) {
	for name, message := range map[string]string{
		"mute": "timed out after 3s", "hangs": "timed out after 3s", "panics": "panic: no schema today",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.configure("probes: [{name: p, terraform: {binary: %s}, timeout: %s}]", w.provider(name),
				map[bool]string{true: "1m", false: "3s"}[name == "panics"])
			w.drift(2, "record").says(message)
			w.providerIsGone()
		})
	}
}

func TestAProviderProbeNamesBothReleases(t *testing.T) {
	w := newWorkspace(t)
	slack := w.serveSlack()
	w.configure("probes: [{name: p, terraform: {binary: %s}}]"+webhookSettings, w.provider("acme_v1.1.0"))
	w.drift(0, "record")
	w.drift(0, "check", "--fail-on", "info")
	older := strings.NewReplacer("1.1.0", "1.0.0", "$.password", "$.secret").Replace(w.read("snapshots/p.json"))
	w.write("snapshots/p.json", older)
	w.drift(1, "check", "--notify").says("1.0.0 to 1.1.0", "$.secret was removed")
	slack.got(w, "resource acme_flaky and 4 more contracts, from 1.0.0 to 1.1.0")
}
