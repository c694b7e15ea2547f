package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// tape is one test's cassette.
type tape []call

// recordings writes a folder of cassettes, by the names of their tests.
func (w *workspace) recordings(dir string, tests map[string]tape) {
	w.Helper()
	w.check(os.RemoveAll(w.path(dir)))
	for name, calls := range tests {
		w.write(filepath.Join(dir, name+".yaml"), cassette(calls...))
	}
}

func create(request, body string) call { return call{"POST", "/vms", 201, body, request} }

func vm(id int, rest string) call {
	return get(fmt.Sprint("/vms/", id), fmt.Sprintf(`{"id":%d,%s}`, id, rest))
}

// alike returns three tests that each get one machine.
func alike(prefix, rest string) map[string]tape {
	return map[string]tape{prefix + "1": {vm(1, rest)}, prefix + "2": {vm(2, rest)}, prefix + "3": {vm(3, rest)}}
}

// Each case must come out the same from two folders and from a snapshot, and be quiet once it is accepted.
func TestChangeOrVariation(t *testing.T) {
	const image, none = `"image":{"os":"a"}`, `"image":null`
	disk, share := `{"type":"disk","at":{"gb":1,"boot":true}}`, `{"type":"share","at":{"host":"a"}}`
	list := func(items ...string) tape { return tape{get("/mounts", "["+strings.Join(items, ",")+"]")} }
	deleted := call{"DELETE", "/vms/1", 204, "", ""}
	failing := func(status int) call { return call{"GET", "/vms/1", status, `{"error":"no"}`, ""} }
	for name, tc := range map[string]struct {
		old, new map[string]tape
		// want lists "severity standing rule path" for all but additions and gaps.
		want []string
	}{
		"the same test": {
			map[string]tape{"a": {vm(1, image)}, "b": {vm(2, image)}}, map[string]tape{"a": {vm(1, image)}, "b": {vm(2, none)}},
			[]string{"breaking changed became-null $.image"},
		},
		"a new test": {
			map[string]tape{"a": {vm(1, image)}}, map[string]tape{"a": {vm(1, image)}, "b": {vm(2, none)}},
			[]string{"info newly-seen became-null $.image"},
		},
		"every answer, under new names": {alike("a", image), alike("b", none), []string{"breaking changed became-null $.image"}},
		"polling is one witness": {
			alike("a", image), map[string]tape{"b": {vm(4, none), vm(4, none), vm(4, none), vm(4, none)}},
			[]string{"info newly-seen became-null $.image"},
		},
		"a test that had an empty list": {
			map[string]tape{"a": list(), "b": list(`{"ip":"a"}`)}, map[string]tape{"a": list(`{"ip":null}`), "b": list(`{"ip":"a"}`)},
			[]string{"info newly-seen became-null $[*].ip"},
		},
		"new query keys": {
			map[string]tape{"a": {vm(1, image)}}, map[string]tape{"a": {vm(1, image), get("/vms/1?fields=id", `{"id":1}`)}},
			[]string{"info newly-seen became-optional $.image"},
		},
		"another page is the same question": {
			map[string]tape{"a": {get("/vms", `[{"ip":"a"}]`)}}, map[string]tape{"a": {get("/vms", `[{"ip":"a"}]`), get("/vms?page=2", `[{"ip":null}]`)}},
			[]string{"breaking changed became-null $[*].ip"},
		},
		"a read after a write that left the key out": {
			map[string]tape{"a": {create(`{"note":"a"}`, `{"id":1}`), vm(1, `"note":"a","gb":1`)}},
			map[string]tape{"a": {create(`{}`, `{"id":1}`), vm(1, `"gb":1`)}},
			[]string{"info explained field-removed $.note"},
		},
		"a default that is no longer filled in": {
			map[string]tape{"a": {create(`{"name":"a"}`, `{"id":1,"gb":1}`)}}, map[string]tape{"a": {create(`{"name":"a"}`, `{"id":1}`)}},
			[]string{"breaking changed field-removed $.gb"},
		},
		"a key that is sent and no longer comes back": {
			map[string]tape{"a": {create(`{"gb":1}`, `{"id":1,"gb":1}`)}}, map[string]tape{"a": {create(`{"gb":1}`, `{"id":1}`)}},
			[]string{"breaking changed field-removed $.gb"},
		},
		"a null that the request now sends": {
			map[string]tape{"a": {create(`{}`, `{"id":1,"gb":1}`)}}, map[string]tape{"a": {create(`{"gb":null}`, `{"id":1,"gb":null}`)}},
			[]string{"info explained became-null $.gb"},
		},
		"a null that it always sent": {
			map[string]tape{"a": {create(`{"gb":null}`, `{"id":1,"gb":1}`)}}, map[string]tape{"a": {create(`{"gb":null}`, `{"id":1,"gb":null}`)}},
			[]string{"breaking changed became-null $.gb"},
		},
		"tests of one name in two folders": {
			map[string]tape{"a/get": {vm(1, image)}, "b/get": {vm(2, image)}}, map[string]tape{"a/get": {vm(1, image)}, "c/get": {vm(2, none)}},
			[]string{"info newly-seen became-null $.image"},
		},
		"known under another endpoint": {
			map[string]tape{"a": {create("", `{"id":1,"image":null}`), vm(1, image)}}, map[string]tape{"a": {create("", `{"id":1,"image":null}`), vm(1, none)}},
			[]string{"info explained became-null $.image"},
		},
		"a list's summary excuses nothing": {
			map[string]tape{"a": {get("/vms", `[{"id":1,"a":1}]`), vm(1, `"a":1,"gb":1`)}}, map[string]tape{"a": {get("/vms", `[{"id":1,"a":1}]`), vm(1, `"a":1`)}},
			[]string{"breaking changed field-removed $.gb"},
		},
		"a new stage": {
			map[string]tape{"a": {vm(1, `"ip":"a","state":"up"`), vm(1, `"ip":"a","state":"down"`)}},
			map[string]tape{"a": {vm(1, `"ip":null,"state":"booting"`), vm(1, `"ip":"a","state":"up"`)}},
			[]string{"info newly-seen became-null $.ip", "warning changed enum-value-added $.state"},
		},
		"an old stage": {
			map[string]tape{"a": {vm(1, `"ip":"a","state":"up"`), vm(1, `"ip":"a","state":"down"`)}},
			map[string]tape{"a": {vm(1, `"ip":"a","state":"up"`), vm(1, `"ip":null,"state":"down"`)}},
			[]string{"breaking changed became-null $.ip"},
		},
		"a new variant": {
			map[string]tape{"a": list(disk)}, map[string]tape{"a": list(disk, share)},
			[]string{"info newly-seen became-optional $[*].at.boot", "info newly-seen became-optional $[*].at.gb", "warning changed variant-added $[*].type"},
		},
		"a variant that loses a key": {
			map[string]tape{"a": list(disk, share)}, map[string]tape{"a": list(`{"type":"disk","at":{"gb":1}}`, share)},
			[]string{"breaking changed field-removed $[*].at.boot"},
		},
		"a variant that is not there this time": {map[string]tape{"a": list(disk, share)}, map[string]tape{"a": list(share)}, nil},
		"a null that another variant always had": {
			map[string]tape{"a": list(`{"kind":"a","x":1,"to":null}`, `{"kind":"b","y":1,"to":1}`)},
			map[string]tape{"a": list(`{"kind":"a","x":1,"to":null}`, `{"kind":"b","y":1,"to":null}`)},
			[]string{"breaking changed became-null $[*].to"},
		},
		"a new wrapper key": {
			map[string]tape{"a": list(`{"disk":{"gb":1}}`)}, map[string]tape{"a": list(`{"disk":{"gb":1}}`, `{"share":{"host":"a"}}`)},
			[]string{"warning changed variant-added $[*].share"},
		},
		"a format with one value behind it": {
			map[string]tape{"a": {vm(1, `"ports":"22"`)}}, map[string]tape{"a": {vm(1, `"ports":"22,443"`)}},
			[]string{"info newly-seen format-changed $.ports"},
		},
		"a format with two": {
			map[string]tape{"a": {vm(1, `"ports":"22"`), vm(2, `"ports":"80"`)}}, map[string]tape{"a": {vm(1, `"ports":"22,443"`)}},
			[]string{"breaking changed format-changed $.ports"},
		},
		"an error's body": {
			map[string]tape{"a": {failing(404)}}, map[string]tape{"a": {{"GET", "/vms/1", 404, `{"error":null}`, ""}}},
			[]string{"warning changed became-null $.error"},
		},
		"one empty answer for another": {
			map[string]tape{"a": {vm(1, image), {"DELETE", "/vms/1", 200, "{}", ""}}}, map[string]tape{"a": {vm(1, image), deleted}}, nil,
		},
		"a check that a test no longer makes": {
			map[string]tape{"a": {vm(1, image), deleted, failing(404)}}, map[string]tape{"a": {vm(1, image), deleted}}, nil,
		},
		"a check that a test now makes": {
			map[string]tape{"a": {vm(1, image), deleted}}, map[string]tape{"a": {vm(1, image), deleted, failing(404)}}, nil,
		},
		"a retry": {map[string]tape{"a": {vm(1, image)}}, map[string]tape{"a": {failing(429), vm(1, image)}}, nil},
		"one test that now fails": {
			map[string]tape{"a": {vm(1, image)}, "b": {vm(2, image)}}, map[string]tape{"a": {failing(410)}, "b": {vm(2, image)}},
			[]string{"breaking changed now-fails $"},
		},
		"a new test that fails on purpose": {
			map[string]tape{"a": {vm(1, image)}}, map[string]tape{"a": {vm(1, image)}, "b": {failing(403)}}, nil,
		},
		"another way to say not found": {
			map[string]tape{"a": {vm(1, image), deleted, failing(404)}}, map[string]tape{"a": {vm(1, image), deleted, failing(400)}},
			[]string{"breaking changed not-found-changed $"},
		},
		"JSON in a string": {
			map[string]tape{"a": {vm(1, `"policy":"{\"who\":[1]}"`)}}, map[string]tape{"a": {vm(1, `"policy":"{\"who\":1}"`)}},
			[]string{"breaking changed type-changed $.policy"},
		},
		"names that neither side knew": {
			map[string]tape{"a": {get("/user/ann", `{"id":1,"bio":"a"}`)}}, map[string]tape{"a": {get("/user/bo", `{"id":2,"bio":null}`)}},
			[]string{"breaking changed became-null $.bio"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.configure("probes: [{name: api, files: tests}]")
			w.recordings("old", tc.old)
			w.recordings("tests", tc.old)
			w.drift(0, "record")
			w.recordings("tests", tc.new)
			for _, args := range [][]string{{"diff", "old", "tests"}, {"check"}} {
				var got []string
				for _, f := range w.report(0, append(args, "--fail-on", "never")...).Findings {
					if f.Standing != "" {
						got = append(got, strings.Join([]string{f.Severity, f.Standing, f.Rule, f.Path}, " "))
					}
				}
				equal(t, slices.Sorted(slices.Values(got)), tc.want)
			}
			w.drift(0, "record")
			w.drift(0, "check", "--fail-on", "warning")
			w.drift(0, "record").says("unchanged")
		})
	}
}

