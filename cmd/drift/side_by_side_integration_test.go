//go:build integration

package main

import (
	"encoding/pem"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var proveRuns = flag.Int("prove-runs", 10, "how many times prove is run against a server of HTTP/2")

func TestIntegrationProveGivesOneResultOverHTTP2(t *testing.T) {
	c := newCloud(t)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.answer(w, r)
		// The end of the stream comes in a frame of its own.
		w.(http.Flusher).Flush()
		time.Sleep(5 * time.Millisecond)
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	c.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	c.setenv("CLOUD_URL", server.URL)
	c.refresh("state: state.json, endpoints: [CLOUD_URL], tls: {ca: ca.pem}", "")
	first := c.drift(0, "prove", "--all").says(cloudLine("crashes on a null image")).output()
	for range *proveRuns - 1 {
		equal(t, c.drift(0, "prove", "--all").output(), first)
	}
}

// BenchmarkCheckVersusRefreshOfManyResources reads 500 policies of Vault, each answer to which takes 100 ms.
func BenchmarkCheckVersusRefreshOfManyResources(b *testing.B) {
	const count = 500
	w := serialWorkspace(b)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(100 * time.Millisecond)
		fmt.Fprint(w, `{"data": {"id": "token", "policy": "# none"}}`)
	}))
	defer api.Close()
	binary := providerBinary(w, "vault-5.9.0")
	var instances []string
	for i := range count {
		instances = append(instances,
			fmt.Sprintf(`{"index_key": %d, "attributes": {"id": "p-%[1]d", "name": "p-%[1]d", "policy": "# none"}}`, i))
	}
	w.write("terraform.tfstate", `{"version": 4, "serial": 1, "lineage": "l", "resources": [{"mode": "managed",
		"type": "vault_policy", "name": "p", "provider": "provider[\"registry.opentofu.org/hashicorp/vault\"]",
		"instances": [`+strings.Join(instances, ",")+`]}]}`)
	const settings = `{"skip_child_token": true, "vault_version_override": "1.19.0"}`
	w.write("main.tf.json", fmt.Sprintf(`{"provider": {"vault": %s}, "resource": {"vault_policy":
		{"p": {"count": %d, "name": "p-${count.index}", "policy": "# none"}}}}`, settings, count))
	w.overrideProvider("vault", binary)
	w.setenv("VAULT_ADDR", api.URL)
	w.setenv("VAULT_TOKEN", "benchmark-token")
	w.configure(`probes: [{name: policies, refresh:
  {provider: {binary: %s}, config: %s, state: terraform.tfstate, endpoints: [VAULT_ADDR]}}]`, binary, settings)
	w.drift(0, "record")

	var checking, refreshing time.Duration
	for b.Loop() {
		started := time.Now()
		w.drift(0, "check")
		checked := time.Now()
		w.runTofu("plan", "-refresh-only").exits(0)
		checking += checked.Sub(started)
		refreshing += time.Since(checked)
	}
	b.ReportMetric(checking.Seconds()/refreshing.Seconds(), "check/refresh")
}

// overrideProvider has OpenTofu take a provider from its binary, with no init.
func (w *workspace) overrideProvider(name, binary string) {
	w.write("cli.rc", fmt.Sprintf("provider_installation {\n dev_overrides { \"hashicorp/%s\" = %q }\n}\n",
		name, filepath.Dir(binary)))
}

func (w *workspace) runTofu(args ...string) outcome {
	cmd := exec.Command(tool(w, "opentofu-1.11.5", "bin", "tofu"), append(args, "-no-color")...)
	cmd.Dir = w.dir
	cmd.Env = append(w.environment(), "TF_CLI_CONFIG_FILE=cli.rc", "CHECKPOINT_DISABLE=1")
	return w.execute(cmd)
}
