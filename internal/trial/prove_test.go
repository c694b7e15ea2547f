package trial_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/mutate"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/providertest"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/trial"
)

// prove returns each result under its path and the name of its mutation.
func prove(t *testing.T, runner trial.Runner) map[string]trial.Result {
	t.Helper()
	proof, err := runner.Prove(t.Context(), func(*provider.Call) bool { return true })
	if err != nil {
		t.Fatal(err)
	}
	results := map[string]trial.Result{}
	for _, result := range proof.Results {
		results[result.Path+" "+result.Event.Name()] = result
	}
	return results
}

func TestEachMutationGetsTheVerdictOfItsOwnReplay(t *testing.T) {
	results := prove(t, record(t, newPlugin(readMachine), api(map[string]string{"/vms/1": machine})).Runner)
	for _, c := range []struct {
		mutation   string
		impact     finding.Impact
		attributes []string
		crashes    bool
	}{
		{"$.image null", finding.Panic, nil, true},
		{"$.image absent", finding.Panic, nil, true},
		{"$.image empty", finding.ZeroValue, []string{"image"}, false},
		{"$.name type", finding.DecodeError, nil, false},
		{"$.name null", finding.ZeroValue, []string{"name"}, false},
		{"$.disks reversed", finding.ZeroValue, []string{"disks"}, false},
		{"$.note null", finding.Unread, nil, false},
		{"$.id absent", finding.Vanishes, nil, false},
	} {
		got := results[c.mutation]
		if got.Impact != c.impact || !slices.Equal(got.Attributes, c.attributes) || got.Crashes() != c.crashes {
			t.Errorf("%s: got %s in %v, crashes %t; want %s in %v, crashes %t",
				c.mutation, got.Impact, got.Attributes, got.Crashes(), c.impact, c.attributes, c.crashes)
		}
	}
	if sites := results["$.image null"].Sites; len(sites) != 1 || sites[0].File != "acme/read.go" {
		t.Errorf("the panic is at %v, want the provider's own line", sites)
	}
}

func TestATrialThatShowsNothingIsUnknown(t *testing.T) {
	var reads atomic.Int64
	for name, read := range map[string]func(providertest.API, *provider.Call) (provider.Object, error){
		"the provider then asks for something that was not recorded": func(
			api providertest.API, _ *provider.Call,
		) (provider.Object, error) {
			var vm struct{ Note string }
			err := api.Get("/vms/1", &vm)
			if vm.Note == "" {
				err = api.Get("/notes", &vm)
			}
			return provider.Object{}, err
		},
		"the state differs from one unchanged replay to the next": func(
			api providertest.API, _ *provider.Call,
		) (provider.Object, error) {
			return provider.Object{"read_at": fmt.Sprint(reads.Add(1))}, api.Get("/vms/1", new(struct{}))
		},
	} {
		got := prove(t, record(t, newPlugin(read), api(map[string]string{"/vms/1": machine})).Runner)["$.note null"]
		if got.Impact != finding.Unknown || got.Proven || got.Doubt != name {
			t.Errorf("got %s, proven %t, because %q; want unknown because %q", got.Impact, got.Proven, got.Doubt, name)
		}
	}
}

func TestAnAnswerThatOnlyConfigureGetsIsTriedToo(t *testing.T) {
	plugin := newPlugin(func(api providertest.API, _ *provider.Call) (provider.Object, error) {
		return provider.Object{"region": api.Memory["region"]}, api.Get("/vms/1", new(struct{ Name string }))
	})
	plugin.Configure = func(api providertest.API) error {
		var account struct{ Zone *struct{ Region string } }
		err := api.Get("/account", &account)
		if err == nil {
			api.Memory["region"] = account.Zone.Region
		}
		return err
	}
	upstream := api(map[string]string{"/vms/1": machine, "/account": `{"zone": {"region": "north"}}`})
	results := prove(t, record(t, plugin, upstream).Runner)
	for mutation, want := range map[string]finding.Impact{
		"$.zone null":        finding.Panic,
		"$.zone.region null": finding.ZeroValue,
		// A provider that kept the changed region would differ here too.
		"$.note null": finding.Unread,
	} {
		if got := results[mutation].Impact; got != want {
			t.Errorf("%s: got %s, want %s", mutation, got, want)
		}
	}
}

func TestAReadThatNeverEndsIsAHang(t *testing.T) {
	plugin := newPlugin(func(api providertest.API, _ *provider.Call) (provider.Object, error) {
		var vm struct{ Name any }
		err := api.Get("/vms/1", &vm)
		if vm.Name == "" {
			<-api.Context.Done()
		}
		return provider.Object{}, err
	})
	runner := record(t, plugin, api(map[string]string{"/vms/1": `{"name": "web"}`})).Runner
	runner.Timeout = time.Second
	if got := prove(t, runner)["$.name empty"]; got.Impact != finding.Hang || !got.Crashes() {
		t.Errorf("got %s, want a hang", got.Impact)
	}
}

func TestAKindOfMutationCanChangeAStatus(t *testing.T) {
	kinds := mutate.Kinds
	t.Cleanup(func() { mutate.Kinds = kinds })
	unavailable := func(*traffic.Exchange, []*traffic.Exchange) mutate.Edit {
		return mutate.Edit{Status: http.StatusServiceUnavailable}
	}
	mutate.Kinds = []mutate.Kind{{Event: finding.Absent, Answer: unavailable}}
	results := prove(t, record(t, newPlugin(readMachine), api(map[string]string{"/vms/1": machine})).Runner)
	if got := results["$ absent"].Impact; got != finding.ReadError || len(results) != 1 {
		t.Errorf("got %s in %d results, want one error", got, len(results))
	}
}

func TestNoTrialReachesTheAPI(t *testing.T) {
	var requests atomic.Int64
	upstream := providertest.Server(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		api(map[string]string{"/vms/1": machine})(w, r)
	})
	results := prove(t, record(t, newPlugin(readMachine), upstream).Runner)
	if requests.Load() != 1 || len(results) == 0 {
		t.Errorf("the API got %d requests for %d results, want only the recorded one", requests.Load(), len(results))
	}
}

func TestWhatOneMemberLacksSpeaksOnlyForItsLike(t *testing.T) {
	type fields = map[string]*schema.Node
	optional := &schema.Node{Facts: schema.Facts{Optional: true}}
	alike := &schema.Node{Fields: fields{"id": {}, "status": optional}}
	unlike := &schema.Node{Fields: fields{"level": optional, "status": optional}}
	for name, c := range map[string]struct {
		root   *schema.Node
		isSeen bool
	}{
		"a map of like objects":     {&schema.Node{Values: alike}, true},
		"objects that share no key": {&schema.Node{Values: unlike}, false},
		"members beside fields":     {&schema.Node{Values: alike, Fields: fields{"id": {}}}, false},
	} {
		id := schema.ID{Call: schema.Call{Method: "GET", Route: "/users"}, Status: 200}
		set := &schema.Set{Contracts: map[schema.ID]*schema.Contract{id: {ID: id, Root: c.root}}}
		set.Kind = schema.Responses
		result := trial.Result{At: schema.Path{schema.AnyValue, {Kind: schema.FieldStep, Key: "status"}}}
		result.Contract = id
		result.Event = finding.Absent
		if got := result.AllowedBy([]*schema.Set{set}) != nil; got != c.isSeen {
			t.Errorf("%s: seen is %t", name, got)
		}
	}
}
