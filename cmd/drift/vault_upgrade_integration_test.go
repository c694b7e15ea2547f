//go:build integration

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// storedVault is a server whose data lasts from one release to the next.
type storedVault struct {
	*workspace
	url, unsealKey string
	server         *exec.Cmd
}

func newStoredVault(w *workspace) *storedVault {
	address := freeAddress()
	w.write("vault.hcl", fmt.Sprintf(`disable_mlock = true
storage "file" { path = %q }
listener "tcp" {
  address     = %q
  tls_disable = true
}
`, w.path("storage"), address))
	w.setenv("VAULT_ADDR", "http://"+address)
	return &storedVault{workspace: w, url: "http://" + address}
}

// run starts a release in the place of the one that is running, and unseals it.
func (v *storedVault) run(release string) {
	v.Helper()
	if v.server != nil {
		v.check(v.server.Process.Kill())
		_ = v.server.Wait() // it says that it was killed
	}
	v.server = exec.Command(tool(v, "vault-"+release, "bin", "vault"), "server", "-config="+v.path("vault.hcl"))
	v.start(v.server, v.url+"/v1/sys/health", `"sealed":true`)
	if v.unsealKey == "" {
		var made struct {
			Keys  []string
			Token string `json:"root_token"`
		}
		v.put("init", `{"secret_shares": 1, "secret_threshold": 1}`, &made)
		v.unsealKey = made.Keys[0]
		v.setenv("VAULT_TOKEN", made.Token)
	}
	var status struct{ Sealed bool }
	v.put("unseal", fmt.Sprintf(`{"key": %q}`, v.unsealKey), &status)
	equal(v, status.Sealed, false)
}

func (v *storedVault) put(path, body string, answer any) {
	v.Helper()
	request := must(http.NewRequest(http.MethodPut, v.url+"/v1/sys/"+path, strings.NewReader(body)))
	response, err := http.DefaultClient.Do(request)
	v.check(err)
	defer response.Body.Close()
	equal(v, response.StatusCode, http.StatusOK)
	v.check(json.NewDecoder(response.Body).Decode(answer))
}

func TestIntegrationAVaultUpgradeLeadsWithWhatItsPlanChanges(t *testing.T) {
	i := newInfra(newWorkspace(t), "vault")
	slack := i.serveSlack()
	vault := newStoredVault(i.workspace)
	vault.run("v1.1.3")
	i.mirror("vault-3.0.1")
	i.use("vault-3.0.1")
	i.cli("apply", "-auto-approve").exits(0)
	i.configure("probes: [{name: vault, plan: {dir: infra}}]" + webhookSettings)
	i.drift(0, "record")
	// The old server drops some arguments, so this plan is not empty either.
	equal(t, changesIn(i.report(0, "check").withSeverity("warning")), i.realChanges())

	vault.run("1.19.0")
	r := i.drift(0, "check", "--notify", "--format", "json", "-o", "report.txt").hides("canary").report()
	changes := i.realChanges()
	if len(changes) == 0 {
		t.Fatal("the upgrade should change the plan")
	}
	harmful := r.withSeverity("breaking", "warning")
	equal(t, changesIn(harmful), changes)
	equal(t, changesIn(r.Findings[:len(harmful)]), changes)
	const lead = "the next plan updates 4 vault_approle_auth_backend_role"
	first, _, _ := strings.Cut(i.read("report.txt"), "\n")
	contains(t, first, lead)
	lacks(t, slack.got(i.workspace, "drift: "+lead), "canary")
}

func (r jsonReport) withSeverity(severities ...string) []finding {
	isOther := func(f finding) bool { return !slices.Contains(severities, f.Severity) }
	return slices.DeleteFunc(slices.Clone(r.Findings), isOther)
}
