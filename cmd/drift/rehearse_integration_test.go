//go:build integration

package main

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"golang.org/x/tools/txtar"
)

// infra is the root module in a workspace's folder of that name.
type infra struct{ *workspace }

const varFile = "-var-file=prod.tfvars"

func newInfra(w *workspace, archive string) infra {
	for _, file := range must(txtar.ParseFile("testdata/upgrades/" + archive + ".txtar")).Files {
		w.write(file.Name, string(file.Data))
	}
	return infra{w}
}

func (i infra) cli(args ...string) outcome {
	i.Helper()
	cmd := exec.Command(tool(i, "opentofu-1.11.5", "bin", "tofu"), args...)
	cmd.Dir = i.path("infra")
	cmd.Env = i.environment()
	return i.execute(cmd)
}

// use installs a provider that is given as "type-version".
func (i infra) use(provider string) {
	i.Helper()
	i.write("infra/versions.tf", requiring(provider))
	i.cli("init", "-upgrade").exits(0)
}

// realChanges lists what the CLI's own plan does, as "address impact".
func (i infra) realChanges() (changes []string) {
	i.Helper()
	i.cli("plan", varFile, "-out="+i.path("plan")).exits(0)
	var plan tfjson.Plan
	i.check(json.Unmarshal([]byte(i.cli("show", "-json", i.path("plan")).exits(0).stdout), &plan))
	for _, resource := range plan.ResourceChanges {
		switch actions := resource.Change.Actions; {
		case actions.Replace():
			changes = append(changes, resource.Address+" replace")
		case actions.Update():
			changes = append(changes, resource.Address+" diff")
		case actions.Create():
			changes = append(changes, resource.Address+" vanishes")
		}
	}
	slices.Sort(changes)
	return changes
}

// realErrors lists the lines at which the CLI's own plan fails.
func (i infra) realErrors() (places []string) {
	i.Helper()
	for line := range strings.Lines(i.cli("plan", "-json", varFile).exits(1).stdout) {
		var message struct{ Diagnostic tfjson.Diagnostic }
		i.check(json.Unmarshal([]byte(line), &message))
		if d := message.Diagnostic; d.Severity == tfjson.DiagnosticSeverityError {
			places = append(places, fmt.Sprintf("infra/%s:%d", d.Range.Filename, d.Range.Start.Line))
		}
	}
	return places
}

// rehearse expects no value in any report, and the folder as it was. It leaves the text report in report.txt.
func (i infra) rehearse(binary, format string) outcome {
	i.Helper()
	before := i.files("infra")
	o := i.execute(i.command("rehearse", binary, "infra", "--format", format, "-o", "report.txt", "--", varFile))
	equal(i, i.files("infra"), before)
	lacks(i, i.read("report.txt")+o.output(), "canary", "BEGIN")
	return o
}

// changesIn lists what some findings say of resources, as realChanges does.
func changesIn(findings []finding) (changes []string) {
	for _, f := range findings {
		for _, address := range f.Addresses {
			changes = append(changes, address+" "+f.Impact)
		}
	}
	slices.Sort(changes)
	return slices.Compact(changes)
}

// applyWith makes the resources with one release, and returns the binary of another.
func (i infra) applyWith(present, next string) (binary string) {
	i.Helper()
	binary = i.mirror(present, next)[1]
	i.use(present)
	i.cli("apply", "-auto-approve", varFile).exits(0)
	return binary
}

var removedLine = regexp.MustCompile(`.*# removed\n`)

// rehearsesAsItPlans holds a rehearsal against the real upgrade: first its errors, if some lines are marked as removed,
// and then its changes without those lines. edits are the changes that the configuration itself asks for.
func (i infra) rehearsesAsItPlans(binary, next string, edits ...string) jsonReport {
	i.Helper()
	original := i.read("infra/main.tf")
	var refused []string
	if removedLine.MatchString(original) {
		for _, line := range i.rehearse(binary, "json").exits(1).brokenLines() {
			place := strings.TrimSuffix(line, " upgrade-failed")
			contains(i, i.read("report.txt"), place+": ")
			refused = append(refused, place)
		}
		i.write("infra/main.tf", removedLine.ReplaceAllString(original, ""))
	}
	r := i.rehearse(binary, "json").report()
	equal(i, r.Errors, nil)
	if len(r.Findings) == 0 {
		i.Error("the upgrade should change the plan")
	}

	i.use(next)
	equal(i, slices.Sorted(slices.Values(append(changesIn(r.Findings), edits...))), i.realChanges())
	if removedLine.MatchString(original) {
		i.write("infra/main.tf", original)
		equal(i, sorted(refused), sorted(i.realErrors()))
	}
	return r
}

