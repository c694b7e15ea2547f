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

// lostImage has, in each format, a model whose new release takes away the image that the
// providers trust, and a note that they do not read.
var lostImage = map[string]string{
	"discovery": discovery("a", `"name":{"type":"string"}«,`+
		`"image":{"type":"object","properties":{"id":{"type":"string"}}},"note":{"type":"string"}¦»`),
	"smithy": smithy(restJSON, smithyImage, smithyRef),
}

const lostImageGraph = `type Query { vm: Vm! }
type Vm { name: String! login: ID! live: Boolean! image: Ref«!¦» note: String«!¦» }
type Ref { id: ID! name: String! }`

var graphQLProvider = []string{
	`"net/http"`, "\"net/http\"\n\"strings\"",
	`http.Get("http://127.0.0.1/vms/1")`,
	"http.Post(\"http://127.0.0.1/api\", \"\", strings.NewReader(`query Read { vm { name image { id } note } }`))",
	"_ = json.NewDecoder(response.Body).Decode(&vm)\n\treturn vm",
	"var answer struct{ Data struct{ VM VM } }\n" +
		"_ = json.NewDecoder(response.Body).Decode(&answer)\nreturn answer.Data.VM",
}

func TestTheSourcesQueriesAreJudgedAgainstAGraphQLSchema(t *testing.T) {
	w := newWorkspace(t)
	w.writeSides(map[string]string{"model": lostImageGraph})
	w.tinyProvider("p", graphQLProvider...)
	const crash = "breaking became-null $.data.vm.image panic"
	r := w.report(1, "diff", "old", "new", "--source", "p")
	equal(t, r.verdicts(), []string{crash, "info became-null $.data.vm.note unread"})
	equal(t, r.Findings[0].site(), fmt.Sprint("main.go:", lineWith(w.read("p/main.go"), "vm.Image.ID")))

	// A server refuses the query, though nothing reads the field.
	w.write("new/model", strings.Replace(w.read("new/model"), "note: String", "", 1))
	r = w.report(1, "diff", "old", "new", "--source", "p")
	equal(t, r.verdicts(), []string{crash, "breaking attribute-removed $.data.vm.note unknown"})
}

func TestAModelsChangeIsTriedOnTheProvider(t *testing.T) {
	removed := []string{"breaking attribute-removed $.image panic", "warning attribute-removed $.note unread"}
	for name, tc := range map[string]struct {
		model, variable, value string
		want                   []string
	}{
		"discovery": {model: lostImage["discovery"], want: removed},
		"restJson1": {model: lostImage["smithy"], want: removed},
		"also sent": {
			model: withInput(lostImage["smithy"]),
			want:  []string{removed[0], "breaking attribute-removed $.note unknown"},
		},
		"awsJson": {
			model: smithy(awsJSON, smithyImage, smithyRef), variable: "CLOUD_TARGET", value: "Cloud.GetVm", want: removed,
		},
		"graphql": {
			model: lostImageGraph, variable: "CLOUD_QUERY", value: cloudQuery,
			want: []string{"breaking became-null $.data.vm.image panic", "warning became-null $.data.vm.note unread"},
		},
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
	const members = `"name":{"target":"~String"},"image":{"target":"a#Ref"},"zone":{"target":"a#Ref"}`
	model, _ := sides(smithy(restJSON, members, smithyRef))
	w.write("p/api/cloud.json", model)
	w.write("p/api/broken.json", strings.Replace(model, `"a#Ref":`, `"a#Other":`, 1))
	w.write("p/testdata/vm.yaml", cassette(get("/vms/1", `{"name":"a","image":{"id":"1"},"zone":null}`)))
	r := w.report(1, "scan", "p")
	equal(t, r.of("breaking"), []string{
		"unguarded-seen-missing $.Disks", "unguarded-seen-missing $.Zone", "unguarded-allowed $.Image",
	})
	equal(t, r.Findings[2].Message, "main.VM.Image is trusted without a guard, but is allowed to be absent "+
		"by p/api/cloud.json, which requires hardly any field")
	contains(t, fmt.Sprint(r.Notices), "a model in the source was not used", "broken.json")

	w.write("p/api/cloud.json", strings.Replace(model, `"image":{`, `"image":{"traits":{"smithy.api#required":{}},`, 1))
	lacks(t, fmt.Sprint(w.report(1, "scan", "p").harmful()), "Image")

	w.tinyProvider("q", graphQLProvider...)
	_, model = sides(lostImageGraph)
	w.write("q/schema.graphql", model)
	w.drift(1, "scan", "q").says("Image is trusted without a guard, but is allowed to be null by q/schema.graphql")
}
