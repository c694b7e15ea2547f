package pairing_test

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/drift/drift/internal/diff/pairing"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/difftest"
)

// answering returns a set with one body at each route, as the routes are written.
func answering(bodies map[string]string) *schema.Set {
	set := schema.NewSet(schema.Responses)
	for path, body := range bodies {
		c := difftest.Read(body).Sorted()[0]
		c.ID = schema.Call{Method: "GET", Route: path}.Answered(200)
		set.Add(c)
	}
	return set
}

func TestCalls(t *testing.T) {
	type bodies = map[string]string
	const user = `{"id":1,"bio":"a"}`
	const other = `{"hits":[1],"total":1}`
	for name, tc := range map[string]struct {
		before, after bodies
		// want has each pair's route, and how many statuses each side has.
		want []string
	}{
		"parameters of other names": {bodies{"/vms/{id}": user}, bodies{"/vms/{vm}": other}, []string{"/vms/{vm} 1 1"}},
		"names for a parameter": {
			bodies{"/users/{id}": user}, bodies{"/users/ann": user, "/users/bo": user}, []string{"/users/{id} 1 1"},
		},
		"two names":       {bodies{"/users/ann": user}, bodies{"/users/bo": user}, []string{"/users/{id} 1 1"}},
		"a minor version": {bodies{"/v3.4.0/me": user}, bodies{"/v3.9.1/me": other}, []string{"/v3.9.1/me 1 1"}},
		"a minor version and a name": {
			bodies{"/v3.4/users/ann": user}, bodies{"/v3.9/users/{id}": user}, []string{"/v3.9/users/{id} 1 1"},
		},
		"versions side by side": {
			bodies{"/v3.4/me": user}, bodies{"/v3.4/me": user, "/v3.9/me": user}, []string{"/v3.4/me 1 1", "/v3.9/me 0 1"},
		},
		"a major version": {bodies{"/v1/me": user}, bodies{"/v2/me": user}, []string{"/v2/me 1 1"}},
		"a redesign":      {bodies{"/v1/me": user}, bodies{"/v2/me": other}, []string{"/v1/me 1 0", "/v2/me 0 1"}},
		"an endpoint beside a parameter": {
			bodies{"/users/{id}": user}, bodies{"/users/search": other},
			[]string{"/users/{id} 1 0", "/users/search 0 1"},
		},
	} {
		before, _ := pairing.Split(answering(tc.before))
		after, _ := pairing.Split(answering(tc.after))
		var got []string
		for _, p := range pairing.Calls(before, after) {
			got = append(got, fmt.Sprint(p.New.Route, " ", len(p.Old.ByStatus), " ", len(p.New.ByStatus)))
		}
		t.Run(name, func(t *testing.T) { difftest.Equal(t, got, tc.want) })
	}
}

func TestFilesPairByNameAndThenByShape(t *testing.T) {
	const order = `{"total":1,"paid":true}`
	_, before := pairing.Split(difftest.Files(map[string]string{"same": `{"a":1}`, "order-1": order, "gone": `{"z":1}`}))
	_, after := pairing.Split(difftest.Files(map[string]string{"same": `{"b":1}`, "order-2": order, "new": `{"y":1}`}))
	name := func(c *schema.Contract) string { return cmp.Or(c, &schema.Contract{}).ID.Subject }
	var got []string
	for _, p := range pairing.Files(before, after) {
		got = append(got, name(p.Old)+">"+name(p.New))
	}
	difftest.Equal(t, got, []string{"same>same", ">new", "order-1>order-2", "gone>"})
}
