//go:build integration

package main

import (
	"fmt"
	"os"
	"testing"
)

// withPluginLibrary lays out a provider that needs a module from the Go proxy.
func withPluginLibrary(t *testing.T, archive, requirement string) *workspace {
	t.Helper()
	w := newWorkspace(t)
	w.extract("sdk", archive)
	w.write("provider/go.mod", "module example.test/provider\n\ngo 1.26\n\nrequire "+requirement+"\n\nreplace example.test/sdk => ../sdk\n")
	w.goCommand("mod", "tidy")
	return w
}

func TestIntegrationPluginSDK(t *testing.T) {
	w := withPluginLibrary(t, "sdkv2", "github.com/hashicorp/terraform-plugin-sdk/v2 v2.41.1")
	found := crashTest(w, map[string]mutation{
		"zone-null":    mutations["zone-null"],
		"limit-null":   nulled(vmURL, "limit", "5", "zero-value"),
		"route-number": {networkURL, `["r"]`, `["r",7]`, "panic"},
	})
	equal(t, found["zone-null"].Sites[0].Resource, "resource acme_vm")
	equal(t, found["route-number"].Sites[0].Resource, "data acme_network")

	var lines []int
	for _, f := range w.report(0, "scan", "--fail-on", "never").Findings {
		if f.Rule == "unguarded-raw-config" {
			lines = append(lines, f.Sites[0].Line)
		}
	}
	equal(t, lines, []int{lineWith(w.read("provider/reads.go"), "// unguarded")})
}

func TestIntegrationPluginFramework(t *testing.T) {
	w := withPluginLibrary(t, "framework", "github.com/hashicorp/terraform-plugin-framework v1.19.0")
	found := crashTest(w, map[string]mutation{
		"slug-null":   mutations["slug-null"],
		"zone-null":   nulled(vmURL, "zone", `{"slug":"z"}`, "zero-value"),
		"note-null":   nulled(vmURL, "note", `"n"`, "zero-value"),
		"labels-null": nulled(vmURL, "labels", `{"k":"v"}`, "zero-value"),
	})
	equal(t, found["slug-null"].Sites[0].Resource, "data acme_vm")
}

func TestIntegrationAFrameworkProviderIsBuiltAndRun(t *testing.T) {
	w := withPluginLibrary(t, "framework-plugin", "github.com/hashicorp/terraform-plugin-framework v1.19.0")
	w.check(os.Remove(w.path("provider/run.go")))
	api := w.serveBody(`{"zone":{"slug":"z"}}`)
	w.setenv("ACME_URL", api.url)
	w.configure(`probes: [{name: vms, refresh: {provider: {build: provider}, endpoints: [ACME_URL], import: [{type: acme_vm, id: "1"}]}}]`)
	w.drift(0, "record")
	w.drift(0, "prove", "--source", "provider").says("Source analysis agrees on", "disagrees on 0")
	api.set(`{"zone":null}`)
	f := w.report(1, "check").Findings[0]
	equal(t, fmt.Sprint(f.Proven, " ", f.site()), fmt.Sprint("true main.go:", lineWith(w.read("provider/main.go"), "// unguarded")))
	contains(t, f.Sites[0].Code, "body.Zone.Slug")
}

func TestIntegrationCodecs(t *testing.T) {
	w := withPluginLibrary(t, "codecs", `(
github.com/aws/aws-sdk-go-v2/service/sts v1.28.6
github.com/go-viper/mapstructure/v2 v2.4.0
github.com/hashicorp/jsonapi v1.3.1
google.golang.org/protobuf v1.36.11
)`)
	crashTest(w, map[string]mutation{
		"grantee-absent": {"/v1/buckets/1", `<grantee id="g"><name>n</name></grantee>`, "", "panic"},
		"right-absent":   {"/v1/buckets/1", `<right>read</right>`, "", "unread"},
		"lead-absent":    {"/v1/teams/1", `"team-lead":{"name":"n"},`, "", "panic"},
		"maker-null":     nulled("/v1/limiters/1", "made_by", `{"name":"n"}`, "panic"),
		"context-null":   nulled("/v1/apis/1", "source_context", `{"fileName":"f"}`, "panic"),
		"account-absent": {"/", "<Account>b</Account>", "", "panic"},
		"arn-absent":     {"/", "<Arn>a</Arn>", "", "zero-value"},
		"price-null":     nulled("/v1/plan", "price", "5", "zero-value"),
	})
}
