//go:build integration

package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// inRepository is the workspace as a user who works in its folder "repo" has it.
func (w *workspace) inRepository() *workspace {
	return &workspace{TB: w.TB, dir: w.path("repo"), env: slices.Clone(w.env)}
}

// runJob runs the one job of a workflow that init wrote, and returns its log. context has the
// repository's secrets and variables. The steps that check out and install are the test's to do.
func (w *workspace) runJob(status int, file string, context map[string]string) string {
	w.Helper()
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct {
				Uses, Run string
				With, Env map[string]string
			}
		}
	}
	w.check(yaml.Unmarshal([]byte(w.read("repo/.github/workflows/"+file)), &workflow))
	fill := func(text string) string {
		return expression.ReplaceAllStringFunc(text, func(e string) string {
			if name := expression.FindStringSubmatch(e)[1]; !strings.HasPrefix(name, "github.event_name") {
				return context[name]
			}
			return "auto" // what the choice of `notify` comes to on a schedule
		})
	}
	runner := &workspace{TB: w.TB, dir: w.dir, env: slices.Clone(w.env)}
	log := ""
	for _, job := range workflow.Jobs {
		for _, step := range job.Steps {
			if step.Run != "" {
				script := exec.Command("bash", "-ec", step.Run)
				script.Dir = w.path("repo")
				script.Env = runner.env
				w.execute(script).exits(0)
			}
			if !strings.HasSuffix(step.Uses, "/drift@main") {
				continue
			}
			for name, value := range step.Env {
				runner.setenv(name, fill(value))
			}
			for name, value := range step.With {
				step.With[name] = fill(value)
			}
			_, log = runner.runAction(status, step.With)
		}
	}
	return log
}

func (w *workspace) lintWorkflows() {
	w.Helper()
	shellcheck := tool(w, "shellcheck-0.11.0", "bin", "shellcheck")
	arguments := append([]string{"-shellcheck", shellcheck}, glob(w.path(".github/workflows/drift*.yml"))...)
	w.execute(exec.Command(tool(w, "actionlint-1.7.12", "bin", "actionlint"), arguments...)).exits(0)
}

const vaultRole = `
provider "vault" { skip_child_token = true }
resource "vault_mount" "pki" {
  path = "pki"
  type = "pki"
}
resource "vault_pki_secret_backend_role" "web" {
  backend = vault_mount.pki.path
  name    = "web"
}
`

func TestIntegrationTheScheduledJobSeesVaultChange(t *testing.T) {
	w := newWorkspace(t)
	w.mirror("vault-5.9.0")
	w.write("repo/main.tf", requiring("vault-5.9.0")+vaultRole)
	w.write("repo/.gitignore", ".terraform\n")
	user := w.inRepository()
	address, drifted := user.driftingVault(user.startVault())
	slack := user.serveSlack()
	user.tofu("init")
	user.tofu("apply", "-auto-approve")
	user.drift(0, "init").
		says("Sees upstream", "a plan of ./", "secrets VAULT_TOKEN and SLACK_WEBHOOK_URL")
	user.lintWorkflows()
	user.drift(0, "record").hides("canary")
	w.commit()

	secrets := map[string]string{
		"secrets.VAULT_TOKEN":       vaultToken,
		"vars.VAULT_ADDR":           address,
		"secrets.SLACK_WEBHOOK_URL": slack.Webhook,
	}
	lacks(t, w.runJob(0, "drift.yml", secrets), "an earlier run built")
	slack.got(w)
	drifted.Store(true)
	contains(t, w.runJob(1, "drift.yml", secrets), "Using the drift that an earlier run built")
	message := slack.got(w, "1 new breaking change", "$.data.key_bits became null",
		"vault/resource_pki_secret_backend_role.go:655", "proven by reading")
	w.runJob(1, "drift.yml", secrets)
	slack.got(w)

	user.drift(0, "accept", regexp.MustCompile(`drift accept (?:--config \S+ )?(\w+)`).FindStringSubmatch(message)[1])
	w.commit()
	contains(t, w.runJob(0, "drift.yml", secrets), "still fails on an accepted change")
	slack.got(w)
}

func TestIntegrationThePullRequestJobFailsAtTheUnguardedLine(t *testing.T) {
	w := withFrameworkProvider(t)
	w.check(os.Rename(w.path("provider"), w.path("repo")))
	user := w.inRepository()
	const read = "	r.State.SetAttribute(ctx, path.Root(\"zone\").AtName(\"slug\"), body.Zone.Slug) // unguarded\n"
	careless := user.read("main.go")
	user.write("main.go", strings.Replace(careless, read, "	_ = body\n", 1))
	user.drift(0, "init")
	user.lintWorkflows()
	w.commit()
	propose := func(status int, code string) string {
		t.Helper()
		w.git("checkout", "-qB", "pull", "trunk")
		user.write("main.go", code)
		w.commit()
		return w.runJob(status, "drift-gate.yml", nil)
	}
	atTheLine := fmt.Sprint("::error file=main.go,line=", lineWith(careless, "// unguarded"))
	guarded := strings.Replace(careless, read, "	if body.Zone != nil {\n"+read+"	}\n", 1)
	contains(t, propose(1, careless), atTheLine+",title=drift unguarded-added")
	lacks(t, propose(0, guarded), "::error")
	contains(t, propose(1, strings.Replace(guarded, `"id":   schema.StringAttribute`, `"id":   schema.Int64Attribute`, 1)), "$.id changed type")

	// With a saved recording, the same line is proven.
	w.git("checkout", "-q", "trunk")
	api := w.serveBody(`{"zone":{"slug":"z"}}`)
	user.setenv("ACME_URL", api.url)
	user.write("drift.yaml", strings.NewReplacer("all_data: true", `import: [{type: acme_vm, id: "1"}]`).Replace(user.read("drift.yaml")))
	user.drift(0, "prove", "--save", "recordings")
	w.commit()
	api.fail(500)
	log := propose(1, careless)
	contains(t, log, atTheLine+",title=drift trial-crash-added", "proven by reading")
	lacks(t, log, "unguarded-added")
	propose(0, guarded)
}
