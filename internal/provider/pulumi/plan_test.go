package pulumi

import (
	"strings"
	"testing"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

func TestPlanIn(t *testing.T) {
	const some, none = rpc.DiffResponse_DIFF_SOME, rpc.DiffResponse_DIFF_NONE
	detailed := func(path string, kind rpc.PropertyDiff_Kind) *rpc.DiffResponse {
		return &rpc.DiffResponse{Changes: some, DetailedDiff: map[string]*rpc.PropertyDiff{path: {Kind: kind}}}
	}
	for name, c := range map[string]struct {
		response         *rpc.DiffResponse
		news             string
		replacing        []string
		updated, forcing string
	}{
		"no change, whatever the inputs": {&rpc.DiffResponse{Changes: none}, `{"a":2}`, nil, "", ""},
		"left to the engine":             {&rpc.DiffResponse{}, `{"a":2,"__defaults":[]}`, nil, "a", ""},
		"left to it, and the same":       {&rpc.DiffResponse{Replaces: []string{"a"}}, `{"a":1,"b":null}`, nil, "", ""},
		"only replaces":                  {&rpc.DiffResponse{Changes: some, Replaces: []string{"b"}}, `{"a":1}`, nil, "b", "b"},
		"unnamed":                        {&rpc.DiffResponse{Changes: some}, `{"a":1}`, nil, "outputs", ""},
		"a user's key":                   {detailed(`tags["canary.x"]`, rpc.PropertyDiff_UPDATE), `{}`, nil, "tags", ""},
		"a nested replacement":           {detailed("disks[0].size", rpc.PropertyDiff_ADD_REPLACE), `{}`, nil, "disks", "disks"},
		"replaceOnChanges":               {detailed("disks[0].size", 0), `{}`, []string{"disks[*]"}, "disks", "disks"},
		"replaceOnChanges elsewhere":     {detailed("disks[0].size", 0), `{}`, []string{"disks[*].name"}, "disks", ""},
	} {
		plan := planIn(c.response, parse([]byte(`{"a":1}`)), parse([]byte(c.news)), stepsOfAll(c.replacing))
		if strings.Join(plan.Updated, " ") != c.updated || strings.Join(plan.Forcing, " ") != c.forcing {
			t.Errorf("%s: got %+v", name, plan)
		}
	}
}

func TestIgnoredChangesKeepTheOldValue(t *testing.T) {
	old := parse([]byte(`{"tags":{"a.b":1,"c":1},"disks":[{"size":1}],"name":1}`))
	wanted := parse([]byte(`{"tags":{"a.b":2,"d":2},"disks":[{"size":2},{"size":2}]}`))
	for path, want := range map[string]string{
		"name":          `{"disks":[{"size":2},{"size":2}],"name":1,"tags":{"a.b":2,"d":2}}`,
		`tags["a.b"]`:   `{"disks":[{"size":2},{"size":2}],"tags":{"a.b":1,"d":2}}`,
		"tags.*":        `{"disks":[{"size":2},{"size":2}],"tags":{"a.b":1,"c":1}}`,
		"disks[0].size": `{"disks":[{"size":1},{"size":2}],"tags":{"a.b":2,"d":2}}`,
	} {
		if got := string(spell(withOldAt(stepsOf(path), old, wanted))); got != want {
			t.Errorf("%s: got %s", path, got)
		}
		if got := spellPaths(stepsOfAll([]string{path})); got[0] != path {
			t.Errorf("%s is spelled %s", path, got)
		}
	}
}

func TestABridgesDefaultsAreNotTheProgramsInputs(t *testing.T) {
	checked := parse([]byte(`{"__defaults":["name"],"name":"a-1","disks":[{"__defaults":["size"],"size":8,"type":"b"}]}`))
	if got := string(spell(withoutDefaults(checked))); got != `{"disks":[{"type":"b"}]}` {
		t.Error(got)
	}
}
