package main

import (
	"fmt"
	"testing"
)

func TestAFlappingFindingIsToldOnce(t *testing.T) {
	for period, messages := range map[int]int{2: 1, 3: 1, 6: 3} {
		t.Run(fmt.Sprint("one run in ", period), func(t *testing.T) {
			w, api, slack := monitored(t, `{"a":1}`)
			for range 3 {
				api.set(`{"a":null}`)
				w.notify(1, 1)
				api.set(`{"a":1}`)
				w.notify(0, period-1)
			}
			equal(t, len(slack.received.take()), messages)
			w.notify(0, 2*period+1)
			slack.got(w, "1 finding cleared")
		})
	}
}

func TestAFlappingProbeSettles(t *testing.T) {
	w, api, slack := monitored(t, `{"a":1}`)
	for range 4 {
		api.fail(401)
		w.notify(2, 2)
		api.set(`{"a":1}`)
		w.notify(0, 1)
	}
	equal(t, len(slack.received.take()), 3)
}

func TestOnlyRunsThatCouldSeeAFindingClearIt(t *testing.T) {
	const healthy = `{"vms":[{"id":1,"nic":{"ip":1}},{"id":2,"nic":{}}]}`
	for name, blind := range map[string]struct{ body, ignore string }{
		"an optional key":      {`{"vms":[{"id":2,"nic":{}}]}`, "[]"},
		"an ignored gap":       {`{"vms":[]}`, "[{rule: unobserved, reason: noisy}, {rule: array-emptied, reason: known}]"},
		"an ignored parent":    {`{"vms":[{"id":1,"nic":"x"}]}`, "[{rule: type-changed, reason: known}]"},
		"a parent that's gone": {`{"vms":[{"id":1}]}`, "[{rule: field-removed, reason: known}]"},
	} {
		t.Run(name, func(t *testing.T) {
			w, api, slack := monitored(t, healthy)
			w.write("drift.yaml", w.read("drift.yaml")+"ignore: "+blind.ignore)
			api.set(`{"vms":[{"id":1,"nic":{"ip":null}}]}`)
			w.notify(1, 1)
			slack.got(w, "ip became null")
			api.set(blind.body)
			w.notify(0, runsToClear)
			slack.got(w)
			api.set(healthy)
			w.notify(0, runsToClear)
			slack.got(w, "1 finding cleared")
		})
	}
}

func TestAnAcceptedNullOrAbsenceClearsAtOnce(t *testing.T) {
	w, api, slack := monitored(t, `{"a":{"x":1},"b":1,"c":1}`)
	api.set(`{"a":null,"c":1}`)
	w.notify(1, 1)
	slack.got(w, "2 new breaking changes")
	w.drift(0, "record")
	w.notify(0, 1)
	slack.got(w, "2 findings cleared")
}

func TestAnIgnoredFindingHasNotCleared(t *testing.T) {
	w, api, slack := monitored(t, `{"a":1}`)
	api.set(`{"a":null}`)
	w.notify(1, 1)
	slack.got(w, "became null")
	plain := w.read("drift.yaml")
	w.write("drift.yaml", plain+"ignore: [{rule: became-null, reason: known}]")
	w.notify(0, runsToClear)
	slack.got(w)
	w.write("drift.yaml", plain)
	w.notify(1, 1)
	slack.got(w, "became null")
}

func TestAFindingThatReachesAnotherEndpointIsNewsOnce(t *testing.T) {
	w := newWorkspace(t)
	slack := w.serveSlack()
	w.configure("probes: [{name: api, files: api.har}]" + webhookSettings)
	lay := func(vm, disk string) {
		w.write("api.har", har(get("/vms/1", `{"zone":`+vm+`}`), get("/disks/1", `{"zone":`+disk+`}`)))
	}
	lay("1", "1")
	w.drift(0, "record")
	lay("null", "1")
	w.notify(1, 1)
	slack.got(w, "/vms/")
	lay("null", "null")
	w.notify(1, 1)
	slack.got(w, "now also in `GET /disks/")
	for _, disk := range []string{"1", "null"} {
		lay("null", disk)
		w.notify(1, 1)
	}
	slack.got(w)
}
