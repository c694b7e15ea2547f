package tfconfig

import (
	"fmt"
	"strings"
	"testing"
)

func TestReadLock(t *testing.T) {
	locked := func(host string) string {
		return `provider "` + host + `/acme/acme" {` + "\n  version = \"1.2.3\"\n  hashes = [\"h1:x\"]\n}\n"
	}
	writtenBy := func(cli string) string { return "# Kept by \"" + cli + " init\".\n" }
	const terraform, tofu = "registry.terraform.io", "registry.opentofu.org"
	for name, c := range map[string]struct{ text, host, cli, problem string }{
		"Terraform's registry":         {text: locked(terraform), host: terraform, cli: "terraform"},
		"OpenTofu's registry":          {text: writtenBy("terraform") + locked(tofu), host: tofu, cli: "tofu"},
		"Terraform's, under OpenTofu":  {text: writtenBy("tofu") + locked(terraform), host: terraform, cli: "tofu"},
		"another registry":             {text: locked("example.test"), host: "example.test"},
		"another, with a known writer": {text: writtenBy("terraform") + locked("a.test"), host: "a.test", cli: "terraform"},
		"a BOM and CRLF": {
			text: "\ufeff" + strings.ReplaceAll(writtenBy("tofu")+locked(terraform), "\n", "\r\n"), host: terraform, cli: "tofu",
		},
		"no provider":      {text: writtenBy("tofu"), problem: "no provider is found"},
		"no version":       {text: `provider "a.test/acme/acme" {}`, problem: "version"},
		"a merge conflict": {text: locked(tofu) + "<<<<<<< HEAD\n", problem: LockFileName + ":5"},
	} {
		t.Run(name, func(t *testing.T) {
			write(t, map[string]string{LockFileName: c.text})
			lock, err := ReadLock(".")
			switch {
			case c.problem != "":
				if !strings.Contains(fmt.Sprint(err), c.problem) {
					t.Errorf("got %v, want an error with %q", err, c.problem)
				}
			case err != nil || lock.CLI != c.cli || lock.Releases[c.host+"/acme/acme"] != "1.2.3":
				t.Errorf("got %+v and %v", lock, err)
			}
		})
	}
	if lock, err := ReadLock(t.TempDir()); err != nil || lock.CLI != "" || len(lock.Releases) > 0 {
		t.Errorf("without a file: got %+v and %v", lock, err)
	}
}
