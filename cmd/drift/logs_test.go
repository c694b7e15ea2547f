package main

import (
	"testing"
)

func TestWhatALogLeavesOutIsSaid(t *testing.T) {
	w := newWorkspace(t)
	ping := get("/ping", `{"ok":true}`)
	w.write("old.log", jsonLog(ping, get("/vms", `{"id":1}`)))
	w.write("lost.log", dump("REQUEST", "GET /vms HTTP/1.1\n")+dumpLog(ping))
	w.drift(2, "diff", "old.log", "lost.log").says("lost.log: calls whose response is not in the log")
	w.write("truncated.log", jsonLog(ping, get("/vms", `{"id[truncated...]`)))
	w.drift(2, "diff", "old.log", "truncated.log").says("not inspected (unrecorded): GET /vms 200")
}

func TestCorpusLogsOfRealProviders(t *testing.T) {
	w := newWorkspace(t)
	for provider, path := range map[string]string{"github-5.45.0": "$.company", "kubernetes-3.1.0": "$.metadata.uid"} {
		for _, form := range []string{"debug", "json"} {
			before := corpus(t, "tflog", provider+".old.debug.log.gz")
			after := corpus(t, "tflog", provider+".new."+form+".log.gz")
			r := w.report(1, "diff", before, after)
			equal(t, r.harmful(), []string{"became-null " + path})
			equal(t, r.Notices, nil)
		}
	}
}
