//go:build integration

package main

import (
	"maps"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

type action struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct {
		Steps []struct {
			ID, If, Run string
			Env         map[string]string
		}
	}
}

var expression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)

// runAction plays the runner: it runs action.yml's own scripts, with GitHub's
// environment files. RUNNER_TEMP is kept between runs, as the cache would keep
// the memory. It returns the action's outputs, and its log with its summary.
func (w *workspace) runAction(status int, inputs map[string]string) (map[string]string, string) {
	w.Helper()
	var a action
	w.check(yaml.Unmarshal(must(os.ReadFile(repository("action.yml"))), &a))
	context := map[string]string{}
	for name, input := range a.Inputs {
		context["inputs."+name] = input.Default
	}
	for name, value := range inputs {
		context["inputs."+name] = value
	}
	fill := func(text string) string {
		return expression.ReplaceAllStringFunc(text, func(e string) string {
			return context[expression.FindStringSubmatch(e)[1]]
		})
	}
	for _, name := range []string{"summary", "path", "env"} {
		w.write("runner/"+name, "")
	}
	last := outcome{TB: w.TB}
	log := ""
	for _, step := range a.Runs.Steps {
		lacks(w, step.Run, "${{")
		publishes := context["inputs.pull-request"] != "false" || context["inputs.issue"] != "false"
		if step.Run == "" || last.status != 0 || step.If != "" && !publishes {
			continue
		}
		w.write("runner/output", "")
		cmd := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
		cmd.Dir = w.path("repo")
		cmd.Env = append(w.environment(), "GITHUB_ACTION_PATH="+repository(), "RUNNER_TEMP="+w.path("runner"),
			"GITHUB_OUTPUT="+w.path("runner/output"), "GITHUB_STEP_SUMMARY="+w.path("runner/summary"),
			"GITHUB_PATH="+w.path("runner/path"), "GITHUB_ENV="+w.path("runner/env"))
		for name, value := range step.Env {
			cmd.Env = append(cmd.Env, name+"="+fill(value))
		}
		last = w.execute(cmd)
		log += last.output()
		for line := range strings.Lines(w.read("runner/output")) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			context["steps."+step.ID+".outputs."+name] = value
		}
	}
	if last.status != status {
		w.Fatalf("the action exited %d, want %d\n%s", last.status, status, log)
	}
	outputs := map[string]string{}
	for name, output := range a.Outputs {
		outputs[name] = fill(output.Value)
	}
	return outputs, log + w.read("runner/summary")
}

// fakeGH keeps what gh would keep at GitHub, in files, and applies the real jq filters.
const fakeGH = `#!/bin/bash
kind=$1 verb=$2; echo "$kind $verb" >> "$HUB/calls"
while [ $# -gt 0 ]; do case $1 in --jq) filter=$2;; --title) title=$2;; --body-file) body=$2;; esac; shift; done
case $verb in
  list) { cat "$HUB/$kind" 2>/dev/null || echo '[]'; } | jq -r "$filter";;
  create) jq -n --arg title "$title" '[{number: 7, title: $title}]' > "$HUB/$kind"; cp "$body" "$HUB/$kind.body";;
  edit) cp "$body" "$HUB/$kind.body";;
  close) rm "$HUB/$kind";;
esac
`

// actionRepository is a recorded API in a repository that has been pushed, with a stand-in for gh.
func actionRepository(t *testing.T) (*workspace, *changingAPI, *slackServer) {
	t.Helper()
	w := newWorkspace(t)
	api := w.serveBody(`{"a":1}`)
	slack := w.serveSlack()
	w.write("repo/my drift.yaml", "probes: [{name: vms, http: {url: "+api.url+"}}]"+webhookSettings)
	w.drift(0, "record", "-c", "repo/my drift.yaml")
	for _, command := range []string{
		"init -q -b trunk", "init -q -b trunk --bare ../origin", "remote add origin ../origin",
		"add .", "commit -qm start", "push -q origin trunk",
	} {
		w.git(strings.Fields(command)...)
	}
	w.write("hub/gh", fakeGH)
	w.check(os.Chmod(w.path("hub/gh"), 0o755))
	w.setenv("HUB", w.path("hub"))
	w.setenv("PATH", w.path("hub")+":"+os.Getenv("PATH"))
	return w, api, slack
}

