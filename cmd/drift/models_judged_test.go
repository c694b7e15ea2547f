package main

import (
	"fmt"
	"strings"
	"testing"
)

const (
	smithyRef   = `"a#Ref":{"type":"structure","members":{"id":{"target":"~String"},"name":{"target":"~String"}}}`
	smithyImage = `"name":{"target":"~String"}«,"image":{"target":"a#Ref"}¦»«,"note":{"target":"~String"}¦»`
	cloudQuery  = "query Read { vm { name login live image { name } note } }"
)

// lostImage has, in each format, a model whose new release takes away the image that the providers trust, and a note that they do not read.
var lostImage = map[string]string{
	"openapi":   description("paths:" + answering("'/vms/{id}'", "{properties: {name: {type: string}«, image: {properties: {id: {type: string}}}, note: {type: string}¦»}}")),
	"discovery": discovery("a", `"name":{"type":"string"}«,"image":{"type":"object","properties":{"id":{"type":"string"}}},"note":{"type":"string"}¦»`),
	"smithy":    smithy(restJSON, smithyImage, smithyRef),
}

const lostImageGraph = `type Query { vm: Vm! } type Vm { name: String! login: ID! live: Boolean! image: Ref«!¦» note: String«!¦» } type Ref { id: ID! name: String! }`

var graphQLProvider = []string{
	`"net/http"`, "\"net/http\"\n\"strings\"",
	`http.Get("http://127.0.0.1/vms/1")`, "http.Post(\"http://127.0.0.1/api\", \"\", strings.NewReader(`query Read { vm { name image { id } note } }`))",
	"_ = json.NewDecoder(response.Body).Decode(&vm)\n\treturn vm", "var answer struct{ Data struct{ VM VM } }\n_ = json.NewDecoder(response.Body).Decode(&answer)\nreturn answer.Data.VM",
}

func TestTheSourceNamesTheLineThatAModelBreaks(t *testing.T) {
	check := func(w *workspace, want ...string) {
		w.Helper()
		r := w.report(1, "diff", "old", "new", "--source", "p")
		equal(w, r.verdicts(), want)
		equal(w, r.Findings[0].site(), fmt.Sprint("main.go:", lineWith(w.read("p/main.go"), "vm.Image.ID")))
	}
	for name, model := range lostImage {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.writeSides(map[string]string{"model": model})
			w.tinyProvider("p")
			check(w, "breaking attribute-removed $.image panic", "info attribute-removed $.note unread")
			w.drift(1, "diff", "old", "new", "--source", "p").says("panics at main.go:", "guard: if vm.Image != nil")
		})
	}
	t.Run("what is also sent", func(t *testing.T) {
		w := newWorkspace(t)
		w.writeSides(map[string]string{"model": withInput(lostImage["smithy"])})
		w.tinyProvider("p")
		check(w, "breaking attribute-removed $.image panic", "breaking attribute-removed $.note unknown")
	})
	t.Run("cloudformation", func(t *testing.T) {
		w := newWorkspace(t)
		w.writeSides(map[string]string{"model": cloudFormation("VM", `"Name":{},"Zone":{},"Disks":{}«,"Image":{"properties":{"ID":{}}}¦»`, "")})
		w.tinyProvider("p")
		check(w, "breaking attribute-removed $.Image panic")
	})
	t.Run("graphql", func(t *testing.T) {
		w := newWorkspace(t)
		w.writeSides(map[string]string{"model": lostImageGraph})
		w.tinyProvider("p", graphQLProvider...)
		check(w, "breaking became-null $.data.vm.image panic", "info became-null $.data.vm.note unread")
		// A server refuses the query, though nothing reads the field.
		w.write("new/model", strings.Replace(w.read("new/model"), "note: String", "", 1))
		check(w, "breaking became-null $.data.vm.image panic", "breaking attribute-removed $.data.vm.note unknown")
	})
}

