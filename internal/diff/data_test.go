package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drift/drift/internal/support/difftest"
	"github.com/drift/drift/internal/support/recordingtest"
)

func TestDataIsNotShape(t *testing.T) {
	list := func(members ...string) tests {
		for i, rest := range members {
			members[i] = fmt.Sprintf(`{"id":%d,%s}`, i, rest)
		}
		return tests{"a": {get("/vms", "["+strings.Join(members, ",")+"]")}}
	}
	for name, tc := range map[string]struct {
		old, new tests
		want     []string
	}{
		"a schema that says so": {
			list(`"form":{"$schema":"s","title":"a"}`), list(`"form":{"$schema":"s"}`),
			[]string{"info explained field-removed $[*].form.title"},
		},
		"a schema that does not": {
			list(`"form":{"type":"object","properties":{"a":{"min":1}}}`),
			list(`"form":{"type":"object","properties":{"a":{"min":"1"}}}`),
			[]string{"info explained type-changed $[*].form.properties.a.min"},
		},
		"the schema itself goes": {
			list(`"form":{"$schema":"s"}`), list(`"form":null`), []string{"breaking changed became-null $[*].form"},
		},
		"an answer that is a schema": {
			list(`"$schema":"s","base":{"type":"object","properties":{},"title":"a"}`),
			list(`"$schema":"s","base":{"type":"object","properties":{}}`),
			[]string{"breaking changed field-removed $[*].base.title"},
		},
		"free-form metadata": {
			list(`"metadata":{"a":1,"b":true}`, `"metadata":{"a":1,"c":"x"}`),
			list(`"metadata":{"a":"1","b":true}`, `"metadata":{"a":"1","c":"x"}`),
			[]string{"info explained type-changed $[*].metadata.a"},
		},
		"metadata that is the API's record": {
			list(`"metadata":{"uid":1,"name":"a","b":1,"d":1}`, `"metadata":{"uid":1,"name":"b","c":1}`),
			list(`"metadata":{"uid":null,"name":"a","b":1,"d":1}`, `"metadata":{"uid":1,"name":"b","c":1}`),
			[]string{"breaking changed became-null $[*].metadata.uid"},
		},
		"no key in common": {
			list(`"extra":{"a":1}`, `"extra":{"a":1}`), list(`"extra":{"b":true}`, `"extra":{"c":"x"}`),
			[]string{"info explained field-removed $[*].extra.a"},
		},
		"labels with lists of values": {list(`"labels":{"a":["1","2"]}`), list(`"labels":{"a":["x"]}`), nil},
		"labels as pairs": {
			list(`"props":[{"key":"a","value":"1"},{"key":"b","value":"2"}]`), list(`"props":[{"key":"a","value":"x"}]`), nil,
		},
	} {
		t.Run(name, func(t *testing.T) { checkClassified(t, tc.old, tc.new, tc.want...) })
	}
}

func TestTheAccountIsNotTheAPI(t *testing.T) {
	const three = `{"id":1,"ip":"a"},{"id":2,"ip":"a"},{"id":3,"ip":"a"}`
	suite := func(calls ...recordingtest.Call) tests { return tests{"a": calls, "b": {get("/ping", "{}")}} }
	with := func(fourth string) recordingtest.Call { return get("/vms", "["+three+","+fourth+"]") }
	used := func(at string) recordingtest.Call { return vm(1, `"gb":1,"used":`+at) }
	const time = `"2026-01-05T10:00:00Z"`
	made := create(`{"gb":1}`, `{"id":1,"gb":1}`)
	for name, tc := range map[string]struct {
		old, new tests
		want     string
	}{
		"a newcomer": {
			suite(with(`{"id":4,"ip":"a"}`)), suite(with(`{"id":5,"ip":null}`)), "warning newly-seen became-null $[*].ip",
		},
		"a known object": {
			suite(with(`{"id":4,"ip":"a"}`)), suite(with(`{"id":4,"ip":null}`)), "breaking changed became-null $[*].ip",
		},
		"the test's own object": {
			suite(create(`{}`, `{"id":4}`), with(`{"id":4,"ip":"a"}`)),
			suite(create(`{}`, `{"id":5}`), with(`{"id":5,"ip":null}`)), "breaking changed became-null $[*].ip",
		},
		"a single recording": {
			tests{"a": {with(`{"id":4,"ip":"a"}`)}}, tests{"a": {with(`{"id":5,"ip":null}`)}},
			"breaking changed became-null $[*].ip",
		},
		"an unset time": {suite(used(time)), suite(used("null")), "warning newly-seen became-null $.used"},
		"in what the test created": {
			suite(made, used(time)), suite(made, used("null")), "breaking changed became-null $.used",
		},
	} {
		t.Run(name, func(t *testing.T) { difftest.Equal(t, classified(tc.old.read(), tc.new.read()), []string{tc.want}) })
	}
}
