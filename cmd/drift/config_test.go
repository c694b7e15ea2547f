package main

import (
	"strings"
	"testing"
)

func TestAMissingVariableFailsOnlyWhatNeedsIt(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.json", `{}`)
	w.configure(`probes:
- {name: a, files: '${NO_DIR:-.}/a.json'}
- {name: b, files: '${NO_SUCH}'}
slack:
  webhook_url: ${NO_HOOK}`)
	w.drift(2, "record").says("created", "drift.yaml:3", "NO_SUCH").hides("NO_HOOK")
	w.drift(0, "check", "a")
	w.drift(2, "check", "a", "--notify").says("drift.yaml:5", "NO_HOOK")
}

func TestIgnores(t *testing.T) {
	w := newWorkspace(t)
	const body = `{"a":1,"l":[{"b":1}],"c-d":1,"e":1,"f":1}`
	w.configure(`probes: [{name: api, files: api.har}]
ignore:
  - {path: $.a, contract: "GET /vms*", reason: guarded, until: 1 March 2999}
  - {path: "$.l[*].*", rule: became-*, probe: a*, reason: unread}
  - {path: $.c-d, reason: unread}
  - {path: $.e, reason: was guarded, until: 2020/1/31}
  - {path: $.f, probe: other, reason: elsewhere}
`)
	w.write("api.har", har(get("/vms", body), get("/disks", body)))
	w.drift(0, "record")
	nulls := strings.ReplaceAll(body, "1", "null")
	w.write("api.har", har(get("/vms", nulls), get("/disks", nulls)))
	r := w.report(1, "check")
	equal(t, r.harmful(), []string{"became-null $.a", "became-null $.e", "became-null $.f"})
	equal(t, r.Findings[0].Contracts, []string{"GET /disks 200"})
	equal(t, len(r.Ignored), 3)
	equal(t, len(r.Notices), 2)
	w.drift(1, "check").says("drift.yaml:6: this ignore expired on 2020-01-31",
		"drift.yaml:7: this ignore is unused", "3 ignored")
}
