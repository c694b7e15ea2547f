package infer_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/support/codec"
)

// finished infers one contract from JSON Lines.
func finished(t *testing.T, lines string) *schema.Node {
	t.Helper()
	inferrer := infer.New(infer.Options{})
	contract := &schema.Contract{Root: inferrer.NewRoot()}
	tokens := codec.JSONOf([]byte(lines))
	at := schema.ContextOf(&schema.Answer{})
	for more := true; more; more, _ = tokens.More() {
		if _, err := inferrer.Add(contract.Root, infer.Sample{Tokens: tokens, At: at}); err != nil {
			t.Fatal(err)
		}
	}
	infer.FinishContract(contract, infer.Options{})
	return contract.Root
}

// objects repeats a sample for several ids.
func objects(count int, members string) (lines string) {
	for id := range count {
		lines += fmt.Sprintf(`{"id":%d,%s}`, id, members)
	}
	return lines
}

func TestMapOrRecord(t *testing.T) {
	for _, tc := range []struct {
		why, lines, path string
		isMap            bool
	}{
		{"labels, for want of evidence", `{"labels":{"a":"x","b":"y"}}`, "$.labels", true},
		{"one object seen often is no evidence", strings.Repeat(objects(1, `"labels":{"a":"x","b":"y"}`), 5), "$.labels", true},
		{"the same keys in every object", objects(3, `"labels":{"a":"x","b":"y"}`), "$.labels", false},
		{"an array's name says nothing of its elements", `{"tags":[{"key":"a","value":"b"}]}`, "$.tags[*]", false},
		{"a name that only hints", `{"role_map":{"a":"x","b":"y"}}`, "$.role_map", false},
		{"a hint, and keys that vary", `{"role_map":{"a":"x"}} {"role_map":{"b":"y"}}`, "$.role_map", true},
		{"keys that vary", `{"m":{"a":1}} {"m":{"b":1}} {"m":{"c":1}}`, "$.m", true},
		{"dotted keys", `{"m":{"a.x":"1","a.y":"2","a.z":"3"}}`, "$.m", true},
		{"dotted keys that every object has", objects(2, `"m":{"a.x":"1","a.y":"2","a.z":"3"}`), "$.m", false},
		{"mounts", `{"m":{"kv/":{"a":1}}}`, "$.m", true},
	} {
		path, _ := schema.ParsePath(tc.path)
		if finished(t, tc.lines).At(path).IsMap() != tc.isMap {
			t.Errorf("%s: being a map is not %t", tc.why, tc.isMap)
		}
	}
}

func TestTheDiscriminatorOfAUnion(t *testing.T) {
	twice := func(lines string) string { return lines + lines }
	for _, tc := range []struct{ why, lines, want string }{
		{"a kind that decides a key", `{"type":"a","x":1} {"type":"b"}`, "type"},
		{"it may come last, and decide keys further down", `{"in":{"x":1},"kind":"a"} {"in":{"y":"1"},"kind":"b"}`, "kind"},
		{"the names of types have spaces", `{"type":"log alert","x":1} {"type":"query alert"}`, "type"},
		{"a kind that decides nothing", `{"type":"a","x":1} {"type":"a"} {"type":"b","x":1}`, ""},
		{"any key that decides several", twice(`{"engine":"sql","x":1} {"engine":"kv","y":1}`), "engine"},
		{"but not by chance, with one object each", `{"colour":"red","x":1} {"colour":"blue","y":1}`, ""},
		{"nor if one word only has more keys", twice(`{"crypt":"on","x":1,"y":1} {"crypt":"off"}`), ""},
		{"nor a person", twice(`{"owner":"ann","x":1} {"owner":"bo","y":1}`), ""},
		{"nor a stage", twice(`{"state":"up","x":1} {"state":"down","y":1}`), ""},
	} {
		if got := finished(t, tc.lines).Support().Union; got != tc.want {
			t.Errorf("%s: the union is over %q, want %q", tc.why, got, tc.want)
		}
	}
}

func TestAListLongerThanTheTapeKeepsItsVariants(t *testing.T) {
	root := finished(t, `{"list":[`+strings.Repeat(`{"x":1,"type":"a"},{"type":"b"},`, 5000)+`{"type":"b"}]}`)
	x := root.Fields["list"].Elem.Fields["x"]
	want := map[string]schema.VariantShape{"a": {Types: schema.Integer}}
	if x.Seen.Total() != 5000 || !maps.Equal(x.Support().Variants, want) {
		t.Errorf("%d values, in %v", x.Seen.Total(), x.Support().Variants)
	}
}

func TestWhichWordsAreAnEnum(t *testing.T) {
	twice := func(lines string) string { return lines + lines }
	for _, tc := range []struct{ why, lines, path, want string }{
		{"a key that announces one", `{"status":"up"} {"status":"down"}`, "$.status", "down up"},
		{"a name that repeats", twice(`{"login":"ann"}`), "$.login", ""},
		{"codes that repeat", twice(`{"access":"rw"} {"access":"ro"}`), "$.access", "ro rw"},
		{"codes that do not", `{"access":"rw"} {"access":"ro"}`, "$.access", ""},
		{"codes that are personal", twice(`{"country":"de"} {"country":"fr"}`), "$.country", ""},
		{"the state of an address", `{"city":"Austin","state":"Texas"}`, "$.state", ""},
		{"a key that looks secret", `{"token_type":"bearer"}`, "$.token_type", ""},
		{"below such a key", `{"secrets":{"kind":"sealed"}}`, "$.secrets.kind", ""},
		{"a sentence among the words", `{"status":"up"} {"status":"it is down"}`, "$.status", ""},
	} {
		path, _ := schema.ParsePath(tc.path)
		if got := strings.Join(finished(t, tc.lines).At(path).Enum, " "); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.why, got, tc.want)
		}
	}
}

func TestTooManyKeysMakeAMap(t *testing.T) {
	var members []string
	for i := range 26 * 26 * 3 {
		members = append(members, fmt.Sprintf(`"key_%c_%c_%c":{"type":"a"}`, 'a'+i/26/26, 'a'+i/26%26, 'a'+i%26))
	}
	root := finished(t, "{"+strings.Join(members, ",")+"}")
	if !root.IsMap() || root.Values.Fields["type"].Seen.Total() != len(members) {
		t.Errorf("it has %d fields, and the values %v", len(root.Fields), root.Values)
	}
}
