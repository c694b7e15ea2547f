package diff_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/difftest"
	"github.com/drift/drift/internal/support/recordingtest"
)

// tape is one test's cassette, and tests is a folder of them.
type (
	tape  []recordingtest.Call
	tests map[string]tape
)

var get = recordingtest.Get

func (all tests) read() *schema.Set {
	files := map[string]string{}
	for name, calls := range all {
		files[name] = recordingtest.Cassette(calls...)
	}
	return difftest.Files(files)
}

func create(request, body string) recordingtest.Call {
	return recordingtest.Call{Method: "POST", URL: "/vms", Status: 201, Body: body, Request: request}
}

func onVM(method string, status int, body string) recordingtest.Call {
	return recordingtest.Call{Method: method, URL: "/vms/1", Status: status, Body: body}
}

func vm(id int, rest string) recordingtest.Call {
	return get(fmt.Sprint("/vms/", id), fmt.Sprintf(`{"id":%d,%s}`, id, rest))
}

// alike returns three tests that each get one machine.
func alike(prefix, rest string) tests {
	return tests{prefix + "1": {vm(1, rest)}, prefix + "2": {vm(2, rest)}, prefix + "3": {vm(3, rest)}}
}

// classified spells the findings that have a classification.
func classified(before, after *schema.Set) (spelled []string) {
	for _, f := range difftest.Findings(before, after) {
		if f.Classification != 0 {
			name := difftest.Must(f.Classification.MarshalText())
			spelled = append(spelled, fmt.Sprintf("%s %s %s %s", f.Severity, name, f.Rule, f.Path))
		}
	}
	slices.Sort(spelled)
	return spelled
}

// checkClassified wants the same from two folders and from a snapshot, and quiet once that is accepted.
func checkClassified(t *testing.T, before, after tests, want ...string) {
	t.Helper()
	difftest.Equal(t, classified(before.read(), after.read()), want)
	baseline := difftest.Stored(before.read())
	difftest.Equal(t, classified(baseline, after.read()), want)
	accepted := difftest.Stored(accept.All(baseline, after.read()))
	difftest.Equal(t, findings(accepted, after.read(), finding.Warning), nil)
	difftest.Equal(t, differ(accepted, accept.All(difftest.Stored(accepted), after.read())), nil)
}

