package main

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// requestLog collects what a server was asked.
type requestLog struct {
	mutex sync.Mutex
	lines []string
}

func (l *requestLog) add(line string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.lines = append(l.lines, line)
}

func (l *requestLog) take() []string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	lines := l.lines
	l.lines = nil
	return lines
}

func TestRequestsAreSentAsWritten(t *testing.T) {
	w := newWorkspace(t)
	var log requestLog
	url := w.serve(func(rw http.ResponseWriter, r *http.Request) {
		log.add(fmt.Sprint(r.Method, " ", r.URL, " ", r.Header.Get("X-Version"), " ", string(must(io.ReadAll(r.Body)))))
		fmt.Fprint(rw, `{}`)
	})
	w.setenv("VALUE", `a "b": #c`)
	w.configure(`probes:
  - name: rpc
    http:
      url: %s/rpc?perPage=5
      method: post
      query: {pageSize: 0123, api.version: 2024-01-01}
      headers: {X-Version: 1.10}
      body: {pageSize: 1.10, Day: 2024-01-01, a.b: [true, null], v: "${VALUE}", q: "$$x $${y}"}
`, url)
	w.drift(0, "record")
	equal(t, log.take(), []string{`POST /rpc?perPage=5&api.version=2024-01-01&pageSize=0123 1.10 {"pageSize":1.10,"Day":"2024-01-01","a.b":[true,null],"v":"a \"b\": #c","q":"$$x ${y}"}`})
}

func TestPagination(t *testing.T) {
	for name, tc := range map[string]struct {
		settings string
		requests int
	}{
		"link":           {"paginate: {link: true}", 3},
		"next":           {"paginate: {next: $.next}", 3},
		"cursor":         {"paginate: {cursor: $.cursor, param: page}", 3},
		"cursor in body": {`paginate: {cursor: $.cursor}, method: POST, body: '"{cursor}"'`, 3},
		"page":           {"paginate: {page: page}", 4},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			var requests atomic.Int64
			var changed atomic.Bool
			url := w.serve(func(rw http.ResponseWriter, r *http.Request) {
				requests.Add(1)
				page, _ := strconv.Atoi(r.URL.Query().Get("page") + string(must(io.ReadAll(r.Body))))
				page = max(page, 1)
				switch {
				case page < 3:
					rw.Header().Set("Link", fmt.Sprintf(`</vms?page=1>; rel="first", </vms?page=%d>; rel="next"`, page+1))
					fmt.Fprintf(rw, `{"vms":[{"ip":"a"}],"next":"/vms?page=%d","cursor":%[1]d}`, page+1)
				case page > 3:
					fmt.Fprint(rw, `{"vms":[]}`)
				case changed.Load():
					fmt.Fprint(rw, `{"vms":[{"ip":null}]}`)
				default:
					fmt.Fprint(rw, `{"vms":[{"ip":"c"}]}`)
				}
			})
			w.configure("probes: [{name: vms, http: {url: %s/vms, %s}}]", url, tc.settings)
			w.drift(0, "record")
			equal(t, int(requests.Load()), tc.requests)
			lacks(t, w.read("snapshots/vms.json"), "empty_array")
			changed.Store(true)
			equal(t, w.report(1, "check").harmful(), []string{"became-null $.vms[*].ip"})
		})
	}
}

func TestPagesAreBounded(t *testing.T) {
	w := newWorkspace(t)
	var requests atomic.Int64
	url := w.serve(func(rw http.ResponseWriter, _ *http.Request) {
		n := requests.Add(1)
		fmt.Fprintf(rw, `{"vms":[%d],"cursor":"c%[1]d"}`, n)
	})
	w.configure("probes: [{name: vms, http: {url: %q, paginate: {cursor: $.cursor, param: c, max_pages: 4}}}]", url)
	w.drift(0, "record")
	equal(t, requests.Load(), 4)
	contains(t, w.read("snapshots/vms.json"), `"$.cursor": {"type": "string|null", "optional": true`)
}

func TestChaining(t *testing.T) {
	w := newWorkspace(t)
	var log requestLog
	list := w.serveBody(`{"vms":[{"id":12345678901234567890},{"id":"a/b c"},{"id":"gone"},{"id":".."},{"id":5}]}`)
	url := w.serve(func(rw http.ResponseWriter, r *http.Request) {
		log.add(r.URL.EscapedPath() + " " + r.Header.Get("X-Key"))
		switch r.URL.Path {
		case "/vms":
			fmt.Fprint(rw, list.answer.Load().body)
		case "/vms/gone":
			http.NotFound(rw, r)
		default:
			fmt.Fprint(rw, `{"disks":[{"ref":{"n":7}}]}`)
		}
	})
	w.configure(`probes:
  - name: vms
    http:
      url: %s/vms
      headers: {X-Key: k}
      then:
        - each: $.vms[*]
          url: /vms/{id}
          limit: 4
          then: [{each: "$.disks[*]", with: {disk: $.ref.n}, url: "/vms/{id}/disks/{disk}"}]
`, url)
	w.drift(0, "record")
	equal(t, log.take(), []string{"/vms k", "/vms/12345678901234567890 k", "/vms/12345678901234567890/disks/7 k", "/vms/a%2Fb%20c k", "/vms/a%2Fb%20c/disks/7 k", "/vms/gone k"})
	contains(t, w.read("snapshots/vms.json"), "GET /vms/{id}/disks/{disk} 200")

	list.set(`{"vms":[]}`)
	w.drift(0, "check").says("chained request was not made")
	list.set(`{"vms":[{"uid":1}]}`)
	w.drift(1, "check").says("$.vms[*].id", "no item has a usable $.id")
}

