package observe

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/route"
)

// writeLog is a transport that remembers the requests which may change something: all but GET and HEAD.
// A read can write, as that of a vault_token renews it, and drift cannot tell which do.
type writeLog struct {
	next http.RoundTripper

	mutex sync.Mutex
	// untold has one request for each method, path and operation, without its body or query.
	untold map[write]bool
}

type write struct{ method, path, operation string }

func newWriteLog(next http.RoundTripper) *writeLog {
	return &writeLog{next: next, untold: map[write]bool{}}
}

// RoundTrip implements http.RoundTripper.
func (l *writeLog) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method == http.MethodGet || r.Method == http.MethodHead {
		return l.next.RoundTrip(r)
	}
	request, err := traffic.ReadRequest(r)
	if err != nil {
		return nil, err
	}
	l.mutex.Lock()
	l.untold[write{request.Method, route.PathOf(request.URL), request.Operation()}] = true
	l.mutex.Unlock()
	return l.next.RoundTrip(r)
}

// mergeWrites returns a log with the requests of some that take no more.
func mergeWrites(logs []*writeLog) *writeLog {
	all := newWriteLog(nil)
	for _, l := range logs {
		l.mutex.Lock()
		maps.Copy(all.untold, l.untold)
		l.mutex.Unlock()
	}
	return all
}

// notices names the calls since it was last asked. routeOf turns a call's path into one with no user's data.
func (l *writeLog) notices(routeOf func(schema.Call) string) []string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	var names []string
	for w := range l.untold {
		call := schema.Call{Method: w.method, Route: w.path, Operation: w.operation}
		call.Route = routeOf(call)
		names = append(names, call.String())
	}
	clear(l.untold)
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	return []string{"these calls went to the API, and may have changed something there: " +
		strings.Join(slices.Compact(names), ", ")}
}

// routesOf names a call as its contract among some finished sets does, or else by a guess.
func routesOf(sets []*schema.Set, options document.Options) func(schema.Call) string {
	var contracts []*schema.Contract
	for _, set := range sets {
		contracts = append(contracts, set.Sorted()...)
	}
	return func(call schema.Call) string {
		for _, contract := range contracts {
			id := contract.ID
			sameKind := id.Method == call.Method && id.Operation == call.Operation
			if sameKind && route.Fits(route.Split(id.Route), route.Split(call.Route)) {
				return id.Route
			}
		}
		return route.Templater{Routes: options.Routes, Secrets: options.Inference.Secrets}.Template(call.Route)
	}
}
