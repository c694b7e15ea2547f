package infer_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/traffic"
)

// stored lists what a snapshot would keep of one answer: each path below the top, with its enum.
func stored(t *testing.T, route, body string, isUsers func(string) bool) string {
	t.Helper()
	options := infer.Options{IsUsers: isUsers}
	recorder := traffic.NewRecorder(traffic.Origin{Test: "t"}, options, nil)
	exchange := traffic.Exchange{Request: traffic.Request{Method: "GET", URL: route}, Status: 200, Body: []byte(body)}
	if err := recorder.Add(exchange); err != nil {
		t.Fatal(err)
	}
	contract := recorder.Set().Sorted()[0]
	infer.FinishContract(contract, options)
	if isUsers != nil {
		infer.Conceal(contract, isUsers)
	}
	var paths []string
	contract.Root.Walk(func(path schema.Path, n *schema.Node) {
		paths = append(paths, path.String()+strings.Join(append([]string{""}, n.Enum...), "="))
	})
	return strings.Join(paths[1:], " ")
}

func TestConcealTakesOutTheUsersWords(t *testing.T) {
	isUsers := func(word string) bool { return strings.HasPrefix(word, "my") }
	for body, want := range map[string]string{
		`{"status": "running"}`:                     "$.status=running",
		`[{"status": "myword"}, {"status": "up"}]`:  "$[*] $[*].status=(withheld)=up",
		`{"status": "myword"}`:                      "$.status",
		`{"data": {"mydb": 1, "myhost": "a"}}`:      "$.data $.data.*",
		`{"data": {"ttl": 1, "mydb_type": "x"}}`:    "$.data $.data.ttl",
		`{"id": 1, "size": 2, "mystery": 3}`:        "$.id $.mystery $.size",
		`{"mydb": 1, "myhost": 2, "size": 3}`:       "$.size",
		`{"doc": "{\"mykey\": 1, \"size\": true}"}`: "$.doc $.doc[json] $.doc[json].size",
	} {
		if difference := cmp.Diff(want, stored(t, "/things/1", body, isUsers)); difference != "" {
			t.Errorf("%s: %s", body, difference)
		}
	}
}

func TestAStoredSecretIsDataWithoutAProvider(t *testing.T) {
	tests := []struct{ route, body, want string }{
		{"/v1/kv/data/app", `{"data": {"data": {"db_type": "x", "more": {"a": 1}}}}`, "$.data $.data.data $.data.data.* $.data.data.*.*"},
		{"/api/v1/secrets/app", `{"data": {"alice": "eHl6"}}`, "$.data $.data.*"},
		{"/api/v1/secrets/app", `{"data": {"id": 1, "type": "opaque"}}`, "$.data $.data.id $.data.type=opaque"},
		{"/api/v1/servers/app", `{"data": {"type": "small"}}`, "$.data $.data.type=small"},
		{"/things/1", `{"fieldsV1": {"f:alice": {}}}`, "$.fieldsV1 $.fieldsV1.*"},
		{"/things/1", `{"annotations": {"applied": "{\"alice\": 1}"}}`, "$.annotations $.annotations.*"},
	}
	for _, test := range tests {
		if difference := cmp.Diff(test.want, stored(t, test.route, test.body, nil)); difference != "" {
			t.Errorf("%s: %s", test.body, difference)
		}
	}
}
