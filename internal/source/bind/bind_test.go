package bind_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drift/drift/internal/finding/ignore"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/bind"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/program/programtest"
	"github.com/drift/drift/internal/source/wire"
	"github.com/drift/drift/internal/support/formattest"
	"github.com/drift/drift/internal/support/moduletest"
)

const provider = `package p

import ("encoding/json"; "fmt"; "io"; "net/http")

type Droplet struct { ID int; Name string; Region *struct{ Slug string } }

type (
	dropletRoot struct{ Droplet *Droplet }
	dropletList struct{ Droplets []Droplet }
	volumeRoot  struct{ Volume *struct{ Label string; Gigabytes int } }
	lookalike   struct{ ID int; Name, Size, Status string }
	account     struct{ Email, Team, Plan string }
)

func do(method, url string, into any) {
	request, _ := http.NewRequest(method, url, nil)
	response, _ := http.DefaultClient.Do(request)
	body, _ := io.ReadAll(response.Body)
	json.Unmarshal(body, into)
}

func get(id int) { var v dropletRoot; do("GET", fmt.Sprintf("v2/droplets/%d", id), &v); println(v.Droplet.Region.Slug) }
func list() { var v dropletList; do("GET", "v2/droplets?per_page=9", &v); println(v.Droplets[0].Name) }
func volume(id string) { var v volumeRoot; do("GET", "v2/volumes/"+id, &v) }
func anything(url string) { var v lookalike; do("GET", url, &v) }
func me() { var v account; do("GET", "v2/account", &v) }
`

const droplet = `{"id":1,"name":"a","region":{"slug":"b"}}`

var strengths = map[bind.Strength]string{bind.Plausible: "plausible", bind.Likely: "likely", bind.Certain: "certain"}

func describe(bindings []bind.Binding) string {
	var described []string
	for _, b := range bindings {
		described = append(described, fmt.Sprint(bind.TypeName(b.Root.Type), " ", strengths[b.Strength], " at ", b.Anchor))
	}
	slices.Sort(described)
	return strings.Join(described, "; ")
}

func TestBinder(t *testing.T) {
	t.Parallel()
	p := programtest.Load(t, moduletest.Files{"p.go": provider})
	origins := flow.Analyse(t.Context(), p, wire.NewMappers(p)).Origins
	binder := bind.New(origins, []bind.Override{{Contract: ignore.NewPattern("/gateway"), Type: "p.volumeRoot"}})
	t.Run("bindings", func(t *testing.T) { testBindings(t, binder) })
	t.Run("responses", func(t *testing.T) { testResponses(t, binder) })
}

func testBindings(t *testing.T, binder *bind.Binder) {
	for name, tc := range map[string]struct{ path, body, want string }{
		"the example in doc.go": {
			"/v2/droplets/1", `{"droplet":` + droplet + `}`, "p.dropletRoot certain at $; p.lookalike plausible at $.droplet",
		},
		"under a base URL":      {"/api/v2/account", `{"email":"a","team":"b"}`, "p.account certain at $"},
		"few keys, but a route": {"/v2/account", `{"email":"a","x":1,"y":1,"z":1}`, "p.account likely at $"},
		"an unwrapped envelope": {"/v2/account", `{"data":{"email":"a","team":"b"}}`, "p.account certain at $.data"},
		"a route without keys":  {"/v2/account", `{"code":1,"message":"a","trace":"b"}`, ""},
		"keys without a route":  {"/v2/things/1", `{"id":1,"name":"a","size":"b","status":"c"}`, "p.lookalike certain at $"},
		"keys on another route": {"/v2/members/1", `{"email":"a","team":"b","plan":"c"}`, ""},
		"a longer route":        {"/v2/account/owner", `{"email":"a","team":"b","plan":"c"}`, "p.account likely at $"},
		"an override":           {"/gateway", `{"email":"a"}`, "p.volumeRoot certain at $"},
	} {
		contract := formattest.Read(t, formattest.HAR(formattest.Get{Path: tc.path, Body: tc.body})).Sorted()[0]
		if got := describe(binder.Bind(bind.Subject{ID: contract.ID, Root: contract.Root})); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func testResponses(t *testing.T, binder *bind.Binder) {
	requests := map[string]string{}
	var resourcePaths []string
	for _, r := range binder.Responses {
		if request, known := r.Request(); known {
			requests[bind.TypeName(r.Root.Type)] = request.String()
		}
		r.Root.Walk(func(place *flow.Place) {
			if resource := binder.Resources.Above(place); resource != nil && place.Path.Key() == "Slug" {
				for _, shared := range binder.Resources.Places(resource.Type) {
					resourcePaths = append(resourcePaths, shared.Path.String())
				}
			}
		})
	}
	want := map[string]string{
		"p.dropletRoot": "GET v2/droplets/{}",
		"p.dropletList": "GET v2/droplets",
		"p.volumeRoot":  "GET v2/volumes/{}",
		"p.account":     "GET v2/account",
	}
	if difference := cmp.Diff(want, requests); difference != "" {
		t.Errorf("requests: -want +got:\n%s", difference)
	}
	slices.Sort(resourcePaths)
	if difference := cmp.Diff([]string{"$.Droplet", "$.Droplets[*]"}, resourcePaths); difference != "" {
		t.Errorf("the places of Droplet: -want +got:\n%s", difference)
	}
}

func TestTheWordsThatTheSourceIsSearchedFor(t *testing.T) {
	t.Parallel()
	for call, want := range map[schema.Call]string{
		{Route: "/v2/droplets/{id}"}:                  "droplets",
		{Route: "/v2/zones/primary"}:                  "primary zones",
		{Route: "/api/v2/{id}"}:                       "",
		{Route: "/", Operation: "Cloud.GetVm"}:        "GetVm",
		{Route: "/", Operation: "Action=DescribeVms"}: "DescribeVms",
	} {
		var words []string
		for _, search := range bind.Calls(schema.ID{Call: call}, &schema.Node{}) {
			words = append(words, search.Word)
		}
		if got := strings.Join(words, " "); got != want {
			t.Errorf("%v: got %q, want %q", call, got, want)
		}
	}
}
