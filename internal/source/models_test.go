package source_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/formattest"
	"github.com/drift/drift/internal/support/moduletest"
)

// These are models in which «old¦new» marks what a release changes. The providers trust the image and ignore the note.
const (
	openAPIModel = `openapi: 3.2.0
paths:
  /vms/{id}: {get: {responses: {200: {content: {application/json: {schema: {properties: {
    name: {type: string}«, image: {properties: {id: {type: string}}}, note: {type: string}¦»}}}}}}}}
`
	cloudFormationModel = `{"typeName":"Acme::Cloud::VM","primaryIdentifier":["/properties/Id"],"properties":{
"Id":{"type":"string"},"Name":{},"Zone":{},"Disks":{}«,"Image":{"properties":{"ID":{}}}¦»}}`
)

func discoveryModel(collection, properties string) string {
	return fmt.Sprintf(`{"kind":"discovery#restDescription","name":"a","version":"v1","revision":"«1¦2»","servicePath":"",
"resources":{"%s":{"methods":{"get":{"httpMethod":"GET","path":"{+name}","flatPath":"%[1]s/{%[1]sId}",
"response":{"$ref":"Vm"}}}}},"schemas":{"Vm":{"type":"object","properties":{%s}}}}`, collection, properties)
}

// smithyModel has the operation GetVm, with some of the text replaced. ~ stands for the prelude.
func smithyModel(replacements ...string) string {
	const model = `{"smithy":"2.0","shapes":{
"a#Cloud":{"type":"service","resources":[{"target":"a#Machine"}],"traits":{"aws.protocols#restJson1":{}}},
"a#Machine":{"type":"resource","read":{"target":"a#GetVm"}},
"a#GetVm":{"type":"operation","output":{"target":"a#Vm"},"traits":{"~http":{"method":"GET","uri":"/vms/{id}"}}},
"a#Vm":{"type":"structure","members":{
"name":{"target":"~String"}«,"image":{"target":"a#Ref"},"note":{"target":"~String"}¦»}},
"a#Ref":{"type":"structure","members":{"id":{"target":"~String"},"name":{"target":"~String"}}}}}`
	return strings.ReplaceAll(strings.NewReplacer(replacements...).Replace(model), "~", "smithy.api#")
}

func judgedModel(t *testing.T, dir, model string) []*finding.Finding {
	t.Helper()
	before, after := formattest.Sides(model)
	return judged(t, dir, before, after)
}

func TestTheSourceNamesTheLineThatAModelBreaks(t *testing.T) {
	t.Parallel()
	const crash = "breaking attribute-removed $.image panic"
	removed := []string{crash, "info attribute-removed $.note unread"}
	dir := tiny(t)
	for name, tc := range map[string]struct {
		model string
		want  []string
	}{
		"openapi": {openAPIModel, removed},
		"smithy":  {smithyModel(), removed},
		"discovery": {
			discoveryModel("vms", `"name":{"type":"string"}«,"note":{"type":"string"},
"image":{"type":"object","properties":{"id":{"type":"string"}}}¦»`),
			removed,
		},
		"what is also sent": {
			smithyModel(`"output":`, `"input":{"target":"a#Vm"},"output":`),
			[]string{crash, "breaking attribute-removed $.note unknown"},
		},
		"cloudformation": {cloudFormationModel, []string{"breaking attribute-removed $.Image panic"}},
	} {
		t.Run(name, func(t *testing.T) {
			findings := judgedModel(t, dir, tc.model)
			equal(t, verdicts(findings), tc.want)
			equal(t, firstSite(findings[0]), fmt.Sprint("main.go:", moduletest.LineWith(tinyProvider, "vm.Image.ID")))
			equal(t, findings[0].Sites[0].Guard, "if vm.Image != nil")
		})
	}
}

// withSDK writes a provider beside a module that it requires, and returns the provider's folder.
func withSDK(t *testing.T, module string, files moduletest.Files) string {
	t.Helper()
	const provider = "module example.test/p\n\ngo 1.24\n\nrequire %s v1.0.0\n\nreplace %[1]s => ../sdk\n"
	files["sdk/go.mod"] = "module " + module + "\n\ngo 1.24\n"
	files["p/go.mod"] = fmt.Sprintf(provider, module)
	dir := t.TempDir()
	files.WriteTo(t, dir)
	return filepath.Join(dir, "p")
}

