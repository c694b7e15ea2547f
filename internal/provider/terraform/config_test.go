package terraform

import (
	"maps"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/drift/drift/internal/provider"
)

var testBlock = &tfjson.SchemaBlock{
	Attributes: map[string]*tfjson.SchemaAttribute{
		"port":  {AttributeType: cty.Number},
		"tags":  {AttributeType: cty.Map(cty.String)},
		"token": {AttributeType: cty.String, Sensitive: true},
	},
	NestedBlocks: map[string]*tfjson.SchemaBlockType{
		"rule": {NestingMode: tfjson.SchemaNestingModeList, Block: &tfjson.SchemaBlock{
			Attributes: map[string]*tfjson.SchemaAttribute{"on": {AttributeType: cty.Bool}},
		}},
	},
}

func TestAConfigGoesToTheWireAndBack(t *testing.T) {
	unset := provider.Object{"port": nil, "tags": nil, "token": nil, "rule": []any{}}
	for written, set := range map[string]provider.Object{
		``:                             {},
		`{"port": "80"}`:               {"port": provider.Number("80")},
		`{"tags": {"a": 1}}`:           {"tags": provider.Map{"a": "1"}},
		`{"rule": {"on": true}}`:       {"rule": []any{provider.Object{"on": true}}},
		`{"later": null}`:              {},
		`{"rule": [{}]}`:               {"rule": []any{provider.Object{"on": nil}}},
		`{"token": "a", "rule": null}`: {"token": "a"},
	} {
		decoded, err := decodeConfig([]byte(written), testBlock)
		if err != nil {
			t.Fatalf("%s: %v", written, err)
		}
		want := maps.Clone(unset)
		maps.Copy(want, set)
		got := resourceType{of: typeOf(testBlock)}.object(decoded)
		if difference := cmp.Diff(want, got); difference != "" {
			t.Errorf("%s: -want +got:\n%s", written, difference)
		}
	}
}

func TestAConfigsMistakeIsNamedWithoutItsValue(t *testing.T) {
	for written, want := range map[string]string{
		`{"ports": "canary"}`:        `there is no argument "ports"; use "port"`,
		`{"port": "canary"}`:         "port takes a number",
		`{"rule": ["canary"]}`:       "rule takes keys with values",
		`{"rule": {"on": "canary"}}`: "rule.on takes a bool",
		`canary`:                     "it takes keys with values, such as `key: value` on indented lines",
	} {
		if _, err := decodeConfig([]byte(written), testBlock); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", written, err, want)
		}
	}
}

func TestAttributesOf(t *testing.T) {
	want := provider.Attributes{
		"port": {}, "tags": {FreeForm: true}, "token": {Sensitive: true, IsText: true},
		"rule": {Nested: provider.Attributes{"on": {}}},
	}
	if difference := cmp.Diff(want, attributesOf(testBlock)); difference != "" {
		t.Errorf("-want +got:\n%s", difference)
	}
}
