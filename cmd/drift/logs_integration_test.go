//go:build integration

package main

import (
	"encoding/json"
	"fmt"
	"net"
	"os/exec"
	"strings"
	"testing"
)

// readLogs makes the workspace's resources and logs a refresh of them in each form. Both logs must hold
// the secret, and give just the contracts that fields has a part of the name of, each with that field.
func (w *workspace) readLogs(secret string, fields map[string]string) {
	w.Helper()
	w.tofu("apply", "-auto-approve")
	for _, form := range []string{"DEBUG", "JSON"} {
		logged := *w
		logged.setenv("TF_LOG", form)
		logged.setenv("TF_LOG_PATH", w.path(form+".log"))
		logged.tofu("plan", "-refresh-only", "-parallelism=1")
		contains(w, w.read(form+".log"), secret)

		w.configure("probes: [{name: refresh, files: [%s.log]}]", form)
		w.drift(0, "record", "--reset").hides("canary", "not inspected")
		snapshot := w.read("snapshots/refresh.json")
		lacks(w, snapshot, "canary", "127.0.0.1")
		var stored struct {
			Contracts map[string]map[string]json.RawMessage
		}
		w.check(json.Unmarshal([]byte(snapshot), &stored))
		found := map[string]string{}
		for name, paths := range stored.Contracts {
			for part, field := range fields {
				if strings.Contains(name, part) && paths[field] != nil {
					found[part] = field
				}
			}
		}
		equal(w, found, fields)
		equal(w, len(stored.Contracts), len(fields))
	}
	r := w.report(0, "diff", "DEBUG.log", "JSON.log", "--fail-on", "info")
	equal(w, r.Findings, nil)
	equal(w, r.Notices, nil)
}

func TestIntegrationLogsOfVault(t *testing.T) {
	w := newWorkspace(t)
	w.startVault()
	w.initEstate("vault-5.9.0", `
terraform {
  required_providers {
    vault = { source = "registry.terraform.io/hashicorp/vault" }
  }
}
provider "vault" { skip_child_token = true }
resource "vault_policy" "reader" {
  name   = "reader"
  policy = "path \"secret/*\" {\n  capabilities = [\"read\"]\n}\n"
}
resource "vault_generic_secret" "database" {
  path      = "secret/database"
  data_json = jsonencode({ password = "password-canary" })
}
`)
	w.setenv("TERRAFORM_VAULT_LOG_BODY", "true")
	w.readLogs(vaultToken, map[string]string{
		"GET /v1/auth/token/lookup-self 200": "$.data.policies[*]",
		"GET /v1/secret/data/":               "$.data.metadata.version",
		"GET /v1/sys/policies/acl/{id} 200":  "$.data.policy",
		"/ui/mounts/":                        "$.data.options.version",
	})
}

func TestIntegrationLogsOfAWS(t *testing.T) {
	w := newWorkspace(t)
	address := freeAddress()
	host, port, _ := net.SplitHostPort(address)
	moto := exec.Command(tool(w, "moto-5.1.21", "bin", "moto_server"), "-H", host, "-p", port)
	w.start(moto, "http://"+address+"/moto-api/", "oto")
	w.env = append(w.env, "AWS_ACCESS_KEY_ID=key-id-canary", "AWS_SECRET_ACCESS_KEY=access-key-canary",
		"AWS_SESSION_TOKEN=token-canary", "AWS_EC2_METADATA_DISABLED=true", "AWS_ENDPOINT_URL=http://"+address)
	w.initEstate("aws-6.46.0", fmt.Sprintf(`
terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}
provider "aws" {
  region                  = "us-east-1"
  skip_metadata_api_check = true
  max_retries             = 1
  endpoints {
    iam = %[1]q
    ssm = %[1]q
    sts = %[1]q
  }
}
resource "aws_ssm_parameter" "password" {
  name  = "password"
  type  = "String"
  value = "password-canary"
}
resource "aws_iam_user" "reader" {
  name = "reader"
  tags = { team = "tag-canary" }
}
`, "http://"+address))
	w.readLogs("password-canary", map[string]string{
		"POST / (AmazonSSM.DescribeParameters) 200":  "$.Parameters[*].Tier",
		"POST / (AmazonSSM.GetParameter) 200":        "$.Parameter.Value",
		"POST / (AmazonSSM.ListTagsForResource) 200": "$.TagList",
		"POST / (GetCallerIdentity) 200":             "$.GetCallerIdentityResponse.GetCallerIdentityResult.Arn",
		"POST / (GetUser) 200":                       "$.GetUserResponse.GetUserResult.User.Tags.member[*].Key",
	})
}
