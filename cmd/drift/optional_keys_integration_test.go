//go:build integration

package main

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

// everyKey has a probe of each kind with all the keys that go together, in JSON.
func (c *cloud) everyKey() map[string]string {
	c.write("repo/api.json", `{"id": 1}`)
	c.commit()
	c.answers.Store("/vms", `{"vms": [{"id": 1}], "next": ""}`)
	c.setenv("OPEN_URL", c.serveBody(`{"id": 1}`).url)
	fill := strings.NewReplacer("BINARY", c.binary, "SELF", must(os.Executable()), "CLIENT", asClient, "URL_", c.url)
	const child = `"endpoints": ["*_URL"], "hosts": {"*.cloud.test": "URL_"}, "tls": {}`
	probes := map[string]string{
		"http": `"http": {"url": "URL_/vms", "method": "GET", "headers": {"A": "b"}, "query": {"a": "b"}, "expect": [410],
			"auth": {"bearer": "${CLOUD_TOKEN}"}, "samples": 2, "empty_on_404": true, "tls": {},
			"paginate": {"cursor": "$.next", "param": "after", "items": "$.vms", "max_pages": 2},
			"then": [{"each": "$.vms[*]", "url": "/vms/{id}", "with": {"id": "$.id"}, "limit": 1}]}`,
		"files": `"files": ["repo/api.json"], "enabled": true, "on_demand": false, "needs": ["CLOUD_URL"], "for_each": ["a"],
			"timeout": "1m", "retries": 0, "enums": false, "maps": ["$.a"], "objects": ["$.b"], "routes": ["/a/{b}"]`,
		"git":       `"git": {"url": "repo", "branch": "trunk", "files": ["api.json"]}`,
		"command":   `"command": ["cat", "repo/api.json"], "timeout": "1m"`,
		"terraform": `"terraform": {"binary": "BINARY"}, "timeout": "1m"`,
		"refresh": `"refresh": {"provider": {"binary": "BINARY"}, "config": {"endpoint": null}, "state": "state.json",
			"import": [{"type": "cloud_vm", "id": "1"}], "data": [{"type": "cloud_vm", "config": {"id": "2"}}],
			"all_data": true, "skip_data": ["cloud_first"], "trial_timeout": "5s", "env": {"A": "b"}, ` + child + `}`,
		"traffic": `"traffic": {"command": ["env", "CLIENT=1", "SELF", "$OPEN_URL/a"], "only": ["127.0.0.1"],
			"env": {"A": "b"}, ` + child + `}`,
	}
	for kind, keys := range probes {
		probes[kind] = fill.Replace(`{"name": "p", ` + keys + `}`)
	}
	return probes
}

// removals returns a function for each key at or below value, which deletes it.
func removals(value any) (all []func()) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			all = append(all, func() { delete(value, key) })
			all = append(all, removals(value[key])...)
		}
	case []any:
		for _, item := range value {
			all = append(all, removals(item)...)
		}
	}
	return all
}

// TestIntegrationNoMissingKeyMakesDriftPanic leaves out each key in turn, and then a seeded few together.
func TestIntegrationNoMissingKeyMakesDriftPanic(t *testing.T) {
	c := newCloud(t)
	c.setenv("DRIFT_RETRIES", "0")
	random := rand.New(rand.NewPCG(1, 1))
	probes := c.everyKey()
	for _, kind := range slices.Sorted(maps.Keys(probes)) {
		run := func(leftOut ...int) outcome {
			var probe any
			c.check(json.Unmarshal([]byte(probes[kind]), &probe))
			remove := removals(probe)
			for _, i := range leftOut {
				remove[i]()
			}
			c.configure("probes: [%s]", toJSON(probe))
			result := c.execute(c.command("record", "--reset"))
			output := result.output()
			if strings.Contains(output, "drift itself failed") || strings.Contains(output, "goroutine ") {
				t.Errorf("%s\n%s", toJSON(probe), output)
			}
			return result
		}
		run().exits(0)
		var whole any
		c.check(json.Unmarshal([]byte(probes[kind]), &whole))
		count := len(removals(whole))
		for i := range count {
			run(i)
		}
		for range 3 {
			run(random.Perm(count)[:3]...)
		}
	}
}