func TestAnIntermittentCutIsAFindingWithItsRate(t *testing.T) {
	for name, declareLength := range map[string]bool{"by the application": false, "on the wire": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			var requests atomic.Int64
			url := w.serve(func(rw http.ResponseWriter, _ *http.Request) {
				body := `{"id":1,"disks":[1,2,3]}`
				if declareLength {
					rw.Header().Set("Content-Length", strconv.Itoa(len(body)))
				}
				if requests.Add(1) == 14 {
					body = body[:7]
				}
				fmt.Fprint(rw, body)
			})
			w.configure("probes: [{name: vm, http: {url: %q, samples: 10}}]", url)
			w.drift(0, "record")
			r := w.report(1, "check")
			equal(t, r.harmful(), []string{"body-truncated $"})
			contains(t, r.Findings[0].Message, "1 of 10 responses (10%)")
			equal(t, len(r.Errors), 0)
		})
	}
}

func TestFailuresAreErrorsAndNoFindings(t *testing.T) {
	w := newWorkspace(t)
	api := w.serveBody(`{"id":1}`)
	w.configure("probes: [{name: vm, http: {url: %q}}]", api.url)
	w.drift(0, "record")
	for _, status := range []int{401, 403, 404, 429, 500, 503} {
		api.fail(status)
		r := w.drift(2, "check", "--format", "json", "--fail-on", "info").hides("body-canary").report()
		equal(t, r.Findings, nil)
		contains(t, r.Errors[0].Message, strconv.Itoa(status))
	}
}

func TestAnExpectedStatusHasItsOwnShape(t *testing.T) {
	w := newWorkspace(t)
	api := w.serveBody("")
	api.fail(404)
	w.configure("probes: [{name: vm, http: {url: %s/vms/0, expect: [404]}}]", api.url)
	w.drift(0, "record")
	contains(t, w.read("snapshots/vm.json"), "GET /vms/{id} 404")
	api.answer.Store(&answer{404, `{"error":{"code":1}}`})
	equal(t, w.report(0, "check").of("warning"), []string{"type-changed $.error"})
}

func TestRetriesCapRetryAfter(t *testing.T) {
	w := newWorkspace(t)
	var requests atomic.Int64
	url := w.serve(func(rw http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) < 3 {
			rw.Header().Set("Retry-After", "86400")
			rw.WriteHeader(http.StatusTooManyRequests)
		}
		fmt.Fprint(rw, `{}`)
	})
	w.configure("probes: [{name: vm, http: {url: %q}}]", url)
	w.drift(0, "record")
	equal(t, requests.Load(), 3)
}

func TestAGraphQLFailureIsAnError(t *testing.T) {
	w := newWorkspace(t)
	api := w.serveBody(`{"data":{"viewer":{"id":1}}}`)
	w.configure("probes: [{name: q, http: {url: %s/graphql, method: POST, body: {query: '{ viewer { id } }'}}}]", api.url)
	w.drift(0, "record")
	contains(t, w.read("snapshots/q.json"), "POST /graphql (viewer) 200")
	api.set(`{"data":null,"errors":[{"message":"rate limited"}]}`)
	equal(t, w.report(2, "check").Findings, nil)
}

func manyProbes(count int, url string) string {
	var probes strings.Builder
	probes.WriteString("probes:\n")
	for i := range count {
		fmt.Fprintf(&probes, "  - {name: p%d, http: {url: %q}}\n", i, url)
	}
	return probes.String()
}

func TestConcurrencyIsReachedAndNotPassed(t *testing.T) {
	w := newWorkspace(t)
	var inFlight atomic.Int64
	full := make(chan struct{})
	release := sync.OnceFunc(func() { close(full) })
	url := w.serve(func(rw http.ResponseWriter, _ *http.Request) {
		if n := inFlight.Add(1); n > 3 {
			t.Errorf("%d requests at once", n)
		} else if n == 3 {
			release()
		}
		<-full
		inFlight.Add(-1)
		fmt.Fprint(rw, `{}`)
	})
	w.configure("concurrency: 3\n%s", manyProbes(9, url))
	w.drift(0, "record")
}

func TestRateLimitIsSharedByProbes(t *testing.T) {
	w := newWorkspace(t)
	w.configure("rate_limit: 10\n%s", manyProbes(8, w.serveBody(`{}`).url))
	started := time.Now()
	w.drift(0, "record")
	// A slow machine only adds to the time, so this bound cannot flake.
	if took := time.Since(started); took < 700*time.Millisecond {
		t.Errorf("8 requests at 10 a second took %s", took)
	}
}
