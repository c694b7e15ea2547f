package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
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
