package kubeconfig_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drift/drift/internal/provider/kubeconfig"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/process"
)

const twoClusters = `current-context: east
contexts:
- {name: east, context: {cluster: east, user: reader}}
- {name: west, context: {cluster: west, user: signer}}
- {name: broken, context: {cluster: east, user: failing}}
clusters:
- {name: east, cluster: {server: "https://east.test"}}
- {name: west, cluster: {server: "west.test:6443", insecure-skip-tls-verify: true}}
`

const users = `users:
- {name: reader, user: {tokenFile: token}}
- name: signer
  user:
    exec:
      command: sh
      args: [-c, 'echo "{\"status\": {\"token\": \"$WORD\"}}"']
      env: [{name: WORD, value: signed-token}]
- {name: failing, user: {exec: {command: sh, args: [-c, 'echo leaked-word; exit 3']}}}
`

func find(t *testing.T, paths []string, names ...string) (*kubeconfig.Access, error) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{
		"clusters": twoClusters, "users": users, "token": "file-token\n", "whole": twoClusters + users,
		"saved": "\uFEFF" + strings.ReplaceAll(twoClusters+users, "\n", "\r\n"),
		"other": "users: [{name: a}]\nclusters: [{name: b}]\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return kubeconfig.Find(t.Context(), kubeconfig.Search{Paths: paths, Names: names, Dir: dir, Env: process.System()})
}

func TestFindSignsInOnlyAsTheContextInUse(t *testing.T) {
	reader := map[string]kubeconfig.Login{"reader": {Token: "file-token"}}
	for _, c := range []struct {
		name          string
		paths         []string
		context, host string
		logins        map[string]kubeconfig.Login
	}{
		{"one file", []string{"text", "whole"}, "", "east.test", reader},
		{"as Windows saves it", []string{"saved"}, "", "east.test", reader},
		{
			"two files and a chosen context", []string{"clusters" + string(filepath.ListSeparator) + "users"},
			"west", "west.test:6443", map[string]kubeconfig.Login{"signer": {Token: "signed-token"}},
		},
	} {
		access, err := find(t, c.paths, c.context)
		if err != nil || access == nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		if d := cmp.Diff(c.logins, access.Logins); d != "" || len(access.Routes) != 1 || access.Routes[0].Host != c.host {
			t.Errorf("%s: got the routes %v, and logins (-want +got):\n%s", c.name, access.Routes, d)
		}
	}
}

func TestFindTakesNoOtherFileForAKubeconfig(t *testing.T) {
	if access, err := find(t, []string{"other", "token", "missing", "."}); access != nil || err != nil {
		t.Errorf("got %v and %v, want nothing", access, err)
	}
}

func TestALoginThatFailsIsNamedWithoutItsOutput(t *testing.T) {
	_, err := find(t, []string{"whole"}, "broken")
	if err == nil || !strings.Contains(err.Error(), `user "failing"`) || strings.Contains(err.Error(), "leaked") {
		t.Errorf("got %v", err)
	}
}

func TestAReplaysFileLeadsOnlyToDriftAndHasNoCredential(t *testing.T) {
	access, err := find(t, []string{"whole"})
	if err != nil {
		t.Fatal(err)
	}
	file, err := access.Withheld(secret.StandIn).File([]byte("authority"), func(*url.URL) (string, error) {
		return "https://127.0.0.1:4711", nil
	})
	text := string(file)
	if err != nil || !strings.Contains(text, "127.0.0.1:4711") || !strings.Contains(text, "token: xxxx-xxxxx") {
		t.Errorf("got %v and:\n%s", err, text)
	}
	for _, word := range []string{"file-token", "east.test", "west", "exec"} {
		if strings.Contains(text, word) {
			t.Errorf("it has %q:\n%s", word, text)
		}
	}
}
