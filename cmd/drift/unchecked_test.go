package main

import (
	"strings"
	"testing"
)

func TestAKnownBodyThatWasNotSavedIsAnError(t *testing.T) {
	w := newWorkspace(t)
	calls := []call{get("/account", `{"id":1}`), get("/vms/1", `{"ip":"a"}`)}
	const body = `body: "{\"ip\":\"a\"}"`
	w.write("calls", cassette(calls...))
	w.configure("probes: [{name: p, files: [calls]}]")
	w.drift(0, "record")
	log := jsonLog(calls...)
	for _, recording := range []string{
		strings.Replace(har(calls...), `"text": "eyJpcCI6ImEifQ=="`, `"comment": ""`, 1),
		strings.Replace(cassette(calls...), body, "body: ''\n        content_length: 10", 1),
		strings.Replace(cassette(calls...), body, "body: ''\n        headers: {Content-Length: ['10']}", 1),
		strings.Replace(cassette(calls...), body, "", 1),
		log[:strings.LastIndex(log, `{"@level"`)],
	} {
		w.write("calls", recording)
		w.drift(2, "check").says("GET /vms/{id} 200 could not be checked", "Compared 1 of 2")
	}
	w.drift(2, "diff", "snapshots/p.json", "calls").says("could not be checked")
	w.configure("probes: [{name: p, files: [calls]}]\nignore: [{rule: not-inspected, contract: '/vms/*', reason: large}]")
	w.drift(0, "check")
}

func TestTheGateNamesTheIgnoresThatAChangeAdds(t *testing.T) {
	w := newWorkspace(t)
	ignore := func(entry string) {
		w.write("repo/drift.yaml", "probes: [{name: tapes, files: [tapes]}]\nignore: [{"+entry+", reason: later}]")
	}
	ignore("path: $.zone, rule: became-null, until: 2999-01-01")
	w.recordTape(`"image":{"id":"1"},"zone":{"id":"1"}`)
	w.drift(0, "record", "-c", "repo/drift.yaml")
	w.recordTape(`"image":{"id":"1"},"zone":null`)
	w.commit()
	ignore("path: $.zone, rule: became-null, probe: tapes, until: 2998-01-01")
	w.gate(0).hides("this change")
	ignore("path: $.zone, rule: became-null")
	w.gate(0).says("drift.yaml:2: this change extends the ignore", "silences 1 finding: $.zone became null")
	ignore("rule: became-null, until: 2999-01-01")
	w.recordTape(`"image":null,"zone":null`)
	w.gate(0).says("widens an ignore to rule became-null", "$.image became null")
	ignore("path: $.image")
	w.gate(0).says("adds an ignore of path $.image, with no end (later), which silences 1 finding: $.image became null")
}
