package main

import (
	"fmt"
	"net/http"
	"os"
	"testing"
)

// providerRepository lays out a little of everything that is only committed.
func (w *workspace) providerRepository() {
	w.Helper()
	w.tinyProvider(".")
	w.write("go.mod", "module example.test/terraform-provider-tiny\n\ngo 1.24\n")
	w.write("internal/vm/testdata/basic.cassette.yaml", cassette(
		get("/v1/zones/fr-par-1/vms?page=1", `{"vms":[{"name":"a","number":101}]}`), get("/v1/zones/fr-par-1/vms/101", `{"name":"a","image":{"id":"1"}}`),
		get("/v1/keys?token=canary", `{"keys":[{"id":1}]}`), get("/v1/disks/17", `{"id":17}`), call{"DELETE", "/v1/zones/fr-par-1/vms/101", 204, "", ""}))
	w.write("internal/bucket/testdata/list.yaml", cassette(get("/", "plain text")))
	w.write("internal/bucket/testdata/settings.yaml", "region: here")
	w.write("api/openapi.yaml", spec("Vm: {properties: {id: {type: string}}}"))
	w.write("provider/cmd/schema.json", pulumiPackage("{}", ""))
	w.write("examples/.terraform.lock.hcl",
		"\uFEFF"+crlf("provider \"registry.terraform.io/hashicorp/random\" {\n"+
			"  version = \"3.6.0\"\n  hashes = []\n}\n"))
}

func TestInitRecordCheck(t *testing.T) {
	w := newWorkspace(t)
	w.providerRepository()
	w.drift(0, "init").says("Wrote drift.yaml", "drift-gate.yml", `the probe "bucket" is switched off`, "Nothing sees upstream yet")
	written := w.read("drift.yaml")
	contains(t, written, "source: .", "internal/vm/testdata/*.cassette.yaml", "internal/bucket/testdata/list.yaml", "api/openapi.yaml", "provider/cmd/schema.json", `source: hashicorp/random, version: ">= 3.6.0"`)
	lacks(t, written, "canary", "DELETE", "/v1/keys")
	w.drift(0, "record")
	w.drift(0, "check", "--fail-on", "warning")
	w.write("internal/vm/testdata/basic.cassette.yaml", cassette(get("/v1/zones/fr-par-1/vms/101", `{"name":"a","image":null}`)))
	w.drift(1, "check").says("panics at main.go")

	before := w.files(".")
	w.drift(0, "init").says("Kept drift.yaml")
	equal(t, w.files("."), before)
}

func TestInitInAnEmptyFolder(t *testing.T) {
	w := newWorkspace(t)
	w.drift(0, "init").says("Nothing sees upstream yet", "Switch on a probe").hides("drift-gate.yml")
	w.drift(2, "record").says("every probe in drift.yaml is switched off")
}

// pluginModule makes the workspace a provider that init takes for one that it can build.
func (w *workspace) pluginModule(requirements string) {
	w.tinyProvider(".")
	w.write("go.mod", "module example.test/terraform-provider-acme\n\ngo 1.24\n\n"+
		"require (\ngithub.com/hashicorp/terraform-plugin-go v0.31.0\n"+requirements+"\n)\n")
}

const nightlyWorkflow = `on: {schedule: [{cron: "1 0 * * *"}]}
jobs:
  tests:
    strategy: {matrix: {service: [disks, vms]}}
    env: {ACME_TOKEN: "${{ secrets.ACME_TOKEN }}", ACME_ZONE: north, ACME_PASSWORD: literal-canary}
    steps:
      - run: make sweep
      - run: make unit
      - run: make testacc SERVICE=${{ matrix.service }}
`

