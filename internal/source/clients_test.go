package source_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/support/formattest"
	"github.com/drift/drift/internal/support/moduletest"
)

const clients = `package main

import ("encoding/json"; "fmt"; "net/http"; "os"; "runtime"; "strings")

type Image struct{ Name string }

func use[T any](v T) { _ = any(v) == nil }

func get(path string, into any) {
	response, _ := http.Get(os.Args[1] + path)
	_ = json.NewDecoder(response.Body).Decode(into)
}

func unwrap(path, key string, into any) {
	var outer map[string]json.RawMessage
	response, _ := http.Get(os.Args[1] + path)
	_ = json.NewDecoder(response.Body).Decode(&outer)
	_ = json.Unmarshal(outer[key], into)
}

func policies() {
	var p struct { Trace, Took, ID, Name string; Image *Image }
	unwrap("/v1/policies/1", "data", &p)
	use(p.Image.Name)
}

func teams() {
	var t struct { ID, Name string; Image *Image }
	get("/v1/teams/1", &struct{ Result any }{&t})
	use(t.Image.Name)
}

func zones() {
	z := &Image{}
	get("/v1/zones/1", &z)
	use(z.Name)
}

func rules() {
	var r struct { Trace, Took string; Image *Image }
	get("/v1/rules/1", &r)
}

type reply struct{ OK *Image }

func parse(path string) *reply {
	response, _ := http.Get(os.Args[1] + path)
	r := &reply{}
	if strings.Contains(response.Header.Get("Content-Type"), "json") && response.StatusCode == 200 {
		var body Image
		_ = json.NewDecoder(response.Body).Decode(&body)
		r.OK = &body
	}
	return r
}

func images() {
	use(parse("/v1/images/1").OK.Name)
}

func icons() {
	if r := parse("/v1/icons/1"); r.OK != nil {
		use(r.OK.Name)
	}
}

func jobs() {
	var j struct { ID string; Mounts map[string]*Image; Notes map[string]string; Extra map[string]any }
	get("/v1/jobs/1", &j)
	fmt.Fprint(os.Stderr, j.ID) // read.
	fmt.Fprint(os.Stderr, j.Extra, j.Notes["owner"])
	for _, v := range j.Mounts {
		use(v.Name)
	}
}

type Contact struct { Boss, Deputy *Contact; Image *Image }

func (c *Contact) UnmarshalJSON(data []byte) error {
	var members map[string]any
	_ = json.Unmarshal(data, &members)
	if member, ok := members["boss"].(map[string]any); ok {
		part, _ := json.Marshal(member)
		_ = json.Unmarshal(part, &c.Boss)
	}
	if member, ok := members["image"].(map[string]any); ok {
		part, _ := json.Marshal(member)
		_ = json.Unmarshal(part, &c.Image)
	}
	return nil
}

func contacts() {
	var c Contact
	get("/v1/contacts/1", &c)
	use(c.Boss.Image.Name)
}

type Node struct { Wrapped *Node; Leaf *Image }

func (n *Node) UnmarshalJSON(data []byte) error {
	if len(os.Args) > 3 {
		return json.Unmarshal(data, &n.Wrapped)
	}
	return json.Unmarshal(data, &n.Leaf)
}

func nodes() {
	var n Node
	get("/v1/nodes/1", &n)
	use(n.Leaf.Name)
}

type OldJob struct{ ID int; Mounts, Notes, Extra any }

func Unused() (j *OldJob) { get("/v1/jobs/1", &j); return j }

func main() {
	defer func() {
		for depth, cause := 2, recover(); cause != nil; depth++ {
			if _, file, line, _ := runtime.Caller(depth); strings.HasSuffix(file, "/main.go") {
				fmt.Print("main.go:", line)
				return
			}
		}
	}()
	map[string]func(){
		"policies": policies, "teams": teams, "zones": zones,
		 "rules": rules, "images": images, "icons": icons, "jobs": jobs, "contacts": contacts, "nodes": nodes,
	}[os.Args[2]]()
}
`