func TestIntegrationAction(t *testing.T) {
	w, api, slack := actionRepository(t)
	inputs := map[string]string{"config": "my drift.yaml", "pull-request": "true", "issue": "true"}
	stage := func(status int, counts, summary, calls string, message ...string) string {
		t.Helper()
		w.write("hub/calls", "")
		outputs, log := w.runAction(status, inputs)
		equal(t, outputs["breaking"]+" "+outputs["errors"]+" "+outputs["exit-status"], counts)
		sarifPlaces(w, string(must(os.ReadFile(outputs["sarif"]))))
		contains(t, log, summary)
		lacks(t, log, "canary")
		writes := strings.NewReplacer("issue list", "", "pr list", "").Replace(w.read("hub/calls"))
		equal(t, strings.Join(strings.Fields(writes), " "), calls)
		slack.got(w, message...)
		return log
	}

	stage(0, "0 0 0", "## drift: 0 breaking", "")
	api.set(`{"a":null}`)
	contains(t, stage(1, "1 0 1", "## drift: 1 breaking", "issue create pr create", "1 new breaking change"),
		"::error file=snapshots/vms.json,line=9")
	contains(t, w.read("hub/pr.body"), "$.a became null")
	equal(t, w.git("status", "--porcelain"), "")
	stage(1, "1 0 1", "$.a became null", "issue edit pr edit")
	w.git("pull", "-q", "origin", "drift/accept")
	w.git("push", "-q", "origin", "trunk")
	stage(0, "0 0 0", "## drift: 0 breaking", "issue close pr close", "1 finding cleared")
	api.fail(503)
	stage(2, "0 1 2", "Could not be checked", "issue create")
	stage(2, "0 1 2", "::error title=drift could not check::", "issue edit", "1 probe failing")

	api.set(`{"a":"1"}`)
	inputs = map[string]string{"config": "my drift.yaml", "fail-on": "never", "probes": "vms"}
	for _, shard := range []string{"1/2", "2/2"} {
		sharded := maps.Clone(inputs)
		sharded["shard"] = shard
		outputs, _ := w.runAction(0, sharded)
		w.write("repo/shards/"+shard+"/report.json", string(must(os.ReadFile(outputs["json"]))))
	}
	inputs["merge"] = "shards"
	stage(0, "1 0 0", "changed type", "", "1 new breaking change", "1 probe recovered")

	inputs["merge"] = "nothing"
	w.runAction(2, inputs)
	stage(2, "0 2 2", "it is in no report", "", "1 probe failing")

	inputs = map[string]string{"config": "$(touch injected)"}
	stage(2, "0 1 2", "no such configuration file", "")
	equal(t, w.exists("repo/injected"), false)
}

func TestIntegrationActionKeepsToItselfAndTheDefaultBranch(t *testing.T) {
	w, api, _ := actionRepository(t)
	w.env = append(w.env, "GOFLAGS=-mod=vendor", "GOOS=plan9", "GO111MODULE=off", "GOTOOLCHAIN=path")
	api.set(`{"a":null}`)
	w.git("checkout", "-qb", "feature")
	w.git("commit", "-qm", "unreviewed", "--allow-empty")
	inputs := map[string]string{"config": "my drift.yaml", "pull-request": "true", "github-token": "token-canary"}
	for ref, notice := range map[string]string{"feature": "Only a run on trunk", "trunk": "commits that trunk lacks"} {
		w.setenv("GITHUB_REF", "refs/heads/"+ref)
		_, log := w.runAction(1, inputs)
		contains(t, log, notice)
		lacks(t, w.git("ls-remote", "origin"), "drift/accept")
	}
	equal(t, w.read("runner/env"), "GOTOOLCHAIN=path\n")
	equal(t, w.read("runner/path"), strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output())))+"/bin\n")

	// A remote that takes only the token, beside the stale header that a checkout leaves.
	server := w.serveGit(func(r *http.Request) bool {
		_, token, _ := r.BasicAuth()
		return token == "token-canary" && len(r.Header.Values("Authorization")) == 1
	})
	w.git("checkout", "-q", "trunk")
	w.git("remote", "set-url", "origin", server+"/origin")
	w.git("config", "http."+server+"/.extraheader", "AUTHORIZATION: basic c3RhbGU6c3RhbGU=")
	w.setenv("GITHUB_SERVER_URL", server)
	w.setenv("GITHUB_REF", "refs/heads/trunk")
	_, log := w.runAction(1, inputs)
	lacks(t, log+w.read("repo/.git/config"), "canary")
	contains(t, w.git("ls-remote", "../origin"), "drift/accept")
	contains(t, w.read("hub/pr.body"), "$.a became null")
}

func TestIntegrationWorkflowsAndScriptsPassTheirLinters(t *testing.T) {
	w := newWorkspace(t)
	w.providerRepository()
	w.write("infra/main.tf", "terraform {\n  backend \"s3\" {}\n}\nprovider \"acme\" {}")
	w.write("infra/.terraform.lock.hcl", "provider \"registry.terraform.io/acme/acme\" {\n  version = \"1.0.0\"\n}")
	w.drift(0, "init")
	contains(t, w.read("drift.yaml"), "dir: infra")
	w.lintWorkflows()
	shellcheck := tool(t, "shellcheck-0.11.0", "bin", "shellcheck")
	workflows := glob(repository(".github/workflows/*.yml"))
	actionlint := tool(t, "actionlint-1.7.12", "bin", "actionlint")
	w.execute(exec.Command(actionlint, append([]string{"-shellcheck", shellcheck}, workflows...)...)).exits(0)
	w.execute(exec.Command(shellcheck, append(glob(repository("action/*.sh")), glob(repository(".ci/*"))...)...)).exits(0)
}
