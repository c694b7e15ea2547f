//go:build integration

package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestIntegrationTheGateReplaysTheTestsThatAChangeTouches(t *testing.T) {
	w := newWorkspace(t)
	w.write("repo/.gitignore", "cli.rc\n")
	f := newFarm(w.inRepository(), "terraform")
	f.setenv("FARM_TAPES", "1")
	f.inModule("go", "test", "-count=1", ".").exits(0)
	f.requests.Store(0)
	f.write("Makefile", "testacc:\n\tTF_ACC=1 go test ./... -skip Refused\n")
	f.drift(0, "init").says("Run `drift prove`")
	f.lintWorkflows()
	w.commit()
	original := f.read("main.go")
	edit := func(old, with string) { f.write("main.go", strings.Replace(original, old, with, 1)) }

	// The base's own crashes, in create and update, have moved down a line and are not the change's.
	edit("var errGone", "\n\nvar errGone")
	f.write("main.go", strings.Replace(f.read("main.go"), "if current.Image != nil {", "{ // trusts it too", 1))
	found := f.report(1, "gate", "trunk").Findings
	equal(t, found[0].Rule, "trial-crash-added")
	for _, each := range found {
		equal(t, each.site(), f.line(`d.Set("image", current.Image.Name)`))
	}

	const remove = `_, err := meta.(*client).do("DELETE"`
	edit(remove, `if _, err := meta.(*client).do("GET", "/v1/quota", nil); err != nil {
		return diag.FromErr(err)
	}
	`+remove)
	f.drift(0, "gate", "trunk").says("no recording has GET /v1/quota")

	// A cassette that was recorded again has a null that the provider takes, which the tests show.
	f.write("main.go", original)
	f.drift(0, "record", "recordings")
	taped := f.read("testdata/3.yaml")
	f.write("testdata/3.yaml", strings.ReplaceAll(taped, `"size":8`, `"size":null`))
	for _, command := range [][]string{{"gate", "trunk"}, {"check", "recordings"}} {
		settled := f.report(0, command...).Findings[0]
		equal(t, fmt.Sprintln(settled.Path, settled.Impact, settled.Proven), "$.server.size unread true\n")
	}

	// Another has the null that create cannot take.
	f.write("testdata/3.yaml", strings.ReplaceAll(taped, `{"name":"debian"}`, "null"))
	f.drift(1, "gate", "trunk").says(f.line("// trusts the image"), "TestAccOther failed", "1 breaking")
	equal(t, f.requests.Load(), 0)
}