// awsProvider calls GetVm, and not ListVms, through a stand-in for a service of AWS's SDK.
func (w *workspace) awsProvider(service string) {
	w.Helper()
	module := "github.com/aws/aws-sdk-go-v2/service/" + service
	w.write("sdk/go.mod", "module "+module+"\n\ngo 1.24\n")
	w.write("sdk/api.go", "package "+service+`
type Client struct{}
type Ref struct{ Id string }
type GetVmInput struct{}
type GetVmOutput struct{ Name *string; Image *Ref; Note *string }
type ListVmsOutput struct{}
func (*Client) GetVm(*GetVmInput) (*GetVmOutput, error) { return nil, nil }
func (*Client) ListVms() (*ListVmsOutput, error) { return nil, nil }
`)
	w.write("p/go.mod", fmt.Sprintf("module example.test/p\n\ngo 1.24\n\nrequire %s v1.0.0\n\nreplace %[1]s => ../sdk\n", module))
	w.write("p/main.go", `package main

import sdk "`+module+`"

func main() {
	if vm, err := new(sdk.Client).GetVm(&sdk.GetVmInput{}); err == nil {
		println(vm.Image.Id)
	}
}
`)
}

func TestAnOperationThatIsNeverCalledPagesNobody(t *testing.T) {
	w := newWorkspace(t)
	model := smithy(awsJSON, smithyImage, smithyRef, disk, `"a#ListVms":{"type":"operation","output":{"target":"a#Disk"}}`, `"a#StopVm":{"type":"operation"}`)
	w.writeSides(map[string]string{"model": strings.Replace(model, `"read":`, `"list":{"target":"a#ListVms"},«"delete":{"target":"a#StopVm"},¦»"read":`, 1)})
	verdicts := func() string { return sorted(w.report(1, "diff", "old", "new", "--source", "p").verdicts()) }

	w.awsProvider("cloud")
	equal(t, verdicts(), "breaking attribute-removed $.image panic; info attribute-removed $.Size unread; info attribute-removed $.note unread; info resource-removed $ unread")
	w.write("p/more.go", `package main; var byName = []string{"ListVms", "StopVm"}`)
	contains(t, verdicts(), "breaking attribute-removed $.Size unknown", "breaking resource-removed $")

	// Another service's operation of the same name shows nothing, either way.
	w.write("p/more.go", "package main")
	w.awsProvider("edge")
	equal(t, verdicts(), "breaking attribute-removed $.Size unknown; breaking attribute-removed $.image unknown; breaking attribute-removed $.note unknown; breaking resource-removed $")

	w.writeSides(map[string]string{"model": strings.ReplaceAll(discovery("a", `"a":{"type":"any"}«,"b":{"type":"any"}¦»`), "vms", "racks")})
	w.tinyProvider("p")
	equal(t, verdicts(), "breaking attribute-removed $.b unknown")
}

func TestAModelsChangeIsTriedOnTheProvider(t *testing.T) {
	removed := []string{"breaking attribute-removed $.image panic", "info attribute-removed $.note unread"}
	for name, tc := range map[string]struct {
		model, variable, value string
		want                   []string
	}{
		"discovery": {model: lostImage["discovery"], want: removed},
		"restJson1": {model: lostImage["smithy"], want: removed},
		"also sent": {model: withInput(lostImage["smithy"]), want: []string{removed[0], "breaking attribute-removed $.note unknown"}},
		"awsJson":   {smithy(awsJSON, smithyImage, smithyRef), "CLOUD_TARGET", "Cloud.GetVm", removed},
		"graphql":   {lostImageGraph, "CLOUD_QUERY", cloudQuery, []string{"breaking became-null $.data.vm.image panic", "info became-null $.data.vm.note unread"}},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCloud(t)
			c.answers.Store("/", soundVM)
			c.answers.Store("/api", `{"data":{"vm":`+soundVM+`}}`)
			before, after := sides(tc.model)
			c.write("vendor/model", before)
			if tc.variable != "" {
				c.setenv(tc.variable, tc.value)
			}
			if name == "graphql" {
				c.write("vendor/read.graphql", cloudQuery)
			}
			c.refresh("state: state.json, endpoints: [CLOUD_URL]", "- {name: model, files: [vendor]}")
			c.drift(0, "record")
			c.write("vendor/model", after)
			r := c.report(1, "check", "model")
			equal(t, r.verdicts(), tc.want)
			equal(t, fmt.Sprint(r.Findings[0].Proven, " ", r.Findings[0].site()), "true "+cloudLine("crashes on a null image"))
		})
	}
}

