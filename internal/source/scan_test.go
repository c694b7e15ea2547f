package source_test

import (
	"fmt"
	"testing"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source"
	"github.com/drift/drift/internal/support/formattest"
	"github.com/drift/drift/internal/support/moduletest"
)

func scan(t *testing.T, dir string, sets ...*schema.Set) source.Survey {
	t.Helper()
	survey, err := checkout(dir).Scan(t.Context(), sets)
	check(t, err)
	return survey
}

func TestScanRanksByWhatHasBeenSeen(t *testing.T) {
	t.Parallel()
	seen := formattest.Read(t, recording("/vms/1", `{"name":"a","image":null,"zone":{"id":"1"},"disks":[]}`))
	var got []string
	for _, f := range source.Rank(scan(t, tiny(t), seen).Findings()) {
		got = append(got, fmt.Sprint(f.Rule, " ", f.Path, " ", f.After))
	}
	equal(t, got, []string{
		"unguarded-seen-missing $.Disks empty",
		"unguarded-seen-missing $.Image null",
		"unguarded-unobserved $.Disks[*].Size trusted",
		"unguarded $.Zone trusted",
	})
}

func TestScanMergesFieldsOfOneLine(t *testing.T) {
	t.Parallel()
	survey := scan(t, tiny(t, "println(vm.Image.ID)", "println(vm.Image.ID, vm.Backup.ID)"))
	ranked := source.Rank(survey.Findings())
	equal(t, len(ranked), 3)
	equal(t, fmt.Sprint(ranked[0].Path, " ", ranked[0].Also[0].Path), "$.Backup $.Image")
	equal(t, []int{survey.Entries, survey.Unfinished, survey.Responses, survey.Followed}, []int{1, 0, 1, 1})
}

func TestCheckoutsDifferOnlyByTheHazardsAdded(t *testing.T) {
	t.Parallel()
	const use = "println(vm.Zone.ID)"
	old := scan(t, tiny(t)).Hazards
	for name, c := range map[string]struct {
		edits []string
		want  string
	}{
		"moved":         {[]string{"func main() {", "\n\nfunc main() { read() }\n\nfunc read() {"}, ""},
		"edited":        {[]string{use, "println(1, vm.Zone.ID)"}, ""},
		"another field": {[]string{use, "println(vm.Backup.ID)"}, "println(vm.Backup.ID)"},
		"a second use":  {[]string{use, "print(vm.Zone.ID)\n" + use}, "print(vm.Zone.ID)"},
		"beside one that got its guard": {
			[]string{use, "if vm.Zone != nil {\n" + use + "\n}\nprint(vm.Zone.ID)"}, "print(vm.Zone.ID)",
		},
	} {
		dir := tiny(t, c.edits...)
		got := ""
		for _, f := range checkout(dir).Added("diff", old, scan(t, dir).Hazards) {
			for _, site := range f.Sites {
				got += site.Code
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

const twoResources = `package main

import ("encoding/json"; "net/http")

type Response struct{ TypeName string }
type VM struct{ Name, Zone, Image string }
type Key struct{ Fingerprint, Comment, Cipher string }

func fetch(method, path string, into any) {
	request, _ := http.NewRequest(method, path, nil)
	response, _ := http.DefaultClient.Do(request)
	json.NewDecoder(response.Body).Decode(into)
}

type vm struct{}

func (vm) Metadata(resp *Response) { resp.TypeName = "tiny_vm" }
func (vm) Read(id string) string   { var v VM; fetch("GET", "/vms/"+id, &v); return v.Name }
func (vm) Create() string          { var v VM; fetch("POST", "/vms", &v); return v.Name }

type key struct{}

func (key) Metadata(resp *Response) { resp.TypeName = "tiny_key" }
func (key) Read(id string) string   { var k Key; fetch("GET", "/keys/"+id, &k); return k.Comment }

func main() {}
`

func TestInventoryListsReadsWithTheProbesThatCoverThem(t *testing.T) {
	t.Parallel()
	dir := moduletest.Write(t, moduletest.Files{"main.go": twoResources})
	inventory, err := checkout(dir).Inventory(t.Context(), map[string]*schema.Set{
		"full":   formattest.Read(t, recording("/vms/1", `{"name":"a","zone":"b","image":"c"}`)),
		"empty":  formattest.Read(t, recording("/keys/1", `[]`)),
		"sample": formattest.Read(t, `{"fingerprint":"a","comment":"b","cipher":"c"}`),
	})
	check(t, err)
	equal(t, inventory.Types.Names(), []string{"resource tiny_key", "resource tiny_vm"})
	var got []string
	for _, c := range inventory.Calls {
		probes := fmt.Sprint("covered", c.Covered, " empty", c.Empty, " doubtful", c.Doubtful)
		got = append(got, fmt.Sprint(c.Name, " ", c.Readers, " ", probes))
	}
	equal(t, got, []string{
		"GET /keys/{} [resource tiny_key] covered[] empty[empty] doubtful[sample]",
		"GET /vms/{} [resource tiny_vm] covered[full] empty[] doubtful[]",
	})
}
