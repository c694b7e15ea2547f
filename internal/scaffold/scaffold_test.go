package scaffold

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/drift/drift/internal/config"
)

type files = map[string]string

// expectation is what Init must say and write in a repository. No case may show the word "canary" anywhere.
type expectation struct {
	files                  files
	says, config, schedule []string
	// absent is in none of those.
	absent []string
	// waits is in the reason why the first probe cannot run yet.
	waits string
}

func check(t *testing.T, cases map[string]expectation) {
	for name, want := range cases {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			write(t, want.files)
			lines, err := Init(t.Context(), "", func(string) {})
			if err != nil {
				t.Fatal(err)
			}
			want.holds(t, strings.Join(lines, "\n"), want.says)
			want.holds(t, readText("drift.yaml"), want.config)
			want.holds(t, readText(scheduleWorkflow), want.schedule)
			loaded, err := config.Load(pflag.NewFlagSet("test", pflag.ContinueOnError))
			if err != nil {
				t.Fatal(err)
			}
			if why := loaded.Probes[0].Unset; !strings.Contains(fmt.Sprint(why), want.waits) {
				t.Errorf("the probe waits for %v, want %q", why, want.waits)
			}
		})
	}
}

func write(t *testing.T, all files) {
	t.Helper()
	for name, content := range all {
		err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644))
		if err != nil {
			t.Fatal(err)
		}
	}
}

func (e expectation) holds(t *testing.T, text string, parts []string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
	for _, part := range append(e.absent, "canary-", "-canary") {
		if strings.Contains(text, part) {
			t.Errorf("%q must not be in:\n%s", part, text)
		}
	}
}

func TestAProviderReadsWithItsOwnCredentials(t *testing.T) {
	provider := func(page string) files {
		return files{
			"go.mod": "module example.test/terraform-provider-acme\n" +
				"require github.com/hashicorp/terraform-plugin-go v0.31.0\n",
			"main.go":       "package main\n\nfunc main() {}\n",
			"docs/index.md": page,
		}
	}
	check(t, map[string]expectation{
		"none are named": {files: provider(""), says: []string{`the probe "reads" is switched off`}},
		"beside another cloud's": {
			files: provider("Set `ACME_URL` and `ACME_TOKEN`, or log in with " +
				"`AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY` and `AWS_REGION`."),
			says: []string{
				"Will see upstream once it has its credentials", "(ACME_TOKEN)", "secrets ACME_TOKEN and SLACK_WEBHOOK_URL",
			},
			config:   []string{`provider: {build: "."}`, "needs: [ACME_TOKEN]", "all_data: true", `endpoints: ["ACME_*"]`},
			schedule: []string{"ACME_TOKEN: ${{ secrets.ACME_TOKEN }}", "ACME_URL: ${{ vars.ACME_URL }}"},
			waits:    "ACME_TOKEN",
		},
		"alternatives": {
			files:  provider("Set ACME_TOKEN or ACME_PASSWORD."),
			says:   []string{"(ACME_TOKEN, ACME_PASSWORD)"},
			config: []string{`needs: ["ACME_TOKEN|ACME_PASSWORD"]`},
		},
	})
}

func TestModelURLs(t *testing.T) {
	for line, want := range map[string]string{
		"curl -O https://a.test/v1/openapi.yaml":   "https://a.test/v1/openapi.yaml",
		"get 'https://a.test/schema.graphql'":      "https://a.test/schema.graphql",
		"get https://a.test/schema.gql":            "https://a.test/schema.gql",
		"curl https://a.test/openapi.json?key=k":   "",
		"curl https://a.test/openapi.json$VERSION": "",
		"curl https://a.test/releases.json":        "",
	} {
		if got := strings.Join(modelURLs(line), " "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