// Each client is really run on the changed answer, and must panic where the analysis says, and only there.
func TestClientsAreJudgedAsTheyRun(t *testing.T) {
	t.Parallel()
	const oneJob = `{"id":"a","mounts":{"logs":{"name":"n"},"work":{"name":"n"}},` +
		`"notes":{"owner":"o","n":"1"},"extra":{"size":1,"deep":{"on":true}}}`
	job := func(old, changed string) string { return strings.Replace(oneJob, old, "«"+old+"¦"+changed+"»", 1) }
	cases := []struct{ name, client, sides, want string }{
		{
			"an envelope whose other keys the type has", "policies",
			`{"trace":"t","took":"1","data":{"id":"a","name":"n"«,"image":{"name":"i"}¦»}}`, "breaking panic",
		},
		{
			"an envelope that points to the variable", "teams",
			`{"result":{"id":"a","name":"n","image":«{"name":"i"}¦null»}}`, "breaking panic",
		},
		{
			"an envelope too deep to be found", "rules",
			`{"trace":"t","took":"1","data":{"item":{"id":"a","image":«{"name":"i"}¦null»}}}`, "breaking unknown",
		},
		{"a null for a pointer that was set", "zones", `«{"name":"i"}¦null»`, "breaking panic"},
		{"a page that is not decoded", "images", `«{"name":"i"}¦<html><body>Wait</body></html>»`, "breaking panic"},
		{"the same, with a guard", "icons", `«{"name":"i"}¦<html><body>Wait</body></html>»`, "warning zero-value"},
		{"members that are encoded again", "contacts", `{"boss":{"image":«{"name":"i"}¦null»}}`, "breaking panic"},
		{"a union that has itself as a variant", "nodes", `{"name":«"i"¦null»}`, "warning zero-value"},
		{"a key of a map", "jobs", job(`"logs":{"name":"n"},`, ``), "info zero-value"},
		{"a value of a map", "jobs", job(`{"name":"n"}`, `null`), "breaking panic"},
		{"a document in a map", "jobs", job(`"size":1,`, ``), "info zero-value"},
		{"a key that is looked up", "jobs", job(`"owner":"o",`, ``), "warning zero-value"},
		{"a field beside a client that is not used", "jobs", job(`"a"`, `null`), "warning zero-value"},
	}
	dir := moduletest.Write(t, moduletest.Files{"main.go": clients})
	run := build(t, dir)
	var findings []*finding.Finding
	for _, tc := range cases {
		// Without a media type, a bare null would be taken for text.
		answer := func(body string) string {
			har := recording("/v1/"+tc.client+"/1", body)
			if body != "null" {
				return har
			}
			return strings.Replace(har, `"text":`, `"mimeType":"application/json","text":`, 1)
		}
		before, after := formattest.Sides(tc.sides)
		found := compare(t, answer(before), answer(after))
		if len(found) == 0 {
			t.Fatalf("%s: the comparison finds nothing", tc.name)
		}
		findings = append(findings, found[0])
	}
	check(t, judge(t, checkout(dir), findings))
	for i, tc := range cases {
		f := findings[i]
		_, after := formattest.Sides(tc.sides)
		predicted := ""
		if f.Impact == finding.Panic {
			predicted = firstSite(f)
		}
		happened := run(func(string) string { return after }, tc.client)
		if got := fmt.Sprint(f.Severity, " ", f.Impact); got != tc.want || happened != predicted {
			t.Errorf("%s: got %s (%s%s), want %s; a run panics at %q", tc.name, got, predicted, f.Doubt, tc.want, happened)
		}
	}
	if read := findings[len(findings)-1].ReadAt; read == nil || read.Line != moduletest.LineWith(clients, "// read.") {
		t.Errorf("the id is said to be read at %v", read)
	}
}