func TestAShapeThatAllLaterRecordingsShowIsAChange(t *testing.T) {
	w := newWorkspace(t)
	dated := func(day string, c call) string {
		return strings.Replace(har(c), `{"request"`, `{"startedDateTime": "2026-`+day+`T10:00:00Z", "request"`, 1)
	}
	for i := range 3 {
		w.write(fmt.Sprintf("old/a%d.har", i), dated("01-05", vm(i, `"ip":"a"`)))
		w.write(fmt.Sprintf("new/b%d.har", i), dated("06-05", vm(i, `"ip":null`)))
	}
	w.write("new/stale.har", dated("01-06", vm(7, `"ip":"a"`)))
	w.drift(1, "diff", "old", "new")
	w.write("new/stale.har", dated("06-06", vm(7, `"ip":"a"`)))
	w.drift(0, "diff", "old", "new").says("1 newly seen")
}

func TestOneCauseIsOneFindingWithItsEvidence(t *testing.T) {
	w := newWorkspace(t)
	calls := func(own string) tape {
		return tape{get("/ping", "{}"), vm(1, own), get("/vms?zone=value-canary", `{"vms":[{"id":1,`+own+`}]}`), get("/disks/7", `{"id":7,"vm":{"id":1,`+own+`}}`)}
	}
	w.recordings("old", map[string]tape{"a": calls(`"ip":"value-canary","a":1,"b":1,"c":1`), "b": {vm(2, `"ip":"b","a":1,"b":1,"c":1`)}})
	w.recordings("new", map[string]tape{"a": calls(`"ip":null`)})
	r := w.drift(1, "diff", "old", "new", "-f", "json").hides("value-canary").report()
	equal(t, r.harmful(), []string{"field-removed $.a", "became-null $.ip"})
	contains(t, r.Findings[0].Message, "together with b, c")
	null := r.Findings[1]
	equal(t, len(null.Contracts), 3)
	equal(t, []string{null.Also[0].Path, null.Also[1].Path}, []string{"$.vm.ip", "$.vms[*].ip"})
	equal(t, null.Evidence.Before, witness{filepath.Join("old", "a.yaml"), "GET /vms/{id}", 2, 2, 2})
	equal(t, null.Evidence.After, witness{filepath.Join("new", "a.yaml"), "GET /vms/{id}", 2, 1, 1})
	w.drift(1, "diff", "old", "new").says("after:  new/a.yaml interaction 2, GET /vms/{id} (1 test, 1 object)")
}