// awsProvider calls GetVm, and not ListVms, through a stand-in for a service of AWS's SDK.
func awsProvider(t *testing.T, service, moreCode string) string {
	t.Helper()
	module := "github.com/aws/aws-sdk-go-v2/service/" + service
	return withSDK(t, module, moduletest.Files{
		"sdk/api.go": "package " + service + `
type Client struct{}
type Ref struct{ Id string }
type GetVmInput struct{}
type GetVmOutput struct{ Name *string; Image *Ref; Note *string }
type ListVmsOutput struct{}
func (*Client) GetVm(*GetVmInput) (*GetVmOutput, error) { return nil, nil }
func (*Client) ListVms() (*ListVmsOutput, error) { return nil, nil }
`,
		"p/main.go": `package main

import sdk "` + module + `"

func main() {
	if vm, err := new(sdk.Client).GetVm(&sdk.GetVmInput{}); err == nil {
		println(vm.Image.Id)
	}
}
` + moreCode,
	})
}

func TestAnOperationThatIsNeverCalledPagesNobody(t *testing.T) {
	t.Parallel()
	model := smithyModel(
		"restJson1", "awsJson1_1",
		`"read":`, `"list":{"target":"a#ListVms"},«"delete":{"target":"a#StopVm"},¦»"read":`,
		`"a#Ref":`, `"a#ListVms":{"type":"operation","output":{"target":"a#Disk"}},"a#StopVm":{"type":"operation"},
"a#Disk":{"type":"structure","members":{
"Id":{"target":"~String","traits":{"~required":{}}}«,"Size":{"target":"~Long"}¦»}},"a#Ref":`,
	)
	sorted := func(dir string) []string { return collect.SortedUnion(verdicts(judgedModel(t, dir, model))) }
	equal(t, sorted(awsProvider(t, "cloud", "")), []string{
		"breaking attribute-removed $.image panic",
		"info attribute-removed $.Size unread",
		"info attribute-removed $.note unread",
		"info resource-removed $ unread",
	})
	spelled := awsProvider(t, "cloud", `var byName = []string{"ListVms", "StopVm"}`)
	says(t, sorted(spelled), "breaking attribute-removed $.Size unknown", "breaking resource-removed $")

	// Another service's operation of the same name shows nothing, either way.
	equal(t, sorted(awsProvider(t, "edge", "")), []string{
		"breaking attribute-removed $.Size unknown",
		"breaking attribute-removed $.image unknown",
		"breaking attribute-removed $.note unknown",
		"breaking resource-removed $",
	})

	// Nor does a route that no SDK spells.
	model = discoveryModel("racks", `"a":{"type":"any"}«,"b":{"type":"any"}¦»`)
	equal(t, sorted(tiny(t)), []string{"breaking attribute-removed $.b unknown"})
}

const routeSDK = `package sdk

import ("encoding/json"; "fmt"; "net/http")

type Thing struct{ Size *int }

func get(route, id string) (t Thing) {
	response, _ := http.Get(fmt.Sprintf(route, id))
	_ = json.NewDecoder(response.Body).Decode(&t)
	return t
}

func GetDisk(id string) Thing { return get("/v1/disks/%s", id) }
func GetNet(id string) Thing { return get("/v1/nets/%s", id) }
func GetPool(id string) Thing { return get("/v1/pools/%s", id) }
func AwaitPool(id string) Thing { return GetPool(id) }
func GetKey(id string) Thing { return get("/v1/keys/%s", id) }
func GetZone(id string) Thing { return get("/v1/zones/%s", id) }
`

func TestARouteThatOnlyTheSDKKnowsAlertsNobody(t *testing.T) {
	t.Parallel()
	dir := withSDK(t, "example.test/sdk", moduletest.Files{
		"sdk/sdk.go": routeSDK,
		"p/main.go": `package main
import ("net/http"; "example.test/sdk")
func main() { sdk.GetDisk("1"); sdk.AwaitPool("1"); http.Get("/v1/keys/1") }`,
		"p/tagged.go": "//go:build extra\npackage main\nimport \"example.test/sdk\"\nvar _ = sdk.GetZone",
	})
	const after = "openapi: 3.0.3\npaths:\n  /v1/kept: {get: {responses: {204: {}}}}\n"
	before := after
	for _, name := range []string{"disks", "nets", "pools", "keys", "zones", "unheard-ofs"} {
		before += "  /v1/" + name + "/{id}: {get: {responses: {204: {}}}}\n"
	}
	var lowered []string
	for _, f := range judged(t, dir, before, after) {
		if f.Severity == finding.Info {
			lowered = append(lowered, fmt.Sprint(f.Contracts[0], " ", f.Impact))
		}
	}
	equal(t, lowered, []string{"GET /v1/nets/{id} 204 unread"})
}
