package main

import (
	"strings"
	"testing"
)

func TestConfigurationMistakesNameFileLineAndFix(t *testing.T) {
	const probe = "probes:\n  - name: vpcs\n    http:\n      url: http://127.0.0.1:1/\n"
	for name, tc := range map[string]struct{ yaml, message string }{
		"unknown key":      {probe + "      header: {a: b}", `drift.yaml:5: probe "vpcs": unknown key "header"; use "headers"`},
		"unknown null key": {"oops:\n" + probe, `drift.yaml:1: unknown key "oops"; the keys here are`},
		"misplaced key":    {probe + "      timeout: 5s", `drift.yaml:5: probe "vpcs": unknown key "timeout"; it belongs one level up`},
		"repeated key":     {probe + "      URL: x", `drift.yaml:5: probe "vpcs": key "URL" is already set on line 4`},
		"bare duration":    {probe + "timeout: 30", `drift.yaml:5: timeout: "30" is not a duration; write a positive number and a unit`},
		"fraction":         {probe + "      samples: 1.9", `drift.yaml:5: probe "vpcs": http.samples: "1.9" is not a whole number`},
		"missing variable": {probe + "      auth:\n        bearer: ${NO_SUCH}", `drift.yaml:6: http.auth.bearer needs ${NO_SUCH}, which is not set`},
		"unquoted":         {probe + "      auth: {bearer: ${X}}", `put quotes around`},
		"write method":     {probe + "      method: DELETE", `drift.yaml:5: drift only reads`},
		"body without":     {probe + "      body: {a: 1}", "drift.yaml:5: a body needs `method: POST`"},
		"two kinds":        {probe + "    files: x", `drift.yaml:2: probe "vpcs" needs exactly one of`},
		"same name":        {probe + "  - {name: VPCS, files: x}", `drift.yaml:5: probe "VPCS" has the name of the probe on line 2`},
		"path as name":     {"probes: [{name: ../x, files: x}]", `drift.yaml:1: the name "../x" is also a file name`},
		"no scheme":        {"probes: [{name: a, http: {url: example/x}}]", "starts with https://"},
		"no reason":        {probe + "ignore:\n  - path: $.a", "drift.yaml:6: an ignore needs a reason"},
		"unknown rule":     {probe + "ignore:\n  - {rule: became-nul, reason: x}", `use "became-null"`},
		"ambiguous date":   {probe + "ignore:\n  - {path: $.a, reason: x, until: 01/03/2027}", `drift.yaml:6: ignore.until: "01/03/2027" could have its day or its month first`},
		"tab":              {"probes:\n\t- name: a", "drift.yaml:2: this is not valid YAML"},
		"alias loop":       {"probes: [{name: a, http: &r {url: x, then: [*r]}}]", "past the limit"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.write("drift.yaml", tc.yaml)
			w.drift(2, "record").says(tc.message)
		})
	}
}

func TestConfigurationHoweverSaved(t *testing.T) {
	w := newWorkspace(t)
	w.write("configs/api.json", `{"id":1}`)
	for saving, save := range savings {
		w.write("configs/drift.yaml", save("Snapshots: "+saving+"\nFail-On: Warning\nprobes:\n  - name: api\n    files: [api.json]\n"))
		w.drift(0, "record")
		contains(t, w.read("configs/"+saving+"/api.json"), "$.id")
	}
}

func TestFlagBeatsEnvironmentBeatsFile(t *testing.T) {
	w := newWorkspace(t)
	w.write("old.json", `{"ips":[1]}`)
	w.write("new.json", `{"ips":[]}`)
	w.configure("fail_on: warning")
	w.drift(1, "diff", "old.json", "new.json")
	w.setenv("DRIFT_FAIL_ON", "never")
	w.drift(0, "diff", "old.json", "new.json")
	w.drift(1, "diff", "old.json", "new.json", "--fail-on", "info")
	w.setenv("DRIFT_TIMEOUT", "30")
	w.drift(2, "diff", "old.json", "new.json").says("DRIFT_TIMEOUT", "not a duration")
}

func TestAMissingVariableFailsOnlyWhatNeedsIt(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.json", `{}`)
	w.configure("probes:\n- {name: a, files: '${NO_DIR:-.}/a.json'}\n- {name: b, files: '${NO_SUCH}'}\nslack:\n  webhook_url: ${NO_HOOK}")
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
	w.drift(1, "check").says("drift.yaml:6: this ignore expired on 2020-01-31", "drift.yaml:7: this ignore is unused", "3 ignored")
}
