package terraform

import (
	"errors"
	"fmt"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/drift/drift/internal/provider"
)

func TestTheResultOfAnApplyIsJudgedAsTheEngineDoes(t *testing.T) {
	block := &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{
		"name": {AttributeType: cty.String}, "ports": {AttributeType: cty.Set(cty.String)},
	}}
	kind := resourceType{block: block, of: typeOf(block), restore: func(text string) string { return text }}
	text := cty.StringVal
	unknown := cty.UnknownVal(cty.String)
	null := cty.NullVal(kind.of)
	state := func(name cty.Value, ports ...cty.Value) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"name": name, "ports": cty.SetVal(append(ports, text("80")))})
	}
	for name, c := range map[string]struct {
		planned, result cty.Value
		isLegacy        bool
		want            string
	}{
		"as planned":                  {planned: state(text("a")), result: state(text("a")), want: "fine"},
		"an unknown is filled in":     {planned: state(unknown, unknown), result: state(text("a")), want: "fine"},
		"a value has changed":         {planned: state(text("a")), result: state(text("b")), want: "[name]"},
		"which SDKv2 may do":          {planned: state(text("a")), result: state(text("b")), isLegacy: true, want: "fine"},
		"a null is not empty":         {planned: state(cty.NullVal(cty.String)), result: state(text("")), want: "[name]"},
		"a set has grown":             {planned: state(text("a")), result: state(text("a"), text("22")), want: "[ports]"},
		"nobody may leave an unknown": {planned: state(unknown), result: state(unknown), isLegacy: true, want: "[name]"},
		"or lose the resource":        {planned: state(unknown), result: null, isLegacy: true, want: "[]"},
		"a delete leaves none":        {planned: null, result: null, want: "fine"},
	} {
		response := protocol(6).newMessage("ApplyResourceChange.Response")
		response.setValue("new_state", c.result, kind.of)
		response.Set(response.field("legacy_type_system"), protoreflect.ValueOfBool(c.isLegacy))
		got := "fine"
		if inconsistent, ok := errors.AsType[provider.InconsistentResult](kind.applied(response, c.planned, nil).Err); ok {
			got = fmt.Sprint(inconsistent.Attributes)
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
