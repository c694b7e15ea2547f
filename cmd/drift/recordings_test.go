package main

import (
	"strings"
	"testing"

	"github.com/drift/drift/internal/support/recordingtest"
)

// call is one exchange, to be written in any recording format.
type call struct {
	method, url string
	status      int
	body        string
	request     string
}

func get(url, body string) call { return call{method: "GET", url: url, status: 200, body: body} }

// written lets a writer of recordingtest take calls.
func written(write func(...recordingtest.Call) string) func(...call) string {
	return func(calls ...call) string {
		var all []recordingtest.Call
		for _, c := range calls {
			all = append(all, recordingtest.Call{
				Method: c.method, URL: c.url, Status: c.status, Body: c.body, Request: c.request,
			})
		}
		return write(all...)
	}
}

var (
	har      = written(recordingtest.HAR)
	cassette = written(recordingtest.Cassette)
	jsonLog  = written(recordingtest.JSONLog)
	dumpLog  = written(recordingtest.DumpLog)
	dump     = recordingtest.Dump
	quote    = recordingtest.Quote
	gzipped  = recordingtest.Gzip
	crlf     = recordingtest.CRLF
	savings  = recordingtest.Savings
)

func TestAFileIsReadWhateverItIsCalled(t *testing.T) {
	w := newWorkspace(t)
	w.write("old", cassette(get("/vms/1", `{"disk":{"gb":1}}`)))
	const file = "odd [1] (gzip)/NEW.JSON"
	w.write(file, gzipped(cassette(get("/vms/2", `{"disk":null}`))))
	equal(t, w.report(1, "diff", "old", file).harmful(), []string{"became-null $.disk"})
}

func TestUnreadableFilesAreNamedWithTheirCause(t *testing.T) {
	whole := get("/vms/1", `{"id":1}`)
	for name, tc := range map[string]struct{ content, cause string }{
		"empty":        {"", "bad.json: it is empty"},
		"binary":       {"\x89PNG\r\n\x1a\n\x00\x00", "bad.json: this is binary"},
		"xml":          {"<vms/>", "bad.json: this text is in no format"},
		"cut json":     {"{\"id\":1}\n{\"id\":[1", "bad.json:2: the JSON is cut short"},
		"bad json":     {"{\"id\":1}\n\n{\"id\":canary}\n{\"id\":1}\n", "bad.json:3: this is not valid JSON"},
		"cut gzip":     {gzipped(whole.body + "\n")[:25], "cut short"},
		"cut har":      {har(whole)[:90], "bad.json:1: the JSON is cut short"},
		"cut cassette": {cassette(whole)[:100], "interaction 1 lacks"},
		"bad cassette": {"version: 2\ninteractions:\n- response: {code: canary}\n", "bad.json:3: this is not valid YAML"},
		"new cassette": {"version: 3\ninteractions: []\n", "upgrade drift"},
		"cut log":      {dumpLog(whole)[:400], "cut short"},
		"silent log":   {jsonLog(), "holds no HTTP response"},
		"too deep":     {strings.Repeat("[", 1001) + strings.Repeat("]", 1001), "limit of 1000 levels"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.write("good.json", `{"id":1}`)
			w.write("bad.json", tc.content)
			w.drift(2, "diff", "good.json", "bad.json").says("bad.json", tc.cause).hides("canary")
		})
	}
}

func TestOpaqueBodiesAreListedAndNeverPass(t *testing.T) {
	w := newWorkspace(t)
	csv := get("/zones", "id,name")
	w.write("mixed.har", har(csv, get("/vms", `[]`)))
	w.drift(0, "diff", "mixed.har", "mixed.har").says("not inspected (text): GET /zones 200")
	w.write("csv.har", har(csv))
	w.drift(2, "diff", "csv.har", "csv.har").says("no response was JSON")
}

func TestInterleavedDumpsAreNotGuessedAt(t *testing.T) {
	w := newWorkspace(t)
	vm := get("/vms/1", `{"id":1}`)
	w.write("old.log", dumpLog(vm))
	w.write("new.log", dump("REQUEST", "GET /vms/1 HTTP/1.1\n")+dump("REQUEST", "GET /disks/1 HTTP/1.1\n")+
		dump("RESPONSE", "HTTP/1.1 200 OK\n\n{\"gb\":1}")+dump("RESPONSE", "HTTP/1.1 200 OK\n\n{\"id\":1}")+dumpLog(vm))
	w.drift(0, "diff", "old.log", "new.log").says("does not pair with a request")
}

func TestFoldersGlobsAndStandardInput(t *testing.T) {
	w := newWorkspace(t)
	for side, owner := range map[string]string{"old": `,"owner":"x"`, "new": ""} {
		w.write(side+" [v1]/api/users.json", `{"login":"a","admin":true}`)
		number := map[string]string{"old": "1", "new": "2"}[side]
		w.write(side+" [v1]/api/order-"+number+".json", `{"total":1,"paid":true`+owner+`}`)
		w.write(side+" [v1]/README.md", "# Recordings")
	}
	want := []string{"field-removed $.owner"}
	equal(t, w.report(1, "diff", "old [v1]", "new [v1]").harmful(), want)
	equal(t, w.report(1, "diff", "old [v1]/**/*.json", "new [v1]/**/*.json").harmful(), want)
	w.drift(1, "diff", "old [v1]", "new [v1]").says("not inspected", "README.md")

	w.stdin = `{"total":1,"paid":true}`
	equal(t, w.report(1, "diff", "old [v1]/api/order-1.json", "-").harmful(), want)
	w.drift(2, "diff", "old [v1]", "new [v1]/*.har").says("no file matches")

	w.write("new [v1]/api/cut.json", `{"a":`)
	w.drift(1, "diff", "old [v1]", "new [v1]").says("cut.json", "Incomplete", "$.owner")
	w.drift(2, "diff", "old [v1]", "new [v1]", "--fail-on", "never")
}

func TestCommandProbe(t *testing.T) {
	w := newWorkspace(t)
	w.write("out.json", `{"id":1}`)
	w.configure(`probes:
  - {name: good, command: [cat, out.json]}
  - {name: fails, command: [sh, -c, 'echo "{}"; echo stderr-canary >&2; exit 3']}
  - {name: hangs, command: [sh, -c, 'sleep 600 & sleep 600'], timeout: 200ms}
  - {name: text, command: [echo, stdout-canary]}
  - {name: absent, command: no-such-program --flag}
`)
	w.drift(2, "record").hides("canary").
		says("snapshots/good.json", "exit status 3", "timed out after 200ms", "no format", "cannot start no-such-program")
	equal(t, len(w.files("snapshots")), 1)
	w.write("out.json", `{"id":"1"}`)
	equal(t, w.report(1, "check", "good").harmful(), []string{"type-changed $.id"})
}
