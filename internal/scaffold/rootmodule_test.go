package scaffold

import (
	"strings"
	"testing"

	"github.com/drift/drift/internal/format/tfconfig"
)

const (
	state = `{"version":4,"lineage":"l","resources":[
{"mode":"managed","type":"acme_vm","name":"a","provider":"provider[\"registry.terraform.io/acme/acme\"]",
"instances":[{"attributes":{"id":"1"}}]},
{"mode":"managed","type":"random_id","name":"a","provider":"provider[\"registry.terraform.io/hashicorp/random\"]",
"instances":[{"attributes":{"id":"1"}}]}]}`
	tofuLock      = "provider \"registry.opentofu.org/acme/acme\" {\n  version = \"1.2.0\"\n}\n"
	terraformLock = "provider \"registry.terraform.io/acme/acme\" {\n  version = \"1.2.0\"\n}\n"
	backend       = "terraform {\n backend \"s3\" { secret_key = \"backend-canary\" }\n}\n"
	configured    = `variable "url" { default = "https://default-canary.test" }
variable "zone" { default = "zone-canary" }
provider "acme" {
  url   = var.url
  token = "literal-canary"
}
`
)

func TestRootModules(t *testing.T) {
	deep := "x = " + strings.Repeat("[", 100_000)
	check(t, map[string]expectation{
		"a local state": {
			files: files{
				"infra/terraform.tfstate": state, "infra/" + tfconfig.LockFileName: tofuLock,
				"infra/main.tf": configured + `variable "admin-password" {}`,
			},
			says:   []string{"a plan of infra/", "Run `tofu init` in infra/", "(TF_VAR_admin-password)", "as a secret"},
			config: []string{"plan:\n      dir: infra\n\n"},
			schedule: []string{
				"setup-opentofu", "tofu_wrapper: false", "run: tofu init -input=false -lockfile=readonly",
				"TF_VAR_admin-password: ${{ secrets.TF_VAR_admin_password }}", `branches: ["**"]`,
			},
			absent: []string{"refresh:", "setup-terraform", "terraform_cli", "TF_VAR_url"},
		},
		"JSON with a backend, and no lock file": {
			files:    files{"main.tofu.json": `{"terraform": {"backend": {"s3": {}}}}`},
			config:   []string{`dir: "."`, "terraform_cli: tofu"},
			schedule: []string{"run: tofu init -input=false\n", "the backend's credentials"},
			absent:   []string{"will have no state"},
		},
		"OpenTofu on Terraform's registry": {
			files: files{
				"main.tf":             configured,
				tfconfig.LockFileName: "# This file is maintained automatically by \"tofu init\".\n" + terraformLock,
			},
			says:   []string{"will have no state"},
			config: []string{"source: registry.terraform.io/acme/acme"},
		},
		"several, among children and fixtures": {
			files: files{
				"envs/prod/main.tf":                  backend + `module "a" { source = "../../child" }`,
				"envs/prod/" + tfconfig.LockFileName: terraformLock,
				"envs/test/main.tofu":                backend,
				"child/main.tf":                      configured,
				"modules/spare/main.tf":              configured,
				"examples/basic/main.tf":             backend,
				"testdata/case/main.tf":              backend,
				"notes/main.tf":                      `resource "acme_vm" "a" {}`,
			},
			says:     []string{"notes/, which has no backend"},
			config:   []string{"dir: envs/prod", "dir: envs/test"},
			schedule: []string{"setup-opentofu", "setup-terraform", "run: terraform init", "run: tofu init"},
			absent:   []string{"child", "spare", "basic", "case/", "dir: notes", "terraform_cli"},
		},
		"a state alone": {
			files:  files{"terraform.tfstate": state},
			says:   []string{"1 resource of terraform.tfstate", "does not name its provider's endpoint"},
			config: []string{"provider: {source: acme/acme}", "state: terraform.tfstate"},
			absent: []string{"random"},
		},
		"a provider's own state": {
			files: files{
				"go.mod": "module example.test/terraform-provider-acme\n" +
					"require github.com/hashicorp/terraform-plugin-go v0.31.0\n",
				"main.go":                 "package main\n\nfunc main() {}\n",
				"infra/main.tf":           configured,
				"infra/terraform.tfstate": state,
			},
			says:   []string{`"infra-acme" is switched off, since its provider block may name an endpoint`},
			config: []string{"state: infra/terraform.tfstate", "all_data: true"},
			absent: []string{"plan:"},
		},
		"files that do not parse": {
			files: files{"terraform.tfstate": state, "deep.tf": deep, tfconfig.LockFileName: deep, "cut.tf": `x = "cut-canary`},
			says: []string{
				"deep.tf: its brackets are more than", tfconfig.LockFileName + ": its brackets are more than",
				"cut.tf:1: it does not parse", "a plan of ./",
			},
		},
	})
}

func TestVariableFiles(t *testing.T) {
	const url = `url = "https://file-canary.test"`
	check(t, map[string]expectation{
		"those that need no argument": {
			files: files{
				"main.tf": configured, "terraform.tfvars": url, "a.auto.tfvars": url, "example.tfvars": url,
				"backend.tfvars": `bucket = "a"`,
			},
			config: []string{"plan:"},
			absent: []string{"-var-file"},
		},
		"one environment": {
			files:  files{"main.tf": configured, "vars/prod.tfvars": url, "zone.tfvars.json": `{"zone": "a"}`},
			says:   []string{"with vars/prod.tfvars and zone.tfvars.json"},
			config: []string{`args: [-var-file=vars/prod.tfvars, -var-file=zone.tfvars.json]`},
		},
		"several, of which one has a workspace": {
			files: files{
				"main.tf": configured, "dev.tfvars": url, "prod.tfvars": url, "common.tfvars": `zone = "a"`,
				"terraform.tfstate.d/prod/terraform.tfstate": state,
			},
			says: []string{`the probe "dev" is switched off, since nothing says which state`, "in the workspace prod"},
			config: []string{
				`args: [-var-file=common.tfvars, -var-file=prod.tfvars]` + "\n      env: {TF_WORKSPACE: prod}",
			},
			absent: []string{"refresh:"},
		},
		"the selected workspace": {
			files:  files{"main.tf": backend, ".terraform/environment": "live"},
			config: []string{"env: {TF_WORKSPACE: live}"},
		},
	})
}
