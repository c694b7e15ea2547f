package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// discovery describes GET /vms/{id}, which answers with a Vm.
func discovery(name, properties string) string {
	return fmt.Sprintf(`{"kind":"discovery#restDescription","name":%q,"version":"v1","revision":"«1¦2»","servicePath":"","resources":{"vms":{"methods":{
"get":{"httpMethod":"GET","path":"{+name}","flatPath":"vms/{vmsId}","response":{"$ref":"Vm"}}}}},"schemas":{"Vm":{"type":"object","properties":{%s}}}}`, name, properties)
}

const (
	restJSON = "restJson1"
	awsJSON  = "awsJson1_1"
)

// smithy describes the operation GetVm, with the members of its output and further shapes. ~ stands for the prelude.
func smithy(protocol, members string, shapes ...string) string {
	return strings.ReplaceAll(fmt.Sprintf(`{"smithy":"2.0","shapes":{
"a#Cloud":{"type":"service","resources":[{"target":"a#Machine"}],"traits":{"aws.protocols#%s":{}}},
"a#Machine":{"type":"resource","read":{"target":"a#GetVm"}},
"a#GetVm":{"type":"operation","output":{"target":"a#Vm"},"traits":{"~http":{"method":"GET","uri":"/vms/{id}"}}},
"a#Vm":{"type":"structure","members":{%s}}%s}}`, protocol, members, strings.Join(append([]string{""}, shapes...), ",")), "~", "smithy.api#")
}

// withInput gives GetVm its output as its input too.
func withInput(model string) string {
	return strings.Replace(model, `"output":`, `"input":{"target":"a#Vm"},"output":`, 1)
}

func cloudFormation(name, properties, rest string) string {
	return fmt.Sprintf(`{"typeName":"Acme::Cloud::%s","primaryIdentifier":["/properties/Id"],"properties":{"Id":{"type":"string"},%s}%s}`, name, properties, rest)
}

const (
	diskList = `"a#Disks":{"type":"list","member":{"target":"a#Disk","traits":{"~xmlName":"Disk"}}}`
	disk     = `"a#Disk":{"type":"structure","members":{"Id":{"target":"~String","traits":{"~required":{}}}«,"Size":{"target":"~Long"}¦»}}`
	cfnDisk  = `,"definitions":{"Disk":{"type":"object","properties":{"Id":{"type":"string"}«,"Size":{"type":"integer"}¦»}}}`
)

