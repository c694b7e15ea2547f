//go:build integration

package main

import (
	"fmt"
	"testing"

	"golang.org/x/tools/txtar"
)

// withFrameworkProvider lays out a provider that needs the plugin framework from the Go proxy.
func withFrameworkProvider(t *testing.T) *workspace {
	t.Helper()
	w := newWorkspace(t)
	for _, file := range must(txtar.ParseFile("testdata/providers/framework-plugin.txtar")).Files {
		w.write(file.Name, string(file.Data))
	}
	w.write("provider/go.mod", "module example.test/provider\n\ngo 1.26\n\n"+
		"require github.com/hashicorp/terraform-plugin-framework v1.19.0\n")
	w.goCommand("mod", "tidy")
	return w
}

func TestIntegrationAFrameworkProviderIsBuiltAndRun(t *testing.T) {
	w := withFrameworkProvider(t)
	api := w.serveBody(`{"zone":{"slug":"z"}}`)
	w.setenv("ACME_URL", api.url)
	w.configure(`probes:
  - name: vms
    refresh: {provider: {build: provider}, endpoints: [ACME_URL], import: [{type: acme_vm, id: "1"}]}`)
	w.drift(0, "record")
	w.drift(0, "prove", "--source", "provider").says("Source analysis agrees on", "disagrees on 0")
	api.set(`{"zone":null}`)
	f := w.report(1, "check").Findings[0]
	equal(t, f.Proven, true)
	equal(t, f.site(), fmt.Sprint("main.go:", lineWith(w.read("provider/main.go"), "// unguarded")))
	contains(t, f.Sites[0].Code, "body.Zone.Slug")
}
