package main

import (
	"fmt"
	"net/http"
	"os"
	"sync"
	"testing"
)

// passingFaults are the ways in which an unchanged API fails for a while.
var passingFaults = map[string]http.HandlerFunc{
	"throttling":           reply(http.StatusTooManyRequests, `{}`),
	"throttling as a 400":  reply(http.StatusBadRequest, `{"__type": "ThrottlingException"}`),
	"an expired token":     reply(http.StatusBadRequest, `{"__type": "ExpiredTokenException"}`),
	"a 401":                reply(http.StatusUnauthorized, `{}`),
	"a 408":                reply(http.StatusRequestTimeout, `{}`),
	"an error with a 200":  reply(http.StatusOK, `{"errors": [{"message": "it broke"}]}`),
	"a maintenance notice": reply(http.StatusOK, `<!doctype html><html><body>Back soon</body></html>`),
	"a cut connection": func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "90")
		fmt.Fprint(w, `{"name": "we`)
	},
	"a sign-in page": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/portal", http.StatusFound) },
}

func TestAPassingFaultIsNotDriftForARunningProbe(t *testing.T) {
	c := newCloud(t)
	c.answers.Store("/portal", `<html><body><form></form></body></html>`)
	command := toJSON([]string{must(os.Executable()), "$API/vms/1", "$API/vms/2"})
	open := c.serve(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Authorization", "Bearer "+cloudToken)
		c.answer(w, r)
	})
	c.configure(`probes:
- {name: estate, refresh: {provider: {binary: %s}, state: state.json, endpoints: [CLOUD_URL]}}
- {name: calls, traffic: {command: %s, env: {%s: "1", API: %q}, endpoints: [API]}}`, c.binary, command, asClient, open)
	c.drift(0, "record")
	for name, fault := range passingFaults {
		t.Log(name)
		c.answers.Store("/vms/2", fault)
		r := c.report(2, "check")
		equal(t, r.harmful(), nil)
		contains(t, fmt.Sprint(r.Errors), "{estate cloud_vm.b: the API answered", "{calls the API answered")
		if name == "a sign-in page" {
			continue // a client that has followed the redirect does not ask again
		}
		// Each probe meets the fault once.
		var clients sync.Map
		c.answers.Store("/vms/2", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, again := clients.LoadOrStore(r.Host, true); again {
				fmt.Fprint(w, soundVM)
			} else {
				fault(w, r)
			}
		}))
		c.drift(0, "check", "--fail-on", "info")
	}
	c.answers.Store("/vms/2", reply(http.StatusBadRequest, `{"error": "unknown parameter"}`))
	c.drift(1, "check", "estate").says("proven by reading cloud_vm.b")
}

func TestASlowAPIIsNoHang(t *testing.T) {
	c := newCloud(t)
	c.drift(0, "record")
	c.answers.Store("/vms/2", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	c.drift(2, "check", "--timeout", "4s").says("cloud_vm.b: the API did not answer in time")
}