var modelCases = map[string]struct{ document, want string }{
	"discovery: prose and order":  {discovery("a", `«"a":{"type":"string"},"b":{"type":"any"}¦"b":{"type":"any"},"a":{"type":"string","description":"x"}»`), ""},
	"discovery: int64":            {discovery("a", `"size":{"type":«"integer","format":"int32"¦"string","format":"int64"»}`), "type-changed $.size"},
	"discovery: map":              {discovery("a", `"m":{"type":"object","additionalProperties":{"type":"«string¦boolean»"}}`), "type-changed $.m.*"},
	"discovery: recursive enum":   {discovery("a", `"of":{"$ref":"Vm"},"state":{"type":"string","enum":["UP"«¦,"DOWN"»]}`), "enum-value-added $.state"},
	"discovery: read-only answer": {discovery("a", `"a":{"type":"any"}«,"id":{"type":"string","readOnly":true}¦»`), "attribute-removed $.id"},
	"discovery: flatPath at last": {strings.Replace(discovery("a", ""), `"flatPath":"vms/{vmsId}"`, `«"parameters":{"name":{"location":"path","pattern":"^vms/[^/]+$"}}¦"flatPath":"vms/{vmsId}"»`, 1), ""},
	"discovery: new parameter":    {strings.Replace(discovery("a", ""), `"path":`, `«¦"parameters":{"zone":{"location":"query","type":"string","required":true}},»"path":`, 1), "newly-required $.query.zone"},

	"smithy: jsonName":            {smithy(restJSON, `"«Size¦Bytes»":{"target":"~«Long¦String»","traits":{"~jsonName":"size"}}`), "type-changed $.size"},
	"smithy: jsonName is unused":  {smithy(awsJSON, `"Size":{"target":"~Long","traits":{«¦"~jsonName":"size"»}}`), ""},
	"smithy: moved to a header":   {smithy(restJSON, `"Id":{"target":"~String"},"Tag":{"target":"~String","traits":{«¦"~httpHeader":"ETag"»}}`), "attribute-removed $.Tag"},
	"smithy: payload":             {smithy(restJSON, `"Disk":{"target":"a#Disk","traits":{"~httpPayload":{}}}`, disk), "attribute-removed $.Size"},
	"smithy: required lost":       {smithy(awsJSON, `"Id":{"target":"~String","traits":{«"~required":{}¦»}}`), "became-optional $.Id"},
	"smithy: required to default": {withInput(smithy(awsJSON, `"N":{"target":"~Integer","traits":{«"~required":{}¦"~default":0»}}`)), ""},
	"smithy: optional to clients": {withInput(smithy(awsJSON, `"N":{"target":"~Integer","traits":{«¦"~required":{},"~clientOptional":{}»}}`)), "newly-required $.body.N"},
	"smithy: read and written":    {withInput(smithy(awsJSON, `"A":{"target":"a#Disk"},"B":{"target":"a#Disks"}`, diskList, disk)), "attribute-removed $.A.Size"},
	"smithy: union":               {smithy(awsJSON, `"U":{"target":"a#U"}`, `"a#U":{"type":"union","members":{"v":{"target":"a#Vm"},"«a¦b»":{"target":"~String"}}}`), "attribute-removed $.U.a"},
	"smithy: enum of each form":   {smithy(awsJSON, `"S":{"target":"a#S"}`, `"a#S":«{"type":"string","traits":{"~enum":[{"value":"up"}]}}¦{"type":"enum","members":{"UP":{"traits":{"~enumValue":"up"}}}}»`), ""},
	"smithy: sparse":              {smithy(awsJSON, `"L":{"target":"a#L"}`, `"a#L":{"type":"list","member":{"target":"~String"},"traits":{«¦"~sparse":{}»}}`), "null-element $.L[*]"},
	"smithy: timestamp":           {smithy(restJSON, `"At":{"target":"~Timestamp","traits":{«¦"~timestampFormat":"date-time"»}}`), "type-changed $.At"},
	"smithy: mixin":               {smithy(awsJSON, `"M":{"target":"a#M"}`, `"a#M":{"type":"structure","mixins":[{"target":"a#Disk"}]}`, disk), "attribute-removed $.M.Size"},
	"smithy: query":               {smithy("awsQuery", `"Disks":{"target":"a#Disks"}`, diskList, disk), "attribute-removed $.GetVmResponse.GetVmResult.Disks.Disk[*].Size"},
	"smithy: last member":         {smithy("awsQuery", `«"Id":{"target":"~String"}¦»`), "attribute-removed $.GetVmResponse.GetVmResult.Id"},
	"smithy: ec2, flattened":      {smithy("ec2Query", `"Disks":{"target":"a#Disks","traits":{"~xmlFlattened":{},"~xmlName":"disk"}}`, diskList, disk), "attribute-removed $.GetVmResponse.disk[*].Size"},
	"smithy: XML attribute":       {smithy("restXml", `"Id":{"target":"~«Integer¦String»","traits":{"~xmlAttribute":{},"~xmlName":"x:id"}}`), "format-changed $.Vm['@id']"},
	"smithy: XML root renamed":    {strings.ReplaceAll(smithy("restXml", `"Id":{"target":"~String"}`), `a#Vm"`, `a#«Vm¦Result»"`), ""},
	"smithy: query to JSON":       {withInput(smithy(`«awsQuery¦awsQueryCompatible":{},"aws.protocols#awsJson1_0»`, `"L":{"target":"a#L"}`, `"a#L":{"type":"list","member":{"target":"~String"}}`)), ""},

	"cloudformation: one type":      {cloudFormation("VM", `"A":{"$ref":"#/definitions/Disk"},"B":{"$ref":"#/definitions/Disk"}`, cfnDisk+`,"readOnlyProperties":["/properties/B/Id"]`), "attribute-removed $.A.Size"},
	"cloudformation: one use":       {cloudFormation("VM", `"A":{"$ref":"#/definitions/D"},"B":{"type":"array","items":{"$ref":"#/definitions/D"}}`, `,"definitions":{"D":{"properties":{"Id":{}}}},"createOnlyProperties":[«¦"/properties/B/*/Id"»]`), "now-create-only $.B[*].Id"},
	"cloudformation: required":      {cloudFormation("VM", `"Z":{"type":"string"}`, `,"required":[«¦"Z"»]`), "newly-required $.Z"},
	"cloudformation: written enum":  {cloudFormation("VM", `"Z":{"enum":["a","«b¦c»"]}`, `,"writeOnlyProperties":["/properties/Z"]`), "enum-value-removed $.Z"},
	"cloudformation: read enum":     {cloudFormation("VM", `"Z":{"enum":["a","«b¦c»"]}`, `,"readOnlyProperties":["/properties/Z"]`), "enum-value-added $.Z"},
	"cloudformation: read, unsure":  {cloudFormation("VM", `"Z":{}`, `,"readOnlyProperties":["/properties/Z"],"required":[«"Z"¦»]`), "became-optional $.Z"},
	"cloudformation: now read-only": {cloudFormation("VM", `"Z":{"properties":{"A":{}}}`, `,"readOnlyProperties":[«¦"/properties/Z","/properties/Z/A"»]`), "no-longer-settable $.Z"},
	"cloudformation: not read back": {cloudFormation("VM", `"Z":{"$ref":"#/definitions/Z"}`, `,"definitions":{"Z":{}},"writeOnlyProperties":[«¦"/properties/Z"»]`), "write-only-changed $.Z"},

	"graphql: prose and order":    {`«type Query { a: Int b: ID }¦"x" type Query { b: ID "y" a: Int }»`, ""},
	"graphql: non-null":           {`type Query { a: Int«!¦» b: [Int«!¦»] c: Int«¦!» d: T«!¦» } scalar T`, "became-null $.a; null-element $.b[*]; became-null $.d"},
	"graphql: interface":          {`type Query { n: N } interface N { a: ID «b: ID¦» } type A implements N { a: ID «b: ID¦» }`, "attribute-removed $.b"},
	"graphql: union":              {`type Query { u: U } union U = A | «B¦C» type A { a: ID } type «B¦C» { a: ID }`, "enum-value-removed $.__fragments; enum-value-added $.__typename"},
	"graphql: enum":               {`type Query { a: E b: E } enum E { X «¦Y» }`, "enum-value-added $.a"},
	"graphql: arguments":          {`type Query { a(«x: ID¦y: ID!» z: Int«¦!» w: Int«¦! = 1»): ID }`, "attribute-removed $['a(x:)']; newly-required $['a(y:)']; newly-required $['a(z:)']"},
	"graphql: argument's type":    {`type Query { a(x: «String¦ID»): «String¦ID» }`, "type-changed $['a(x:)']"},
	"graphql: field and its args": {`type Query { «a(x: ID!): P¦b(x: ID!): ID» } «type P { a: ID }¦»`, "attribute-removed $.a"},
	"graphql: another object":     {`type Query { a: «A¦B» } type A { a: ID } type B { b: ID }`, "type-changed $.a"},
	"graphql: input":              {`type Query { a(x: I): ID } input I { or: [I] a: ID«¦!» }`, "newly-required $.a"},
	"graphql: extension":          {`type Query { a: ID «b: ID¦» } «¦extend type Query { b: ID @deprecated }»`, "deprecated $.b"},
	"graphql: SDL to introspection": {`«type Query { a(x: Int! = 1): [ID]! }¦{"__schema":{"queryType":{"name":"Query"},"types":[{"kind":"OBJECT","name":"Query","fields":[{"name":"a",
"args":[{"name":"x","defaultValue":"1","type":{"kind":"NON_NULL","ofType":{"name":"Int"}}}],"type":{"kind":"LIST","ofType":{"name":"ID"}}}]}]}}»`, "became-null $.a"},
}