func TestChangeOrVariation(t *testing.T) {
	const image = `"image":{"os":"a"}`
	const none = `"image":null`
	disk := `{"type":"disk","at":{"gb":1,"boot":true}}`
	share := `{"type":"share","at":{"host":"a"}}`
	list := func(items ...string) tape { return tape{get("/mounts", "["+strings.Join(items, ",")+"]")} }
	deleted := onVM("DELETE", 204, "")
	failing := func(status int) recordingtest.Call { return onVM("GET", status, `{"error":"no"}`) }
	for name, tc := range map[string]struct {
		old, new tests
		// want lists "severity classification rule path" for all but additions and gaps.
		want []string
	}{
		"the same test": {
			tests{"a": {vm(1, image)}, "b": {vm(2, image)}}, tests{"a": {vm(1, image)}, "b": {vm(2, none)}},
			[]string{"breaking changed became-null $.image"},
		},
		"a new test": {
			tests{"a": {vm(1, image)}}, tests{"a": {vm(1, image)}, "b": {vm(2, none)}},
			[]string{"info newly-seen became-null $.image"},
		},
		"every answer, under new names": {alike("a", image), alike("b", none),
			[]string{"breaking changed became-null $.image"}},
		"polling is one witness": {
			alike("a", image), tests{"b": {vm(4, none), vm(4, none), vm(4, none), vm(4, none)}},
			[]string{"info newly-seen became-null $.image"},
		},
		"a test that had an empty list": {
			tests{"a": list(), "b": list(`{"ip":"a"}`)}, tests{"a": list(`{"ip":null}`), "b": list(`{"ip":"a"}`)},
			[]string{"info newly-seen became-null $[*].ip"},
		},
		"new query keys": {
			tests{"a": {vm(1, image)}}, tests{"a": {vm(1, image), get("/vms/1?fields=id", `{"id":1}`)}},
			[]string{"info newly-seen became-optional $.image"},
		},
		"another page is the same question": {
			tests{"a": {get("/vms", `[{"ip":"a"}]`)}},
			tests{"a": {get("/vms", `[{"ip":"a"}]`), get("/vms?page=2", `[{"ip":null}]`)}},
			[]string{"breaking changed became-null $[*].ip"},
		},
		"a read after a write that left the key out": {
			tests{"a": {create(`{"note":"a"}`, `{"id":1}`), vm(1, `"note":"a","gb":1`)}},
			tests{"a": {create(`{}`, `{"id":1}`), vm(1, `"gb":1`)}},
			[]string{"info explained field-removed $.note"},
		},
		"a default that is no longer filled in": {
			tests{"a": {create(`{"name":"a"}`, `{"id":1,"gb":1}`)}}, tests{"a": {create(`{"name":"a"}`, `{"id":1}`)}},
			[]string{"breaking changed field-removed $.gb"},
		},
		"a key that is sent and no longer comes back": {
			tests{"a": {create(`{"gb":1}`, `{"id":1,"gb":1}`)}}, tests{"a": {create(`{"gb":1}`, `{"id":1}`)}},
			[]string{"breaking changed field-removed $.gb"},
		},
		"a null that the request now sends": {
			tests{"a": {create(`{}`, `{"id":1,"gb":1}`)}}, tests{"a": {create(`{"gb":null}`, `{"id":1,"gb":null}`)}},
			[]string{"info explained became-null $.gb"},
		},
		"a null that it always sent": {
			tests{"a": {create(`{"gb":null}`, `{"id":1,"gb":1}`)}}, tests{"a": {create(`{"gb":null}`, `{"id":1,"gb":null}`)}},
			[]string{"breaking changed became-null $.gb"},
		},
		"tests of one name in two folders": {
			tests{"a/get": {vm(1, image)}, "b/get": {vm(2, image)}}, tests{"a/get": {vm(1, image)}, "c/get": {vm(2, none)}},
			[]string{"info newly-seen became-null $.image"},
		},
		"a write's answer does not excuse the read": {
			tests{"a": {create("", `{"id":1,"image":null}`), vm(1, image)}},
			tests{"a": {create("", `{"id":1,"image":null}`), vm(1, none)}},
			[]string{"breaking changed became-null $.image"},
		},
		"what the read has shown is only a warning after a write": {
			tests{"a": {create("", `{"id":1,`+image+`}`), vm(1, none)}},
			tests{"a": {create("", `{"id":1,"image":null}`), vm(1, none)}},
			[]string{"warning changed became-null $.image"},
		},
		"a list's summary excuses nothing": {
			tests{"a": {get("/vms", `[{"id":1,"a":1}]`), vm(1, `"a":1,"gb":1`)}},
			tests{"a": {get("/vms", `[{"id":1,"a":1}]`), vm(1, `"a":1`)}},
			[]string{"breaking changed field-removed $.gb"},
		},
		"a new stage": {
			tests{"a": {vm(1, `"ip":"a","state":"up"`), vm(1, `"ip":"a","state":"down"`)}},
			tests{"a": {vm(1, `"ip":null,"state":"booting"`), vm(1, `"ip":"a","state":"up"`)}},
			[]string{"info newly-seen became-null $.ip", "warning changed enum-value-added $.state"},
		},
		"an old stage": {
			tests{"a": {vm(1, `"ip":"a","state":"up"`), vm(1, `"ip":"a","state":"down"`)}},
			tests{"a": {vm(1, `"ip":"a","state":"up"`), vm(1, `"ip":null,"state":"down"`)}},
			[]string{"breaking changed became-null $.ip"},
		},
		"a new variant": {
			tests{"a": list(disk)}, tests{"a": list(disk, share)},
			[]string{
				"info newly-seen became-optional $[*].at.boot", "info newly-seen became-optional $[*].at.gb",
				"warning changed variant-added $[*].type",
			},
		},
		"a variant that loses a key": {
			tests{"a": list(disk, share)}, tests{"a": list(`{"type":"disk","at":{"gb":1}}`, share)},
			[]string{"breaking changed field-removed $[*].at.boot"},
		},
		"a variant that is not there this time": {tests{"a": list(disk, share)}, tests{"a": list(share)}, nil},
		"a null that another variant always had": {
			tests{"a": list(`{"kind":"a","x":1,"to":null}`, `{"kind":"b","y":1,"to":1}`)},
			tests{"a": list(`{"kind":"a","x":1,"to":null}`, `{"kind":"b","y":1,"to":null}`)},
			[]string{"breaking changed became-null $[*].to"},
		},
		"a new wrapper key": {
			tests{"a": list(`{"disk":{"gb":1}}`)}, tests{"a": list(`{"disk":{"gb":1}}`, `{"share":{"host":"a"}}`)},
			[]string{"warning changed variant-added $[*].share"},
		},
		"a format with one value behind it": {
			tests{"a": {vm(1, `"ports":"22"`)}}, tests{"a": {vm(1, `"ports":"22,443"`)}},
			[]string{"info newly-seen format-changed $.ports"},
		},
		"a format with two": {
			tests{"a": {vm(1, `"ports":"22"`), vm(2, `"ports":"80"`)}}, tests{"a": {vm(1, `"ports":"22,443"`)}},
			[]string{"breaking changed format-changed $.ports"},
		},
		"an error's body": {
			tests{"a": {failing(404)}}, tests{"a": {onVM("GET", 404, `{"error":null}`)}},
			[]string{"warning changed became-null $.error"},
		},
		"one empty answer for another": {
			tests{"a": {vm(1, image), onVM("DELETE", 200, "{}")}}, tests{"a": {vm(1, image), deleted}}, nil,
		},
		"a check that a test no longer makes": {
			tests{"a": {vm(1, image), deleted, failing(404)}}, tests{"a": {vm(1, image), deleted}}, nil,
		},
		"a check that a test now makes": {
			tests{"a": {vm(1, image), deleted}}, tests{"a": {vm(1, image), deleted, failing(404)}}, nil,
		},
		"a retry": {tests{"a": {vm(1, image)}}, tests{"a": {failing(429), vm(1, image)}}, nil},
		"one test that now fails": {
			tests{"a": {vm(1, image)}, "b": {vm(2, image)}}, tests{"a": {failing(410)}, "b": {vm(2, image)}},
			[]string{"breaking changed now-fails $"},
		},
		"a new test that fails on purpose": {
			tests{"a": {vm(1, image)}}, tests{"a": {vm(1, image)}, "b": {failing(403)}}, nil,
		},
		"another way to say not found": {
			tests{"a": {vm(1, image), deleted, failing(404)}}, tests{"a": {vm(1, image), deleted, failing(400)}},
			[]string{"breaking changed not-found-changed $"},
		},
		"JSON in a string": {
			tests{"a": {vm(1, `"policy":"{\"who\":[1]}"`)}}, tests{"a": {vm(1, `"policy":"{\"who\":1}"`)}},
			[]string{"breaking changed type-changed $.policy"},
		},
		"names that neither side knew": {
			tests{"a": {get("/user/ann", `{"id":1,"bio":"a"}`)}}, tests{"a": {get("/user/bo", `{"id":2,"bio":null}`)}},
			[]string{"breaking changed became-null $.bio"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			checkClassified(t, tc.old, tc.new, tc.want...)
		})
	}
}