func TestIntegrationRehearsalOfTLS(t *testing.T) {
	i := newInfra(newWorkspace(t), "tls")
	binary := i.applyWith("tls-3.1.0", "tls-4.3.0")
	line := lineWith(i.read("infra/main.tf"), "# removed")
	i.rehearse(binary, "github").exits(1).says(fmt.Sprintf("::error file=infra/main.tf,line=%d,", line), "Read-Only")
	i.drift(2, "rehearse", binary, "infra").says("fails with either release", "No value for required variable")
	i.drift(2, "rehearse", providerBinary(i.workspace, "random-3.9.0"), "infra").says("does not use the provider random")

	var forcing []string
	for _, f := range i.rehearsesAsItPlans(binary, "tls-4.3.0").Findings {
		forcing = append(forcing, fmt.Sprint(len(f.Addresses), f.Attributes))
	}
	// The CLI marks none in the request, where only empty strings have become null.
	equal(t, forcing, []string{
		"3 [set_authority_key_id set_subject_key_id]", "1 [is_ca_certificate set_subject_key_id]", "1 [subject]",
	})
}

func TestIntegrationRehearsalOfVault(t *testing.T) {
	i := newInfra(newWorkspace(t), "vault")
	i.startVault()
	binary := i.applyWith("vault-3.0.1", "vault-5.9.0")
	i.write("infra/prod.tfvars", `team = "edit-canary"`)
	i.rehearsesAsItPlans(binary, "vault-5.9.0", "vault_identity_entity.runner diff")
}

func TestIntegrationRehearsalOfAWS(t *testing.T) {
	i := newInfra(newWorkspace(t), "aws")
	address := freeAddress()
	host, port, _ := net.SplitHostPort(address)
	moto := exec.Command(tool(i, "moto-5.1.21", "bin", "moto_server"), "-H", host, "-p", port)
	i.start(moto, "http://"+address+"/moto-api/", "oto")
	i.env = append(i.env, "AWS_ENDPOINT_URL=http://"+address, "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=key-id-canary", "AWS_SECRET_ACCESS_KEY=access-key-canary", "DRIFT_TIMEOUT=2m")
	binary := i.applyWith("aws-5.100.0", "aws-6.46.0")
	i.rehearsesAsItPlans(binary, "aws-6.46.0")

	// To make an ARN of a name, this upgrader needs a client.
	i.write("state.json", rawState([2]string{"aws_flow_log.old", `{"id": "fl-1", "log_group_name": "flows"}`}))
	i.drift(2, "rehearse", binary, "state.json").says("aws_flow_log.old could not be rehearsed").hides("BREAKING")
}

func TestIntegrationRehearsalOfKubernetes(t *testing.T) {
	i := newInfra(newWorkspace(t), "kubernetes")
	newCluster(i.workspace).run("1.24.3")
	i.rehearsesAsItPlans(i.applyWith("kubernetes-2.11.0", "kubernetes-3.1.0"), "kubernetes-3.1.0")
}

func TestIntegrationRehearsalOfAReleaseThatPanics(t *testing.T) {
	i := infra{newWorkspace(t)}
	binary := i.provider("cloud_new")
	i.write("present/pid", "")
	i.check(os.Symlink(must(os.Executable()), i.path("present/terraform-provider-cloud_old")))
	i.write("tofurc", fmt.Sprintf(`provider_installation { dev_overrides { "example.test/acme/cloud" = %q } }`,
		i.path("present")))
	i.setenv("TF_CLI_CONFIG_FILE", i.path("tofurc"))
	i.setenv("DRIFT_TERRAFORM_CLI", tool(i, "opentofu-1.11.5", "bin", "tofu"))
	configuration := "terraform {\n required_providers {\n cloud = { source = \"example.test/acme/cloud\" }\n }\n}\n"
	source := string(must(os.ReadFile("release_provider_test.go")))
	var resources [][2]string
	var want []string
	for _, call := range []string{"upgrade", "read", "plan", "none"} {
		configuration += fmt.Sprintf("resource \"cloud_vm\" %q {}\n", call)
		resources = append(resources, [2]string{"cloud_vm." + call, `{"id": "` + call + `", "root_login": "login-canary"}`})
		want = append(want, fmt.Sprintf("upgrade-panicked [cloud_vm.%s] %d", call, lineWith(source, "// in "+call)))
	}
	i.write("infra/main.tf", configuration)
	i.write("infra/terraform.tfstate", rawState(resources...))
	i.write("infra/prod.tfvars", "")

	var got []string
	for _, f := range i.rehearse(binary, "json").exits(1).report().Findings {
		got = append(got, fmt.Sprint(f.Rule, " ", f.Addresses, f.Sites[0].Line))
	}
	equal(t, sorted(got), sorted(want[:3]))
	i.providerIsGone()

	i.setenv("CLOUD_TOKEN", "token-canary")
	r := i.rehearse(binary, "json").says("could not be configured in either plan").exits(2).report()
	equal(t, r.harmful(), nil)
}
