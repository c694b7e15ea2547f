//go:build integration

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// mirror installs real providers, each given as "type-version", in a folder
// that is the only place where the workspace's CLI looks. It returns their binaries.
func (w *workspace) mirror(providers ...string) []string {
	w.Helper()
	var binaries []string
	for _, provider := range providers {
		name, version, _ := strings.Cut(provider, "-")
		pkg := tool(w, "terraform-provider-"+provider)
		binary := append(glob(pkg+"/plugins/*/*/*/*/*/terraform-provider-*"), glob(pkg+"/bin/terraform-provider-*")...)[0]
		dir := w.path(filepath.Join("mirror/registry.opentofu.org/hashicorp", name, version, runtime.GOOS+"_"+runtime.GOARCH))
		w.check(os.MkdirAll(dir, 0o755))
		if link := filepath.Join(dir, filepath.Base(binary)); os.Link(binary, link) != nil {
			w.check(os.WriteFile(link, must(os.ReadFile(binary)), 0o755))
		}
		binaries = append(binaries, binary)
	}
	w.write("tofurc", fmt.Sprintf("provider_installation {\n  filesystem_mirror { path = %q }\n}\n", w.path("mirror")))
	w.setenv("TF_CLI_CONFIG_FILE", w.path("tofurc"))
	w.setenv("PATH", tool(w, "opentofu-1.11.5", "bin")+":"+os.Getenv("PATH"))
	return binaries
}

func (w *workspace) tofu(args ...string) string {
	w.Helper()
	cmd := exec.Command(tool(w, "opentofu-1.11.5", "bin", "tofu"), args...)
	cmd.Dir = w.dir
	cmd.Env = w.environment()
	return w.execute(cmd).exits(0).stdout
}

func requiring(provider string) string {
	name, version, _ := strings.Cut(provider, "-")
	return fmt.Sprintf("terraform {\n  required_providers {\n"+
		"    %s = { source = \"hashicorp/%[1]s\", version = %q }\n  }\n}\n",
		name, version)
}

func TestIntegrationABinaryEqualsItsDump(t *testing.T) {
	for _, provider := range []string{"random-2.3.0", "random-3.9.0", "helm-3.1.2"} {
		t.Run(provider, func(t *testing.T) {
			w := newWorkspace(t)
			binary := w.mirror(provider)[0]
			w.write("main.tf", requiring(provider))
			w.tofu("init")
			w.write("dump.json", w.tofu("providers", "schema", "-json"))
			w.drift(0, "diff", "dump.json", binary, "--fail-on", "info")
			w.drift(0, "diff", binary, "dump.json", "--fail-on", "info")
		})
	}
}

func TestIntegrationUpgradeOfARealState(t *testing.T) {
	w := newWorkspace(t)
	binaries := w.mirror("random-2.3.0", "random-3.9.0")
	w.write("main.tf", requiring("random-2.3.0")+`
resource "random_id" "host" {
  count       = 2
  byte_length = 8
}
resource "random_password" "root" { length = 20 }
resource "random_string" "suffix" { length = 6 }
`)
	w.tofu("init")
	w.tofu("apply", "-auto-approve")
	w.write("shown.json", w.tofu("show", "-json"))
	for _, state := range []string{"terraform.tfstate", "shown.json"} {
		w.drift(0, "rehearse", binaries[1], state, "--repeat", "3").says("rehearsed 4 resources 3 times")
		f := w.report(1, "diff", "hashicorp/random@2.3.0", "hashicorp/random@~> 3.0", "--state", state).Findings[0]
		equal(t, fmt.Sprint(f.Path, f.Addresses, f.Upgrade), "$.b64[random_id.host[0] random_id.host[1]]2.3.0 to 3.9.0")
	}
	w.drift(0, "rehearse", "hashicorp/random@3.9.0", "terraform.tfstate")
	w.drift(0, "diff", "terraform.tfstate", "shown.json", "--fail-on", "warning")
	w.drift(2, "diff", "hashicorp/random@2.3.0", "hashicorp/random@9.9.9").says("could not install hashicorp/random 9.9.9")

	w.copyFromRepository("configs/drift.yaml")
	w.copyFromRepository("snapshots/random.json")
	w.drift(0, "check", "--fail-on", "info")
}
