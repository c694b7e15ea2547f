package diff_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/difftest"
)

// Each call has a placeholder for a value that is "x" on the old side, and null on the new.
func TestOneCauseIsOneFinding(t *testing.T) {
	const rich = `"a":1,"b":1,"c":1,"d":1,"e":1,"note":?`
	for name, tc := range map[string]struct {
		calls tape
		want  int
	}{
		"sibling records": {
			tape{get("/forms/1", `{"id":1,"of":{"a":{"t":1,"note":?},"b":{"t":1,"u":1,"v":1,"note":?},"c":{"t":1,"note":?}}}`)}, 1,
		},
		"two siblings":    {tape{get("/orders/1", `{"id":1,"from":{"t":1,"note":?},"to":{"t":1,"note":?}}`)}, 2},
		"unlike siblings": {tape{get("/orders/1", `{"id":1,"a":{"t":1,"note":?},"b":{"u":1,"note":?},"c":{"v":1,"note":?}}`)}, 3},
		"two resources":   {tape{get("/vms/1", `{"id":1,"note":?}`), get("/users/2", `{"id":2,"note":?}`)}, 2},
		"two resources with the same keys": {
			tape{get("/vms/1", `{"id":1,`+rich+`}`), get("/users/2", `{"id":2,`+rich+`}`)}, 2,
		},
		"one thing under two names":     {tape{get("/me", `{"id":2,`+rich+`}`), get("/users/2", `{"id":2,`+rich+`}`)}, 1},
		"a short answer and a full one": {tape{create("", `{"id":1,"note":?}`), get("/vms/1", `{"id":1,`+rich+`}`)}, 1},
		"an envelope":                   {tape{get("/vms", `{"data":[],"note":?}`), get("/users", `{"data":[],"note":?}`)}, 1},
		"the whole API": {
			tape{get("/vms/1", `{"id":1,"note":?}`), get("/users/2", `{"id":2,"note":?}`), get("/nets/3", `{"id":3,"note":?}`)}, 1,
		},
	} {
		side := func(value string) *schema.Set {
			calls := slices.Clone(tc.calls)
			for i := range calls {
				calls[i].Body = strings.ReplaceAll(calls[i].Body, "?", value)
			}
			return tests{"a": calls}.read()
		}
		found := difftest.Findings(side(`"x"`), side("null"))
		ids := collect.DistinctBy(found, func(f *finding.Finding) string { return f.ID })
		if len(found) != tc.want || len(ids) != tc.want {
			t.Errorf("%s: %q with %d ids, want %d", name, difftest.Spell(found, finding.Info), len(ids), tc.want)
		}
	}
}

func TestTwoKeysThatChangeInTheSameFewTests(t *testing.T) {
	before := alike("a", `"from":"x","to":"x"`)
	after := alike("a", `"from":1,"to":1`)
	checkClassified(t, before, after, "breaking changed type-changed $.from", "breaking changed type-changed $.to")
	before["b"] = tape{vm(9, `"from":"x","to":"x"`)}
	after["b"] = before["b"]
	checkClassified(t, before, after, "breaking changed type-changed $.from")
}
