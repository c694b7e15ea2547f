package compare

import (
	"slices"
	"testing"

	"github.com/drift/drift/internal/judge"
	"github.com/drift/drift/internal/schema"
)

func TestPairSets(t *testing.T) {
	set := func(probe string, kind schema.Kind) *schema.Set {
		s := schema.NewSet(kind)
		s.Probe = probe
		return s
	}
	vms := set("vms", schema.Responses)
	newVMs := set("vms", schema.Responses)
	disks := set("disks", schema.Responses)
	model := set("", schema.OpenAPI)
	for _, c := range []struct {
		name          string
		before, after []*schema.Set
		want          []judge.Sides
	}{
		{"any one of each", []*schema.Set{model}, []*schema.Set{vms}, []judge.Sides{{Before: model, After: vms}}},
		{
			"a snapshot that is gone", []*schema.Set{disks, vms}, []*schema.Set{newVMs},
			[]judge.Sides{{Before: disks}, {Before: vms, After: newVMs}},
		},
		{
			"a snapshot that is new", []*schema.Set{vms}, []*schema.Set{disks, newVMs},
			[]judge.Sides{{Before: vms, After: newVMs}, {After: disks}},
		},
	} {
		if got := pairSets(c.before, c.after); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}
