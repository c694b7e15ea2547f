package recording_test

import (
	"fmt"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording"
)

// planned returns the read of a resource whose address has gone from one value to another.
// A machine refers to the network.
func planned(name, stored, read string, plan, edits provider.Plan) *recording.Entry {
	call := &provider.Call{Operation: provider.Read, Address: name, Config: []byte(`{}`)}
	outcome := provider.Outcome{Status: provider.Succeeded, Plan: &plan, Edits: edits}
	outcome.Prior = provider.Object{"address": stored}
	outcome.State = provider.Object{"address": read}
	call.Stored.State, _ = json.Marshal(outcome.Prior)
	if name == "vm" {
		call.Stored.Dependencies = []string{"network"}
	}
	return &recording.Entry{Call: call, Outcome: outcome}
}

func TestAPlanIsDividedIntoDriftAndEdits(t *testing.T) {
	const old, other = "old.example.test", "new.example.test"
	var none provider.Plan
	size := provider.Plan{Updated: []string{"size"}}
	address := provider.Plan{Updated: []string{"address"}}
	both := provider.Plan{Updated: []string{"address", "size"}}
	forced := provider.Plan{Updated: both.Updated, Forcing: size.Updated}
	awaited := provider.Plan{Updated: address.Updated, Awaited: address.Updated}
	for name, c := range map[string]struct {
		entries []*recording.Entry
		want    []string
	}{
		"an empty plan": {[]*recording.Entry{planned("vm", old, other, none, none)}, nil},
		"an edit":       {[]*recording.Entry{planned("vm", old, old, size, size)}, []string{"edit vm [size]"}},
		"drift beside an edit": {
			[]*recording.Entry{planned("vm", old, other, both, size)}, []string{"drift vm [address] []"},
		},
		"drift in what an edit replaces": {
			[]*recording.Entry{planned("vm", old, other, forced, provider.Plan{Updated: size.Updated, Forcing: size.Updated})},
			[]string{"edit vm [size]"},
		},
		"a value from a resource that has drifted": {
			[]*recording.Entry{planned("network", old, other, none, none), planned("vm", "https://"+old, "", address, address)},
			[]string{"drift vm [address] [network]"},
		},
		"an edit beside a resource that has drifted": {
			[]*recording.Entry{planned("network", old, other, none, none), planned("vm", "own", "own", address, address)},
			[]string{"edit vm [address]"},
		},
		"a value that awaits drift": {
			[]*recording.Entry{planned("network", old, old, size, none), planned("vm", "own", "own", awaited, awaited)},
			[]string{"drift network [size] []", "drift vm [address] [network]"},
		},
		"a value that awaits an edit": {
			[]*recording.Entry{planned("network", old, old, size, size), planned("vm", "own", "own", awaited, awaited)},
			[]string{"edit network [size]", "edit vm [address]"},
		},
	} {
		var got []string
		drifted, edited := (&recording.Recording{Entries: c.entries}).Plans()
		for _, p := range drifted {
			got = append(got, fmt.Sprint("drift ", p.Call.Address, " ", p.Attributes(), p.InheritedFrom))
		}
		for _, p := range edited {
			got = append(got, fmt.Sprint("edit ", p.Call.Address, " ", p.Attributes()))
		}
		if difference := cmp.Diff(c.want, got); difference != "" {
			t.Error(name, difference)
		}
	}
}
