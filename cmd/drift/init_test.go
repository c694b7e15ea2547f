package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// providerRepository lays out a little of everything that init looks for.
func (w *workspace) providerRepository() {
	w.Helper()
	w.tinyProvider(".")
	w.write("go.mod", "module example.test/terraform-provider-tiny\n\ngo 1.24\n")
	w.write("internal/vm/testdata/basic.cassette.yaml", cassette(
		get("/v1/zones/fr-par-1/vms?token=canary", `{"vms":[{"id":1}]}`), get("/v1/zones/fr-par-1/vms/1", `{"name":"a","image":{"id":"1"}}`),
		call{"DELETE", "/v1/zones/fr-par-1/vms/1", 204, "", ""}))
	w.write("internal/bucket/testdata/list.yaml", cassette(get("/", "plain text")))
	w.write("internal/bucket/testdata/settings.yaml", "region: here")
	w.write("api/openapi.yaml", spec("Vm: {properties: {id: {type: string}}}"))
	w.write("provider/cmd/schema.json", pulumiPackage("{}", ""))
	w.write("examples/.terraform.lock.hcl", "\uFEFF"+crlf("provider \"registry.terraform.io/hashicorp/random\" {\n  version = \"3.6.0\"\n  hashes = []\n}\n"))
}

func TestInitRecordCheck(t *testing.T) {
	w := newWorkspace(t)
	w.providerRepository()
	w.drift(0, "init").says("Wrote drift.yaml", "Switched off bucket", "Next: run `drift record`")
	written := w.read("drift.yaml")
	contains(t, written, "source: .", "internal/vm/testdata/*.cassette.yaml", "internal/bucket/testdata/list.yaml", "api/openapi.yaml", "provider/cmd/schema.json", `source: "hashicorp/random", version: ">= 3.6.0"`)
	lacks(t, written, "canary", "DELETE")
	w.drift(0, "record")
	w.drift(0, "check", "--fail-on", "warning")
	w.write("internal/vm/testdata/basic.cassette.yaml", cassette(get("/v1/zones/fr-par-1/vms/1", `{"name":"a","image":null}`)))
	w.drift(1, "check").says("panics at main.go")

	before := w.files(".")
	w.drift(0, "init").says("Kept drift.yaml")
	equal(t, w.files("."), before)

	var log requestLog
	w.setenv("API_URL", w.serve(func(rw http.ResponseWriter, r *http.Request) {
		log.add(r.Method + " " + r.URL.Path + " " + r.Header.Get("Authorization"))
		fmt.Fprint(rw, `{"vms":[{"id":7}]}`)
	}))
	w.setenv("API_TOKEN", "t")
	w.setenv("API_ZONE", "z")
	w.drift(2, "record", "live-v1-vms").says("switched off")
	w.write("drift.yaml", strings.Replace(written, "live-v1-vms\n    enabled: false", "live-v1-vms", 1))
	w.drift(0, "record", "live-v1-vms")
	equal(t, log.take(), []string{"GET /v1/zones/z/vms Bearer t", "GET /v1/zones/z/vms/7 Bearer t"})
}

func TestInitInAnEmptyFolder(t *testing.T) {
	w := newWorkspace(t)
	w.drift(0, "init").says("Next: switch on a probe")
	w.drift(2, "record").says("every probe in drift.yaml is switched off")
}