func TestPublishedModels(t *testing.T) {
	for name, tc := range modelCases {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			before, after := sides(tc.document)
			w.write("model", before)
			w.configure("probes: [{name: p, files: [model]}]")
			w.drift(0, "record")
			w.drift(0, "check", "--fail-on", "info")
			w.write("model", after)
			r := w.report(0, "check", "--fail-on", "never")
			equal(t, strings.Join(r.harmful(), "; "), tc.want)
			accept := []string{"accept"}
			for _, change := range r.harmful() {
				accept = append(accept, r.idOf(t, change))
			}
			if tc.want != "" {
				w.drift(0, accept...)
				w.drift(0, "check", "--fail-on", "warning")
			}
		})
	}
}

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
		"google-discovery": {map[string]string{"a.json": discovery("a", ""), "b.json": discovery("b", lost)}, "GET /vms/{vmsId} 2XX in b:v1: attribute-removed $.size"},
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

func TestABrokenModelSaysWhatToDo(t *testing.T) {
	w := newWorkspace(t)
	for model, want := range map[string]string{
		discovery("a", `"a":{"$ref":"Lost"}`):                                                      `"Lost" names no schema`,
		smithy(awsJSON, `"A":{"target":"b#Lost"}`):                                                 `"b#Lost" is not in the model`,
		smithy(awsJSON, `"A":{"target":"a#L"}`, `"a#L":{"type":"list","member":{"target":"a#L"}}`): "past the limit",
		cloudFormation("VM", `"A":{"$ref":"#/definitions/Lost"}`, ""):                              "points to nothing",
		"type Query {\n a: Lost }":                                                                 `model:1: Query uses the type "Lost"`,
		"type Query {\n a: ID\n \"canary\" }":                                                      "model:3: this is not valid GraphQL",
		"type Query {\n a:\u00a0ID }":                                                              "model:2: this is not valid GraphQL: a character",
		"type Query { a: ID } type Query { b: ID }":                                                "also declares the type Query",
		`query { a(token: "canary") }`:                                                             "no schema is beside them",
		`{"data":{"__schema":{"types":[]}}}`:                                                       "lists no types",
	} {
		before, _ := sides(model)
		w.write("model", before)
		w.drift(2, "diff", "model", "model").says(want).hides("canary")
	}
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
		"one XML item": {queryModel, xml("<Disk><Id>a</Id></Disk>"), xml("<Disk><Size>1</Size></Disk>"), "field-removed $.GetVmResponse.GetVmResult.Disks.Disk[*].Id"},
		"no XML item":  {queryModel, xml(""), xml("text"), "type-changed $.GetVmResponse.GetVmResult.Disks"},
		"graphql":      {`type Query { n: Int! }`, graphQL("{ size: n }", `{"size":1}`), graphQL("{ size: n }", `{"size":null}`), "became-null $.data.size"},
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
