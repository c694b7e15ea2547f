package root

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drift/drift/internal/support/process"
)

func TestDevOverrides(t *testing.T) {
	type files = map[string]string
	overriding := func(dir string) string {
		return "provider_installation {\n  dev_overrides {\n    \"Acme/acme\" = \"" + dir + "\"\n  }\n  direct {}\n}\n"
	}
	const first, second = "first/terraform-provider-acme", "second/terraform-provider-acme_v1.0.0"
	for name, c := range map[string]struct {
		cli   string
		env   process.Environment
		files files
		want  string
	}{
		"no settings":                 {cli: "tofu"},
		"Terraform's":                 {cli: "terraform", files: files{".terraformrc": overriding("first")}, want: first},
		"Terraform's, under OpenTofu": {cli: "tofu", files: files{".terraformrc": overriding("second")}, want: second},
		"OpenTofu's own come first": {
			cli: "tofu", files: files{".terraformrc": overriding("first"), ".tofurc": overriding("second")}, want: second,
		},
		"Terraform reads no .tofurc": {cli: "terraform", files: files{".tofurc": overriding("first")}},
		"a named file": {
			cli: "tofu", env: process.Environment{"TF_CLI_CONFIG_FILE": "my.rc"},
			files: files{".tofurc": overriding("first"), "my.rc": overriding("second")}, want: second,
		},
		"a named file that is missing": {
			cli: "tofu", env: process.Environment{"TF_CLI_CONFIG_FILE": "my.rc"}, files: files{".tofurc": overriding("first")},
		},
		"beside other settings, with CRLF": {
			cli: "tofu", want: first,
			files: files{".tofurc": strings.ReplaceAll(
				"plugin_cache_dir = \"x\"\ncredentials \"a.test\" { token = \"t\" }\n"+overriding("first"), "\n", "\r\n")},
		},
		"another provider's binary":  {cli: "tofu", files: files{".tofurc": overriding("third")}},
		"a file that does not parse": {cli: "tofu", files: files{".tofurc": "provider_installation {"}},
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			t.Setenv("HOME", home)
			for _, set := range []files{c.files, {first: "", second: "", "third/terraform-provider-acmecloud": ""}} {
				for name, content := range set {
					name = filepath.Join(home, name)
					err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600))
					if err != nil {
						t.Fatal(err)
					}
				}
			}
			binary := Module{Dir: home, Env: c.env}.devOverrides(c.cli)["acme/acme"].Binary
			if got := strings.TrimPrefix(binary, home+"/"); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