func TestProveSaysWhichModelAllowsACrash(t *testing.T) {
	allowed := func(c *cloud) (list []string) {
		c.Helper()
		for _, f := range c.report(1, "prove", "--resource", "cloud_vm.a").Findings {
			if f.Severity == "breaking" && strings.HasSuffix(f.Path, ".image") {
				list = append(list, f.Change+" "+f.Because)
			}
		}
		return list
	}
	t.Run("a snapshot", func(t *testing.T) {
		c := newCloud(t)
		model, _ := sides(lostImage["discovery"])
		c.write("model", model)
		c.refresh("state: state.json, endpoints: [CLOUD_URL]", "- {name: model, files: [model]}")
		c.drift(0, "record", "model")
		equal(t, allowed(c), []string{"absent allowed by snapshots/model.json, which requires hardly any field"})
	})
	t.Run("a schema in the source", func(t *testing.T) {
		c := newCloud(t)
		c.answers.Store("/api", `{"data":{"vm":`+soundVM+`}}`)
		c.setenv("CLOUD_QUERY", cloudQuery)
		_, model := sides(lostImageGraph)
		c.tinyProvider("p")
		c.write("p/schema.graphql", model)
		c.refresh("state: state.json, endpoints: [CLOUD_URL]", "source: p")
		equal(t, allowed(c), []string{"null allowed by p/schema.graphql"})
	})
}

func TestScanRanksWhatAModelAllowsBehindWhatWasSeen(t *testing.T) {
	w := newWorkspace(t)
	w.tinyProvider("p")
	model, _ := sides(smithy(restJSON, `"name":{"target":"~String"},"image":{"target":"a#Ref"},"zone":{"target":"a#Ref"}`, smithyRef))
	w.write("p/api/cloud.json", model)
	w.write("p/api/broken.json", strings.Replace(model, `"a#Ref":`, `"a#Other":`, 1))
	w.write("p/testdata/vm.yaml", cassette(get("/vms/1", `{"name":"a","image":{"id":"1"},"zone":null}`)))
	r := w.report(1, "scan", "p")
	equal(t, r.of("breaking"), []string{"unguarded-seen-missing $.Disks", "unguarded-seen-missing $.Zone", "unguarded-allowed $.Image"})
	equal(t, r.Findings[2].Message, "main.VM.Image is trusted without a guard, but is allowed to be absent by p/api/cloud.json, which requires hardly any field")
	contains(t, fmt.Sprint(r.Notices), "a model in the source was not used", "broken.json")

	w.write("p/api/cloud.json", strings.Replace(model, `"image":{`, `"image":{"traits":{"smithy.api#required":{}},`, 1))
	lacks(t, fmt.Sprint(w.report(1, "scan", "p").harmful()), "Image")

	w.tinyProvider("q", graphQLProvider...)
	_, model = sides(lostImageGraph)
	w.write("q/schema.graphql", model)
	w.drift(1, "scan", "q").says("Image is trusted without a guard, but is allowed to be null by q/schema.graphql")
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
	w := newWorkspace(t)
	w.write("sdk/go.mod", "module example.test/sdk\n\ngo 1.24\n")
	w.write("sdk/sdk.go", routeSDK)
	w.write("p/go.mod", "module example.test/p\n\ngo 1.24\n\nrequire example.test/sdk v0.0.0\n\nreplace example.test/sdk => ../sdk\n")
	w.write("p/main.go", `package main
import ("net/http"; "example.test/sdk")
func main() { sdk.GetDisk("1"); sdk.AwaitPool("1"); http.Get("/v1/keys/1") }`)
	w.write("p/tagged.go", "//go:build extra\npackage main\nimport \"example.test/sdk\"\nvar _ = sdk.GetZone")
	old := "openapi: 3.0.3\npaths:\n  /v1/kept: {get: {responses: {204: {}}}}\n"
	w.write("new.yaml", old)
	for _, name := range []string{"disks", "nets", "pools", "keys", "zones", "unheard-ofs"} {
		old += "  /v1/" + name + "/{id}: {get: {responses: {204: {}}}}\n"
	}
	w.write("old.yaml", old)
	var lowered []string
	for _, f := range w.report(1, "diff", "old.yaml", "new.yaml", "--source", "p").Findings {
		if f.Severity == "info" {
			lowered = append(lowered, f.Contracts[0]+" "+f.Impact)
		}
	}
	equal(t, lowered, []string{"GET /v1/nets/{id} 204 unread"})
}
