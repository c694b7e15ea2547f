package kubeconfig_test

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/drift/drift/internal/provider/kubeconfig"
)

// Of any kubeconfig that drift takes, the copy for a provider names only drift's stand-in as a server.
func FuzzFind(f *testing.F) {
	f.Add([]byte(`{current-context: a, contexts: [{name: a, context: {cluster: a, user: a}}],
		clusters: [{name: a, cluster: {server: "https://a.test"}}], users: [{name: a, user: {token: t}}]}`))
	name := filepath.Join(f.TempDir(), "config")
	server := regexp.MustCompile(`(?m)^ *server: (.*)$`)
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(name, data, 0o600); err != nil {
			t.Fatal(err)
		}
		access, err := kubeconfig.Find(t.Context(), kubeconfig.Search{Paths: []string{name}, RunsNoCommand: true})
		if err != nil || access == nil {
			return
		}
		copied, _ := access.File(nil, func(*url.URL) (string, error) { return "stand-in", nil })
		for _, match := range server.FindAllSubmatch(copied, -1) {
			if string(match[1]) != "stand-in" {
				t.Errorf("the provider would go to %s", match[1])
			}
		}
	})
}