func TestAShapeThatAllLaterRecordingsShowIsAChange(t *testing.T) {
	dated := func(day string, c recordingtest.Call) string {
		date := `{"startedDateTime": "2026-` + day + `T10:00:00Z", "request"`
		return strings.Replace(recordingtest.HAR(c), `{"request"`, date, 1)
	}
	before := map[string]string{}
	after := map[string]string{}
	for i := range 3 {
		before[fmt.Sprint("a", i)] = dated("01-05", vm(i, `"ip":"a"`))
		after[fmt.Sprint("b", i)] = dated("06-05", vm(i, `"ip":null`))
	}
	for day, want := range map[string]string{"01-06": "breaking changed", "06-06": "info newly-seen"} {
		after["stale"] = dated(day, vm(7, `"ip":"a"`))
		got := classified(difftest.Files(before), difftest.Files(after))
		difftest.Equal(t, got, []string{want + " became-null $.ip"})
	}
}

func TestALostKeyNamesItsVariant(t *testing.T) {
	engines := func(sql string) *schema.Set {
		return difftest.Read(strings.Repeat(`{"engine":"mysql",`+sql+`} {"engine":"redis","evict":true,"ttl":1}`+"\n", 2))
	}
	f := difftest.Findings(engines(`"mode":1,"tables":1`), engines(`"tables":1`))[0]
	difftest.Equal(t, f.Severity, finding.Breaking)
	difftest.Contains(t, f.Message, "where engine=mysql")
	difftest.Equal(t, f.Variants, []string{"engine=mysql"})
}

func TestALinkToANextPage(t *testing.T) {
	whole := recordingtest.HAR(get("/vms", `[{"id":1}]`))
	const link = `"status": 200, "headers": [{"name": "link", "value": "</vms?page=2>; rel=\"next\""}]`
	paged := strings.Replace(whole, `"status": 200`, link, 1)
	got := findings(difftest.Read(whole), difftest.Read(paged), finding.Warning)
	difftest.Equal(t, got, []string{"paging-appeared $"})
}
