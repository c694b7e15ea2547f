package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

func TestLinksMayHoldCommasAndSemicolons(t *testing.T) {
	w := newWorkspace(t)
	url := w.serve(func(rw http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery == "fields=a,b;c" {
			fmt.Fprint(rw, `[{"second":1}]`)
			return
		}
		rw.Header().Set("Link", `</wrong>; title="a, <b>; rel=next"; rel=prev, </vms?fields=a,b;c>; REL="last next"`)
		fmt.Fprint(rw, `[{"first":1}]`)
	})
	w.configure("probes: [{name: p, http: {url: %s/vms, paginate: {link: true}}}]", url)
	w.drift(0, "record")
	contains(t, w.read("snapshots/p.json"), "second")
}

func TestS3IsSentThePathThatWasSigned(t *testing.T) {
	w := newWorkspace(t)
	url := w.serve(func(rw http.ResponseWriter, r *http.Request) {
		equal(t, r.RequestURI, "/bucket/dt%3D1/a%20b%2Bc~.json?prefix=a%20b")
		fmt.Fprint(rw, `{}`)
	})
	w.configure(`probes: [{name: p, http: {url: "%s/bucket/dt=1/a b+c~.json", query: {prefix: a b}, auth: {sigv4: {service: s3, region: r, access_key_id: k, secret_access_key: s}}}}]`, url)
	w.drift(0, "record")
}

func TestARefusedTokenIsReplacedOnce(t *testing.T) {
	w := newWorkspace(t)
	var issued atomic.Int64
	url := w.serve(func(rw http.ResponseWriter, r *http.Request) {
		rw.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Path == "/token":
			fmt.Fprintf(rw, `{"access_token":"t%d"}`, issued.Add(1))
		case r.Header.Get("Authorization") == "Bearer t2":
			fmt.Fprint(rw, `{}`)
		default:
			rw.WriteHeader(http.StatusUnauthorized)
		}
	})
	const probe = "probes: [{name: p, retries: %d, http: {url: %s, auth: {oauth2: {token_url: %[2]s/token, client_id: a, client_secret: b}}}}]"
	w.configure(probe, 0, url)
	w.drift(0, "record")
	w.configure(probe, 3, url)
	w.drift(2, "check").says("401")
	equal(t, issued.Load(), 4)
}

func TestGraphQLMayStartWithACommentOrFragment(t *testing.T) {
	w := newWorkspace(t)
	ask := func(query, answer string) string {
		return har(call{method: "POST", url: "/graphql", status: 200, body: answer, request: `{"query":` + quote(query) + `}`})
	}
	w.write("named.har", ask("query VM { vm { id } }", `{"data":{"vm":{"id":1}}}`))
	w.write("unnamed.har", ask("", `{"data":{"vm":{"id":1}}}`))
	for _, query := range []string{
		"# the {first} one\nquery VM { vm { id } }",
		`fragment F on VM { id tag(name: "}") { id } } query VM { vm { ...F } }`,
		"query VM { # all\n ...Q }",
	} {
		w.write("new.har", ask(query, `{"data":{"vm":null}}`))
		for _, old := range []string{"named.har", "unnamed.har"} {
			found := w.report(1, "diff", old, "new.har").located()
			contains(t, strings.Join(found, "\n"), "VM", "became-null $.data.vm")
		}
	}
}

func TestUnreadPagesAreSaid(t *testing.T) {
	w := newWorkspace(t)
	url := w.serve(func(rw http.ResponseWriter, r *http.Request) {
		page := r.FormValue("after")
		fmt.Fprintf(rw, `{"vms":[%d],"next":%s}`, len(page), map[string]string{"": `"b"`, "b": `"cc"`, "cc": "null"}[page])
	})
	record := func(status int, paginate string) outcome {
		w.configure("probes: [{name: p, http: {url: %s, samples: 2, paginate: {%s}}}]", url, paginate)
		return w.drift(status, "record", "--reset")
	}
	record(0, "cursor: $.next, param: after, max_pages: 3").hides("note")
	record(0, "cursor: $.next, param: after, max_pages: 2").says("after the first 2 were not read")
	record(2, "cursor: $.nxet, param: after").says("no page has $.nxet")
	record(2, "cursor: $.next, param: atfer").says("led to the first page again")
	record(2, "cursor: $.next, param: after, items: $.list").says("no answer has $.list")
}

func TestA404CanMeanAnEmptyList(t *testing.T) {
	w := newWorkspace(t)
	api := w.serveBody(`{"keys":["a"]}`)
	w.configure("probes: [{name: p, http: {url: %s/keys, empty_on_404: true}}]", api.url)
	w.drift(0, "record")
	api.fail(http.StatusNotFound)
	w.drift(0, "check", "--fail-on", "warning")
	w.drift(2, "record").says("the list is empty")
	api.set(`{"keys":null}`)
	equal(t, w.report(1, "check").harmful(), []string{"became-null $.keys"})
	api.fail(http.StatusForbidden)
	w.drift(2, "check").says("403")
}
