package main

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func TestEveryReaderMissesAPartOfASnapshot(t *testing.T) {
	w := newWorkspace(t)
	w.write("tape.har", har(get("/keys", `{"a":1}`), get("/vms", `{"a":1}`)))
	w.configure("snapshot_lines: 5\nprobes: [{name: p, files: [tape.har]}]")
	w.drift(0, "record")
	for name, content := range w.files("snapshots/p") {
		w.write("copy/"+name, content)
	}
	w.drift(0, "diff", "copy", "snapshots", "--fail-on", "info")
	w.drift(0, "diff", "copy/vms.json", "snapshots/p/vms.json").says("is one part of a snapshot")
	w.check(os.Remove(w.path("snapshots/p/keys.json")))
	for _, command := range []string{
		"check", "record", "accept 1234567", "coverage", "diff snapshots/p tape.har", "diff copy snapshots", "scan copy",
	} {
		w.drift(2, strings.Fields(command)...).says("keys.json: this part of the snapshot is missing")
	}
}

func TestARunBuildsOnWhatAnotherSavedWhileItsProbeRan(t *testing.T) {
	const before, after = `{"a":1,"b":1}`, `{"a":"x","b":"y"}`
	for name, test := range map[string]struct {
		// The slow command is told slowSees, once the quick one has ended. A and B stand for ids.
		slow, slowSees, quick string
		status                int
		left                  []string
	}{
		"two accepts":           {"accept A", after, "accept B", 0, nil},
		"the same accept":       {"accept A", after, "accept A", 0, []string{"type-changed $.b"}},
		"accept after a record": {"accept A", after, "record", 0, nil},
		"record after accept":   {"record", after, "accept A", 0, nil},
		"a record that is late": {"record", before, "accept A", 2, []string{"type-changed $.b"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			var once atomic.Pointer[func() string]
			url := w.serve(func(out http.ResponseWriter, _ *http.Request) {
				body := after
				if answer := once.Swap(nil); answer != nil {
					body = (*answer)()
				}
				fmt.Fprint(out, body)
			})
			w.configure("probes: [{name: p, http: {url: '%s/vm'}}]", url)
			once.Store(new(func() string { return before }))
			w.drift(0, "record")
			found := w.findings()
			ids := strings.NewReplacer("A", found.idOf(t, "type-changed $.a"), "B", found.idOf(t, "type-changed $.b"))
			once.Store(new(func() string {
				if output, err := w.command(strings.Fields(ids.Replace(test.quick))...).CombinedOutput(); err != nil {
					t.Errorf("%v: %s", err, output)
				}
				return test.slowSees
			}))
			w.drift(test.status, strings.Fields(ids.Replace(test.slow))...)
			equal(t, w.findings().harmful(), test.left)
			equal(t, slices.Collect(maps.Keys(w.files("snapshots"))), []string{"p.json"})
		})
	}
}

func TestAProbeThatPartlyFailedReplacesNoSnapshot(t *testing.T) {
	c := newCloud(t)
	c.answers.Delete("/vms/2")
	c.drift(2, "record").says("cloud_vm.b: the API answered 502", "first snapshot lacks")
	first := c.files("snapshots")
	c.change(`"n"`, "null")
	c.drift(2, "record").says("left as it was")
	c.drift(2, "record", "--reset").says("left as it was")
	c.drift(2, "accept", c.findings().idOf(t, "became-null $.note")).says("incomplete run")
	equal(t, c.files("snapshots"), first)
}

func TestAResetForgetsNoCallThatAFailedReadDidNotGetTo(t *testing.T) {
	c := newCloud(t)
	c.drift(0, "record")
	const later = `"contracts": {"GET /disks 200": {"resources": ["cloud_vm"], "$": {"type": "array"}},`
	snapshot := strings.Replace(c.read("snapshots/estate.json"), `"contracts": {`, later, 1)
	c.write("snapshots/estate.json", snapshot)
	c.change(`{"name":"debian"}`, "null")
	c.drift(1, "record", "--reset").says("--reset would forget what it did not get to: GET /disks 200")
	equal(t, c.read("snapshots/estate.json"), snapshot)
}

func TestAnAcceptedCrashThatSpreadsIsNews(t *testing.T) {
	c, slack, id := alertedCrash(t)
	crashing := strings.Replace(soundVM, `{"name":"debian"}`, "null", 1)
	c.drift(0, "accept", id)
	c.drift(0, "check", "--notify")
	for range 2 {
		c.answers.Store("/vms/2", crashing)
		c.drift(1, "check", "--notify").says("was accepted, but", "cloud_vm.b")
		c.answers.Store("/vms/2", soundVM)
		c.drift(0, "check", "--notify")
	}
	slack.got(c.workspace, "$.image", "cloud_vm.b")
	c.answers.Store("/vms/2", crashing)
	c.drift(0, "accept", id)
	c.drift(0, "check").says("still fails on an accepted change").hides("does not say which reads")
	lacks(t, c.read("snapshots/estate.json"), "cloud_vm.a", "cloud_vm.b")

	// An older snapshot has no digests of the reads, until the change is accepted again.
	marked := c.read("snapshots/estate.json")
	c.write("snapshots/estate.json", regexp.MustCompile(`, "fails": \[.*?\]`).ReplaceAllString(marked, ""))
	c.drift(0, "check").says("does not say which reads")
	c.drift(0, "accept", id)
	equal(t, c.read("snapshots/estate.json"), marked)
}

func TestARecordedCrashThatSpreadsIsNews(t *testing.T) {
	c, slack, _ := alertedCrash(t)
	c.drift(1, "record")
	c.answers.Store("/vms/2", strings.Replace(soundVM, `{"name":"debian"}`, "null", 1))
	c.drift(1, "check", "--notify")
	slack.got(c.workspace, "crashes the provider", "cloud_vm.b")
	c.change(`"web-canary"`, `""`)
	c.drift(1, "check", "--notify")
	slack.got(c.workspace, "crashes the provider")
	c.drift(1, "check", "--notify")
	slack.got(c.workspace)
}
