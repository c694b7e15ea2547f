package document

import (
	"slices"
	"strings"
	"testing"
)

func TestOutline(t *testing.T) {
	for head, want := range map[string]struct {
		keys string
		open bool
	}{
		`{"a":"x","b":{"c":1,"d":{"e":1}}}`:    {keys: "a=x b= b.c=1 b.d="},
		`{"a":[{"b":1},{"c":1}]}`:              {keys: "a= a.b=1"},
		`[{"a":1},{"b":1}]`:                    {keys: "[].a=1"},
		`{"a":1,"b":{"c":"cut`:                 {keys: "a=1 b= b.c=", open: true},
		"a: 'x' # y\r\nb:\n  c: 1\n    d: 2\n": {keys: "a=x b= b.c=1", open: true},
		"items:\n- kind: Secret\n  name: a\n":  {keys: "items.kind=Secret items.name=a items=", open: true},
	} {
		outline := NewOutline([]byte(head))
		var keys []string
		for key := range outline.keys {
			keys = append(keys, key+"="+outline.Value(key))
		}
		slices.Sort(keys)
		wanted := slices.Sorted(strings.FieldsSeq(want.keys))
		if !slices.Equal(keys, wanted) || outline.Open != want.open {
			t.Errorf("%s: got %q, open: %t", head, keys, outline.Open)
		}
	}
}

func TestEndings(t *testing.T) {
	for name, want := range map[string]struct{ data, graphQL, jsonOrYAML bool }{
		"a.HAR.gz":   {data: true, jsonOrYAML: true},
		"a.yml":      {data: true, jsonOrYAML: true},
		"a.graphqls": {data: true, graphQL: true},
		"a.gql.gz":   {data: true, graphQL: true},
		"a.log":      {data: true},
		"json.md":    {},
	} {
		got := want
		got.data = DataEnding.MatchString(name)
		got.graphQL = NamedAsGraphQL(name)
		got.jsonOrYAML = NamedAsJSONOrYAML(name)
		if got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}
