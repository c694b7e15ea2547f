package probe_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/drift/drift/internal/probe"
)

// splitSpec writes a description whose operation, schema and parameters are each a file.
func (w *folder) splitSpec(dir, idType string) {
	w.write(dir+"/api.yaml", "openapi: 3.0.0\npaths: {/vms: {get: {$ref: 'ops/list%20vms.yaml'}}}")
	w.write(dir+"/ops/list vms.yaml", `parameters: [{$ref: ../limit.json}]
responses: {200: {content: {application/json: {schema: {$ref: '../types.json#/components/schemas/Vm'}}}}}`)
	w.write(dir+"/limit.json", `{"name": "limit", "in": "query"}`)
	w.write(dir+"/ops/retired.yaml", "responses: {}")
	w.write(dir+"/types.json", `{"openapi": "3.0.0", "components": {"schemas": {"Vm": {"properties": {"id": {"type": "`+idType+`"}}}}}}`)
}

func (w *folder) serveFiles() string { return w.serve(http.FileServer(http.Dir(w.dir)).ServeHTTP) }

func TestADescriptionIsReadWithItsParts(t *testing.T) {
	w := newFolder(t)
	w.splitSpec("old", "string")
	w.splitSpec("new", "integer")
	for _, sides := range [][2]string{
		{"old/api.yaml", "new/api.yaml"},
		{"old", "new"},
		{"old/**/*.yaml", "new/**/*.yaml"},
		{"old", w.serveFiles() + "/new/api.yaml"},
	} {
		w.configure("probes: [{name: p, files: %q}]", sides[0])
		w.record()
		w.configure("probes: [{name: p, files: %q}]", sides[1])
		w.check().finds("type-changed $.id")
	}
	must(0, os.Remove(w.path("new/types.json")))
	w.configure("probes: [{name: p, files: new/api.yaml}]")
	equal(t, len(w.check().fails().says("types.json", "all of its files").findings), 0)
}

func TestACloudFormationSchemaIsReadWithItsParts(t *testing.T) {
	w := newFolder(t)
	w.configure("probes: [{name: p, files: model}]")
	w.write("model/vm.json", `{"typeName": "A::B::C", "primaryIdentifier": ["/properties/Id"],
		"properties": {"Id": {"$ref": "common.json#/definitions/Id"}}}`)
	w.write("model/common.json", `{"definitions": {"Id": {"type": "string"}}}`)
	w.record()
	w.write("model/common.json", `{"definitions": {"Id": {"type": "integer"}}}`)
	w.check().finds("type-changed $.Id")
	must(0, os.Remove(w.path("model/common.json")))
	w.check().fails().says("common.json")
}

func TestAReferenceLeavesItsFolderOnlyWhenAsked(t *testing.T) {
	w := newFolder(t)
	w.write("shared.yaml", "type: string")
	url := w.serveFiles()
	w.write("specs/api.yaml", "")
	must(0, os.Symlink(w.path("shared.yaml"), w.path("specs/link.yaml")))
	for _, reference := range []string{"link.yaml", w.path("shared.yaml"), url + "/shared.yaml", "../shared.yaml"} {
		w.write("specs/api.yaml", `openapi: 3.0.0
paths: {/vms: {get: {responses: {200: {content: {application/json: {schema: {$ref: '`+reference+`'}}}}}}}}`)
		w.configure("probes: [{name: p, files: specs/api.yaml}]")
		w.check().fails().says("--follow-refs")
		w.configure("follow_refs: true\nprobes: [{name: p, files: specs/api.yaml}]")
		w.check().finds("")
	}
	w.configure("probes: [{name: p, files: %s/specs/api.yaml}]", url)
	w.check().fails().says("--follow-refs")
}

func TestFind(t *testing.T) {
	w := newFolder(t)
	for _, name := range []string{"a.json", "B.JSON", ".hidden.json", "d[1]/c.yaml", "snapshots/p.json"} {
		w.write(name, "{}")
	}
	for pattern, want := range map[string]string{
		".":         "B.JSON a.json d[1]/c.yaml",
		"*.json":    "B.JSON a.json",
		"d[1]":      "c.yaml",
		"*.har":     "no file matches",
		"gone.json": "there is no such file",
	} {
		files, _, errs := probe.Find(w.dir, []string{pattern, pattern}, w.path("snapshots"))
		var names []string
		for _, file := range files {
			names = append(names, file.Relative)
		}
		if len(errs) > 0 {
			contains(t, errs[0].Error(), want)
		} else {
			equal(t, strings.Join(names, " "), want)
		}
	}
}