func TestALostKeyNamesItsVariant(t *testing.T) {
	w := newWorkspace(t)
	engines := func(sql string) string {
		return strings.Repeat(`{"engine":"mysql",`+sql+`} {"engine":"redis","evict":true,"ttl":1}`+"\n", 2)
	}
	w.write("old.json", engines(`"mode":1,"tables":1`))
	w.write("new.json", engines(`"tables":1`))
	equal(t, w.drift(1, "diff", "old.json", "new.json", "-f", "json").says("where engine=mysql").report().Findings[0].Variants, []string{"engine=mysql"})
}

func TestAKeyThatComesAndGoesIsAcceptedAsOptional(t *testing.T) {
	w := newWorkspace(t)
	api := w.serveBody(`{"id":1}`)
	w.configure("probes: [{name: vm, http: {url: %s/vm}}]", api.url)
	w.drift(0, "record")
	for run, status := range []int{0, 1, 0, 0, 0, 0} {
		api.set([]string{`{"id":1,"task":1}`, `{"id":1}`}[run%2])
		w.drift(status, "check")
		w.drift(0, "record")
	}
	contains(t, w.read("snapshots/vm.json"), `"$.task": {"type": "integer", "optional": true}`)
}

func TestALinkToANextPage(t *testing.T) {
	w := newWorkspace(t)
	w.write("old.har", har(get("/vms", `[{"id":1}]`)))
	w.write("new.har", strings.Replace(w.read("old.har"), `"status": 200`, `"status": 200, "headers": [{"name": "link", "value": "</vms?page=2>; rel=\"next\""}]`, 1))
	equal(t, w.report(0, "diff", "old.har", "new.har").harmful(), []string{"paging-appeared $"})
}

func TestKeysInsideASecretStringAreNotStored(t *testing.T) {
	w := newWorkspace(t)
	w.write("api.json", `{"policy":"%7B%22Effect%22%3A%22value-canary%22%7D","SecretString":"{\"key-canary\":1}"}`)
	w.configure("probes: [{name: api, files: api.json}]")
	w.drift(0, "record")
	contains(t, w.read("snapshots/api.json"), `"$.policy[json].Effect"`)
	lacks(t, w.read("snapshots/api.json"), "canary")
}