func TestInitWrapsTheAcceptanceTestsOfAWorkflow(t *testing.T) {
	w := newWorkspace(t)
	var log requestLog
	w.setenv("ACME_URL", w.serve(func(rw http.ResponseWriter, r *http.Request) {
		log.add(r.URL.Path)
		fmt.Fprint(rw, `{"id":1}`)
	}))
	w.write(".github/workflows/nightly.yml", nightlyWorkflow)
	w.write("GNUmakefile", "sweep:\n\tTF_ACC=1 go test -sweep=all\n"+
		"unit:\n\tTF_ACC= go test\ntestacc:\n\tTF_ACC=1 go test ./$(SERVICE)\n")
	w.drift(0, "init").says("Run `drift record acceptance`", ".github/workflows/nightly.yml:9")
	written := w.read("drift.yaml")
	contains(t, written, `command: [make, testacc, "SERVICE=${each}"]`, "for_each: [disks, vms]", "needs: [ACME_TOKEN]", "ACME_ZONE: north", "acceptance-${{ matrix.service }}")
	lacks(t, written, "canary")
	w.setenv("ACME_TOKEN", "t")
	w.drift(2, "record").says("only on demand")

	// A stand-in for make calls the API as the tests would.
	w.write("bin/make",
		fmt.Sprintf("#!/bin/sh\n%s=1 exec %q $ACME_URL/${2#*=}/$ACME_ZONE\n", asClient, must(os.Executable())))
	w.check(os.Chmod(w.path("bin/make"), 0o755))
	w.setenv("PATH", w.path("bin")+":"+os.Getenv("PATH"))
	w.drift(0, "record", "acceptance-vms")
	equal(t, log.take(), []string{"/vms/north"})
}

func TestInitWatchesTheModelThatAScriptNames(t *testing.T) {
	w := newWorkspace(t)
	model := w.serveBody(spec("Vm: {properties: {id: {type: string}}}"))
	other := w.serveBody(`{"a":1}`)
	w.write("Makefile", "spec:\n\tcurl -O "+model.url+"/v1/openapi.yaml\n\tcurl -O "+other.url+"/swagger-config.json\n"+
		"\tcurl "+model.url+"/openapi.json?key=canary\n")
	w.drift(0, "init").says(
		"Sees upstream, every six hours:\n  vendor: the vendor's model, " + model.url + "/v1/openapi.yaml\n\n").
		hides("Nothing sees")
	w.drift(0, "record")
	model.set(spec("Vm: {properties: {id: {type: integer}}}"))
	w.drift(1, "check").says("$.id changed type")
}

func TestInitWatchesTheModelInTheRepositoryOfTheSDK(t *testing.T) {
	w := newWorkspace(t)
	const sdk = "github.com/acme/acme-go"
	for name, content := range map[string]string{
		"go.mod":                  "module " + sdk,
		".generator/openapi.yaml": spec("Vm: {properties: {id: {type: string}}}"),
		"testdata/openapi.yaml":   spec("Vm: {}"),
	} {
		w.write("repo/"+name, content)
	}
	w.commit()
	// The module's proxy, and the SDK's repository, are folders.
	w.write(".proxy/"+sdk+"/@v/v1.0.0.mod", "module "+sdk)
	w.write(".proxy/"+sdk+"/@v/v1.0.0.info", `{"Version":"v1.0.0"}`)
	w.git("archive", "-o", w.path(".proxy/"+sdk+"/@v/v1.0.0.zip"), "--prefix="+sdk+"@v1.0.0/", "HEAD")
	w.check(os.Rename(w.path("repo"), w.path(".sdk")))
	w.env = append(w.env, "GOPROXY=file://"+w.path(".proxy"), "GONOSUMDB=*",
		"GOFLAGS=-modcacherw", "GOMODCACHE="+w.path(".modules"),
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url."+w.path(".sdk")+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+sdk)
	w.pluginModule(sdk + " v1.0.0")
	module := w.read("go.mod")
	w.drift(0, "init").says("vendor: the vendor's model, .generator/openapi.yaml in https://" + sdk)
	w.drift(0, "record", "vendor")
	equal(t, w.read("go.mod"), module)
	equal(t, w.exists("go.sum"), false)

	w.check(os.RemoveAll(w.path(".sdk")))
	w.drift(0, "init", "--config", "offline.yaml").says(`the probe "vendor" is switched off, since it could not be read just now`)
}
