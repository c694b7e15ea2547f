package main

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
)

func replyWith(status int, body string) http.HandlerFunc {
	return func(rw http.ResponseWriter, _ *http.Request) {
		rw.WriteHeader(status)
		fmt.Fprint(rw, body)
	}
}

func replyRaw(text string) http.HandlerFunc {
	return func(rw http.ResponseWriter, _ *http.Request) {
		conn, _, _ := rw.(http.Hijacker).Hijack()
		fmt.Fprint(conn, text)
		_ = conn.Close()
	}
}

func TestAPassingFaultIsTriedAgainAndThenAnError(t *testing.T) {
	for name, fault := range map[string]http.HandlerFunc{
		"throttled as a 400": replyWith(400, `{"__type":"ThrottlingException"}`),
		"an envelope":        replyWith(200, `{"success":false,"errors":[{"code":7}],"data":null}`),
		"partial data":       replyWith(200, `{"data":{"vm":{"id":1,"ip":null}},"errors":[{"message":"no"}]}`),
		"an empty body":      replyWith(200, ""),
		"a page":             replyWith(200, "<html><body>Soon</body></html>"),
		"a notice":           replyWith(200, "Down for maintenance"),
		"a cut body":         replyRaw("HTTP/1.1 200 OK\r\nContent-Length: 90\r\n\r\n{\"data\":"),
		"a cut of no length": replyRaw("HTTP/1.0 200 OK\r\n\r\n{\"data\":"),
		"a sign-in":          func(rw http.ResponseWriter, r *http.Request) { http.Redirect(rw, r, "/login", http.StatusFound) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			faultsLeft := map[string]*atomic.Int64{"/live": {}, "/document": {}, "/file": {}}
			url := w.serve(func(rw http.ResponseWriter, r *http.Request) {
				switch {
				case r.URL.Path == "/login":
					fmt.Fprint(rw, `<html><input type="password"></html>`)
				case faultsLeft[r.URL.Path].Add(-1) >= 0:
					fault(rw, r)
				default:
					fmt.Fprint(rw, `{"data":{"vm":{"id":1,"ip":"a"}}}`)
				}
			})
			failTimes := func(count int64) {
				for _, left := range faultsLeft {
					left.Store(count)
				}
			}
			w.configure(`probes:
  - {name: live, http: {url: %[1]s/live, method: POST, body: {query: '{ vm { id ip } }'}}}
  - {name: document, http: {url: %[1]s/document, document: true}}
  - {name: file, files: [%[1]s/file]}`, url)
			w.drift(0, "record")
			recorded := w.files("snapshots")
			failTimes(2)
			w.drift(0, "check", "--fail-on", "info")
			failTimes(100)
			r := w.report(2, "check", "--fail-on", "info")
			equal(t, len(r.Errors), 3)
			w.drift(2, "record", "--reset")
			equal(t, w.files("snapshots"), recorded)
		})
	}
}

func TestOneEndpointThatStaysBrokenIsAFinding(t *testing.T) {
	w := newWorkspace(t)
	vm := w.serveBody(`{"id":1,"size":2}`)
	var spreads, down atomic.Bool
	url := w.serve(func(rw http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/vms" && !down.Load() {
			fmt.Fprint(rw, `{"vms":[{"id":1}]}`)
			return
		}
		down.Store(spreads.Load())
		fmt.Fprint(rw, vm.answer.Load().body)
	})
	w.configure("probes: [{name: p, http: {url: %s/vms, then: [{each: '$.vms[*]', url: '/vms/{id}'}]}}]", url)
	w.drift(0, "record")
	vm.set("")
	equal(t, w.report(1, "check").harmful(), []string{"body-empty $"})
	vm.set("<html><body>We are down for maintenance</body></html>")
	equal(t, w.report(2, "check").harmful(), nil)
	vm.set("<html><body>Machine 1</body></html>")
	equal(t, w.report(1, "check").harmful(), []string{"body-not-json $"})
	for _, fault := range []string{`{"state":"maintenance"}`, `{"error":"E7","shard":3}`} {
		vm.set(fault)
		equal(t, w.report(2, "check").harmful(), nil)
	}
	vm.set(`{"vm":{"id":1,"size":2,"maintenance_window":null}}`)
	equal(t, w.report(1, "check").Errors, nil)
	vm.set("")
	spreads.Store(true)
	equal(t, w.report(2, "check").harmful(), nil)
}

func TestACommandIsRunAgain(t *testing.T) {
	w := newWorkspace(t)
	w.write("answer", `{"id":1}`)
	w.configure(`probes: [{name: p, command: [sh, -c, 'if rm fails; then exit 1; fi; cat answer']}]`)
	w.write("fails", "")
	w.drift(0, "record")
	w.write("answer", `{"message":"Bad credentials"}`)
	w.drift(2, "check", "--fail-on", "info").says("after 3 tries", "check the credentials")
}

func TestAMistypedPathIsAnErrorAndALastPageIsNot(t *testing.T) {
	w := newWorkspace(t)
	api := w.serveBody("")
	const each = "then: [{url: '/{id}', each: "
	for _, test := range []struct{ settings, body, mistake string }{
		{each + "'$.vm[*]'}]", `{"vms":[]}`, "no answer has $.vm[*]"},
		{each + "'$.vms[*].disk[*]'}]", `{"vms":[{"disks":[]}]}`, "check `each`"},
		{each + "'$.vms[*]'}]", `{"vms":{"id":1}}`, "check `each`"},
		{each + "'$.vms[*].disks[*]'}]", `{"vms":[]}`, ""},
		{each + "'$.vms[*]'}]", `{"vms":null}`, ""},
		{each + "'$.r.vms.vm[*]'}]", `<?xml version="1.0"?><r><n>0</n><vms/></r>`, ""},
		{"paginate: {page: p, items: '$.vm[*]'}", `{"vms":[1]}`, "check `items`"},
		{"paginate: {page: p}", `{"vms":[1],"total_pages":2}`, "check `page`"},
		{"paginate: {page: p}", `{"vms":[1],"total_pages":1}`, ""},
		{"paginate: {link: true}", `{"vms":[1],"has_more":true}`, "check `link`"},
		{"paginate: {next: $.link.next}", `{"vms":[1],"links":{"next":"/2"}}`, "check `next`"},
		{"paginate: {cursor: $.next_token, param: c}", `{"vms":[1],"nextToken":null}`, "check `cursor`"},
		{"paginate: {cursor: '$.vms[*].key', param: c}", `{"vms":[{"id":1}]}`, "check `cursor`"},
		{"paginate: {cursor: $.next, param: c}", `{"vms":[1],"next":"b"}`, "check `param`"},
		{"paginate: {cursor: $.meta.next, param: c}", `{"vms":[1],"nextSyncToken":"a"}`, ""},
	} {
		api.set(test.body)
		w.configure("probes: [{name: p, http: {url: %s, %s}}]", api.url, test.settings)
		if test.mistake == "" {
			w.drift(0, "record", "--reset").hides("page")
		} else {
			w.drift(2, "record", "--reset").says(test.mistake)
		}
	}

	// An API may leave out a list that has become empty.
	w.configure("probes: [{name: p, http: {url: %s, %s'$.vms[*]'}]}}]", api.url, each)
	api.set(`{"vms":[{"id":1}]}`)
	w.drift(0, "record", "--reset")
	api.set(`{}`)
	equal(t, w.drift(1, "check", "-f", "json").says("matched no item").report().Errors, nil)
}
