//go:build integration

package source_test

import (
	"path/filepath"
	"testing"

	"github.com/drift/drift/internal/source"
	"github.com/drift/drift/internal/support/moduletest"
)

// withPluginLibrary lays out a provider that needs a module from the Go proxy, and returns its folder.
func withPluginLibrary(t *testing.T, archive, requirement string) string {
	t.Helper()
	files := archived(t, "sdk", archive)
	files["provider/go.mod"] = "module example.test/provider\n\ngo 1.26\n\nrequire " + requirement +
		"\n\nreplace example.test/sdk => ../sdk\n"
	top := t.TempDir()
	files.WriteTo(t, top)
	dir := filepath.Join(top, "provider")
	goCommand(t, dir, "mod", "tidy")
	return dir
}

func TestIntegrationPluginSDK(t *testing.T) {
	t.Parallel()
	dir := withPluginLibrary(t, "sdkv2", "github.com/hashicorp/terraform-plugin-sdk/v2 v2.41.1")
	found := crashTest(t, dir, map[string]mutation{
		"zone-null":    mutations["zone-null"],
		"limit-null":   nulled(vmURL, "limit", "5", "zero-value"),
		"route-number": {networkURL, `["r"]`, `["r",7]`, "panic"},
	})
	equal(t, found["zone-null"].Sites[0].Readers.Names(), []string{"resource acme_vm"})
	equal(t, found["route-number"].Sites[0].Readers.Names(), []string{"data acme_network"})

	var lines []int
	for _, f := range source.Rank(scan(t, dir).Findings()) {
		if f.Rule == "unguarded-raw-config" {
			lines = append(lines, f.Sites[0].Line)
		}
	}
	equal(t, lines, []int{moduletest.LineWith(contents(t, dir)["reads.go"], "// unguarded")})
}

func TestIntegrationPluginFramework(t *testing.T) {
	t.Parallel()
	dir := withPluginLibrary(t, "framework", "github.com/hashicorp/terraform-plugin-framework v1.19.0")
	found := crashTest(t, dir, map[string]mutation{
		"slug-null":   mutations["slug-null"],
		"zone-null":   nulled(vmURL, "zone", `{"slug":"z"}`, "zero-value"),
		"note-null":   nulled(vmURL, "note", `"n"`, "zero-value"),
		"labels-null": nulled(vmURL, "labels", `{"k":"v"}`, "zero-value"),
	})
	equal(t, found["slug-null"].Sites[0].Readers.Names(), []string{"data acme_vm"})
}

func TestIntegrationCodecs(t *testing.T) {
	t.Parallel()
	dir := withPluginLibrary(t, "codecs", `(
github.com/aws/aws-sdk-go-v2/service/sts v1.28.6
github.com/go-viper/mapstructure/v2 v2.4.0
github.com/hashicorp/jsonapi v1.3.1
google.golang.org/protobuf v1.36.11
)`)
	crashTest(t, dir, map[string]mutation{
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
