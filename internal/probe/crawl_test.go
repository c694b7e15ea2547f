package probe_test

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
)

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
			w := newFolder(t)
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
			w.record()
			equal(t, int(requests.Load()), tc.requests)
			lacks(t, w.snapshot(), "empty_array")
			changed.Store(true)
			w.check().finds("became-null $.vms[*].ip")
		})
	}
}

func TestPagesAreBounded(t *testing.T) {
	w := newFolder(t)
	var requests atomic.Int64
	url := w.serve(func(rw http.ResponseWriter, _ *http.Request) {
		n := requests.Add(1)
		fmt.Fprintf(rw, `{"vms":[%d],"cursor":"c%[1]d"}`, n)
	})
	w.configure("probes: [{name: vms, http: {url: %q, paginate: {cursor: $.cursor, param: c, max_pages: 4}}}]", url)
	w.record()
	equal(t, requests.Load(), 4)
	contains(t, w.snapshot(), `"$.cursor": {"type": "string|null", "optional": true`)
}

func TestChaining(t *testing.T) {
	w := newFolder(t)
	var log []string
	var mutex sync.Mutex
	list := w.serveBody(`{"vms":[{"id":12345678901234567890},{"id":"a/b c"},{"id":"gone"},{"id":".."},{"id":5}]}`)
	url := w.serve(func(rw http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		log = append(log, r.URL.EscapedPath()+" "+r.Header.Get("X-Key"))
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
	w.record()
	mutex.Lock()
	equal(t, log, []string{
		"/vms k",
		"/vms/12345678901234567890 k", "/vms/12345678901234567890/disks/7 k",
		"/vms/a%2Fb%20c k", "/vms/a%2Fb%20c/disks/7 k",
		"/vms/gone k",
	})
	mutex.Unlock()
	contains(t, w.snapshot(), "GET /vms/{id}/disks/{disk} 200")

	list.set(`{"vms":[]}`)
	w.check().finds("array-emptied $.vms").says("chained request was not made")
	list.set(`{"vms":[{"uid":1}]}`)
	w.check().fails().says("$.vms[*].id", "no item has a usable $.id")
}

func TestAnIntermittentCutIsAFindingWithItsRate(t *testing.T) {
	for name, declareLength := range map[string]bool{"by the application": false, "on the wire": true} {
		t.Run(name, func(t *testing.T) {
			w := newFolder(t)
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
			w.record()
			w.check().finds("body-truncated $").says("1 of 10 responses (10%)")
		})
	}
}

func TestLinksMayHoldCommasAndSemicolons(t *testing.T) {
	w := newFolder(t)
	url := w.serve(func(rw http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery == "fields=a,b;c" {
			fmt.Fprint(rw, `[{"second":1}]`)
			return
		}
		rw.Header().Set("Link", `</wrong>; title="a, <b>; rel=next"; rel=prev, </vms?fields=a,b;c>; REL="last next"`)
		fmt.Fprint(rw, `[{"first":1}]`)
	})
	w.configure("probes: [{name: p, http: {url: %s/vms, paginate: {link: true}}}]", url)
	w.record()
	contains(t, w.snapshot(), "second")
}

func TestUnreadPagesAreSaid(t *testing.T) {
	w := newFolder(t)
	url := w.serve(func(rw http.ResponseWriter, r *http.Request) {
		page := r.FormValue("after")
		fmt.Fprintf(rw, `{"vms":[%d],"next":%s}`, len(page), map[string]string{"": `"b"`, "b": `"cc"`, "cc": "null"}[page])
	})
	check := func(paginate string) outcome {
		w.configure("probes: [{name: p, http: {url: %s, samples: 2, paginate: {%s}}}]", url, paginate)
		return w.check()
	}
	equal(t, check("cursor: $.next, param: after, max_pages: 3").said, "")
	check("cursor: $.next, param: after, max_pages: 2").finds("").says("after the first 2 were not read")
	check("cursor: $.nxet, param: after").fails().says("no page has $.nxet")
	check("cursor: $.next, param: atfer").fails().says("led to the first page again")
	check("cursor: $.next, param: after, items: $.list").fails().says("no answer has $.list")
}
