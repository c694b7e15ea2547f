package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/drift/drift/internal/support/formattest"
)

var (
	discovery      = formattest.Discovery
	smithy         = formattest.Smithy
	withInput      = formattest.SmithyWithInput
	cloudFormation = formattest.CloudFormation
)

const (
	restJSON = "restJson1"
	awsJSON  = "awsJson1_1"
	disk     = formattest.SmithyDisk
	diskList = formattest.SmithyDisks
)

// writeSides writes each marked file into the folders old and new.
func (w *workspace) writeSides(files map[string]string) {
	w.Helper()
	for name, marked := range files {
		before, after := sides(marked)
		w.write("old/"+name, before)
		w.write("new/"+name, after)
	}
}

func TestAFolderOfModels(t *testing.T) {
	const lost = `"id":{"type":"string"}«,"size":{"type":"integer"}¦»`
	for kind, tc := range map[string]struct {
		files map[string]string
		want  string
	}{
		"google-discovery": {
			map[string]string{"a.json": discovery("a", ""), "b.json": discovery("b", lost)},
			"GET /vms/{vmsId} 2XX in b:v1: attribute-removed $.size",
		},
		"smithy": {map[string]string{
			"a.json": smithy(restJSON, `"Id":{"target":"~String"}`),
			"b.json": strings.NewReplacer("a#Cloud", "b#Edge", "a#", "b#").Replace(smithy(restJSON, `"D":{"target":"a#Disk"}`, disk)),
		}, "GET /vms/{id} 2XX in edge: attribute-removed $.D.Size"},
		"cloudformation": {map[string]string{"a.json": cloudFormation("A", lost, ""), "b.json": cloudFormation("B", `"size":{}`, "")}, "resource Acme::Cloud::A: attribute-removed $.size"},
		"graphql":        {map[string]string{"a.graphql": `extend type Vm { state: State«!¦» }`, "b.graphqls": `type Query { vm: Vm } type Vm { id: ID }`, "c.gql": "enum State { UP }"}, "type Vm: became-null $.state"},
	} {
		t.Run(kind, func(t *testing.T) {
			w := newWorkspace(t)
			w.writeSides(tc.files)
			equal(t, w.report(1, "diff", "old", "new").located(), []string{tc.want})
			w.configure("probes: [{name: p, files: [old/*]}]")
			w.drift(0, "record")
			contains(t, w.read("snapshots/p.json"), `"kind": "`+kind+`"`)
			w.drift(0, "record").says("unchanged")
			w.drift(0, "diff", "snapshots/p.json", "old", "--fail-on", "info")
			equal(t, w.report(1, "diff", "snapshots/p.json", "new").located(), []string{tc.want})
		})
	}
}

func TestAServiceThatIsGoneIsOneFinding(t *testing.T) {
	w := newWorkspace(t)
	w.writeSides(map[string]string{"a.json": discovery("a", "")})
	model, _ := sides(discovery("b", ""))
	w.write("old/b.json", strings.Replace(model, `"get":`, `"stop":{"httpMethod":"POST","path":"vms/{id}:stop"},"get":`, 1))
	r := w.report(1, "diff", "old", "new")
	equal(t, len(r.Findings), 1)
	equal(t, r.Findings[0].Message, "The service b:v1 was removed")
}

func TestModelsAsTheyAreSavedAndServed(t *testing.T) {
	for _, file := range must(txtar.ParseFile("testdata/seeds/models.txtar")).Files {
		t.Run(file.Name, func(t *testing.T) {
			w := newWorkspace(t)
			model := string(file.Data)
			w.write("saved", gzipped("\ufeff"+strings.ReplaceAll(model, "\n", "\r\n")))
			url := w.serve(func(rw http.ResponseWriter, r *http.Request) {
				fmt.Fprint(rw, strings.ReplaceAll(model, "size", r.URL.Query().Get("as")))
			})
			w.drift(0, "diff", "saved", url+"?as=size", "--fail-on", "info").says("not compared")
			w.configure("probes: [{name: p, http: {url: '%s?as=size', document: true}}]", url)
			w.drift(0, "record")
			w.drift(0, "diff", "snapshots/p.json", "saved", "--fail-on", "info")
			w.drift(1, "diff", "saved", url+"?as=bytes").says("size", "was removed")
			w.write(file.Name, model[:len(model)-10])
			w.drift(2, "diff", file.Name, "saved").says(file.Name)
		})
	}
}

func TestABrokenGraphQLFileSaysWhatToDo(t *testing.T) {
	w := newWorkspace(t)
	w.write("model", `query { a(token: "canary") }`)
	w.drift(2, "diff", "model", "model").says("no schema is beside them").hides("canary")
	w.write("schema.graphql", "type\u00a0Query { a: ID }")
	w.drift(2, "diff", "schema.graphql", "schema.graphql").says("schema.graphql:1: ", "no-break space")
}

func TestResponsesAreHeldAgainstAModel(t *testing.T) {
	xml := func(disks string) call {
		return call{"POST", "/", 200, `<GetVmResponse xmlns="x"><GetVmResult><Disks>` + disks + `</Disks></GetVmResult></GetVmResponse>`, "Action=GetVm"}
	}
	verbs := strings.NewReplacer(`"get":`, `"a":{"httpMethod":"POST","path":"vms/{id}:start"},"b":{"httpMethod":"POST","path":"vms/{id}:stop","response":{"$ref":"Vm"}},"get":`)
	queryModel := smithy("awsQuery", `"Disks":{"target":"a#Disks"}`, diskList, disk)
	for name, tc := range map[string]struct {
		model       string
		sound, call call
		want        string
	}{
		"discovery": {discovery("a", `"size":{"type":"string","format":"int64"}`), get("/vms/1", `{"size":"1"}`), get("/vms/1", `{"size":1}`), "type-changed $.size"},
		"custom verbs": {verbs.Replace(discovery("a", `"n":{"type":"integer"}`)),
			call{"POST", "/vms/1:stop", 200, `{"n":1}`, ""}, call{"POST", "/vms/1:stop", 200, `{"n":true}`, ""}, "type-changed $.n"},
		"smithy": {smithy(restJSON, `"Id":{"target":"~String","traits":{"~required":{}}},"Note":{"target":"~String"}`),
			get("/vms/1", `{"Id":"a","Note":null}`), get("/vms/1", `{"Id":null}`), "became-null $.Id"},
		"one XML item": {queryModel, xml("<Disk><Id>a</Id></Disk>"), xml("<Disk><Size>1</Size></Disk>"),
			"field-removed $.GetVmResponse.GetVmResult.Disks.Disk[*].Id"},
		"no XML item": {queryModel, xml(""), xml("text"), "type-changed $.GetVmResponse.GetVmResult.Disks"},
		"graphql":     {`type Query { n: Int! }`, graphQL("{ size: n }", `{"size":1}`), graphQL("{ size: n }", `{"size":null}`), "became-null $.data.size"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			model, _ := sides(tc.model)
			w.write("model", model)
			w.write("tapes/a.har", har(tc.sound))
			w.drift(0, "diff", "model", "tapes", "--fail-on", "warning").hides("not checked")
			w.write("tapes/a.har", har(tc.call))
			equal(t, w.report(1, "diff", "model", "tapes").harmful(), []string{tc.want})
		})
	}
}
