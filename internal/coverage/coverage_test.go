package coverage

import (
	"testing"

	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
)

func TestATypeIsWatchedOnlyAsFarAsItsListsHaveElements(t *testing.T) {
	set := schema.NewSet(schema.Responses)
	add := func(route string, element *schema.Node, readers ...string) {
		list := &schema.Node{Facts: schema.Facts{Types: schema.Array}, Elem: element}
		set.Add(&schema.Contract{ID: schema.Call{Method: "GET", Route: route}.Answered(200), Root: list, Resources: readers})
	}
	add("/vms", &schema.Node{Facts: schema.Facts{Types: schema.String}}, "data.vms", "data.all")
	add("/disks", nil, "data.disks", "data.all")
	w := watchers{answers: map[string]*schema.Set{"p": set}, upstream: map[string]bool{"p": true}}
	for name, want := range map[string]report.Watch{
		"data vms": report.Upstream, "data disks": report.Empty, "data all": report.Partly,
	} {
		if got := w.types([]string{name}, "", nil).Items[0].Watch; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
