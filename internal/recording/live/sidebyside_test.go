package live_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/providertest"
	"github.com/drift/drift/internal/recording/live"
	"github.com/drift/drift/internal/traffic/route"
)

func machines(count int) []*provider.Call {
	var calls []*provider.Call
	for i := range count {
		calls = append(calls, providertest.Read(fmt.Sprint(i)))
	}
	return calls
}

func readByAddress(api providertest.API, call *provider.Call) (provider.Object, error) {
	var vm struct{ Name *string }
	if err := api.Get("/"+call.Address, &vm); err != nil {
		return nil, err
	}
	return provider.Object{"id": *vm.Name}, api.Get("/zones", new(struct{}))
}

func TestReadsSideBySideEachGetTheirOwnExchanges(t *testing.T) {
	var inFlight, most, faults atomic.Int64
	upstream := providertest.Server(func(w http.ResponseWriter, r *http.Request) {
		most.Store(max(most.Load(), inFlight.Add(1)))
		defer inFlight.Add(-1)
		time.Sleep(20 * time.Millisecond)
		switch {
		case r.URL.Path == "/acme_vm.vm17":
			fmt.Fprint(w, `{"name": null}`)
		case r.URL.Path == "/acme_vm.vm40" && faults.Add(1) == 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			fmt.Fprint(w, `{"name": "web"}`)
		}
	})
	calls := machines(80)
	recorder := start(t, live.Options{Plugin: &providertest.Plugin{Read: readByAddress}, Upstream: upstream})
	if err := recorder.Read(t.Context(), calls); err != nil {
		t.Fatal(err)
	}
	if len(recorder.Recording.Entries) != len(calls) || most.Load() < 2 {
		t.Fatalf("got %d entries, with %d requests at once", len(recorder.Recording.Entries), most.Load())
	}
	for i, entry := range recorder.Recording.Entries {
		want := []string{"/" + calls[i].Address, "/zones"}
		if i == 17 {
			want = want[:1]
		}
		var got []string
		for _, e := range entry.Exchanges {
			got = append(got, route.PathOf(e.URL))
		}
		if !slices.Equal(got, want) || entry.Unchecked != nil || entry.Failed() != (i == 17) {
			t.Errorf("entry %d has %q, unchecked %v, failed %t", i, got, entry.Unchecked, entry.Failed())
		}
	}
}

func TestReadsThatAreAllShutOutStopEarly(t *testing.T) {
	var requests atomic.Int64
	upstream := providertest.Server(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusUnauthorized)
	})
	recorder := start(t, live.Options{Plugin: &providertest.Plugin{Read: readByAddress}, Upstream: upstream})
	if err := recorder.Read(t.Context(), machines(40)); err != nil {
		t.Fatal(err)
	}
	r := recorder.Recording
	if len(r.Entries) != 40 || len(r.Checked()) > 0 || requests.Load() > 9 {
		t.Errorf("got %d entries, %d of them checked, after %d requests", len(r.Entries), len(r.Checked()), requests.Load())
	}
}

func TestAReadWithNoRequestIsUncheckedIfItMayHaveGonePast(t *testing.T) {
	onlyFirstAsks := func(api providertest.API, call *provider.Call) (provider.Object, error) {
		if call.Address == "acme_vm.vm0" {
			return readOne(api, call)
		}
		return provider.Object{}, nil
	}
	for _, c := range []struct {
		name             string
		first            int
		bypasses, unseen bool
	}{
		{"another read was seen", 0, false, false},
		{"the provider has a connection of its own", 0, true, true},
		{"only the login was seen", 1, false, true},
	} {
		plugin := &providertest.Plugin{Read: onlyFirstAsks, Bypasses: c.bypasses}
		plugin.Configure = func(api providertest.API) error { return api.Get("/login", new(struct{})) }
		recorder := start(t, live.Options{Plugin: plugin, Upstream: answers(200)})
		if err := recorder.Read(t.Context(), machines(2)[c.first:]); err != nil {
			t.Fatal(err)
		}
		last := recorder.Recording.Entries[1-c.first]
		if errors.Is(last.Unchecked, live.ErrUnseen) != c.unseen {
			t.Errorf("%s: unchecked is %v", c.name, last.Unchecked)
		}
	}
}

func TestAFewReadsThatAreShutOutHideNoOthers(t *testing.T) {
	upstream := providertest.Server(func(w http.ResponseWriter, r *http.Request) {
		status := http.StatusOK
		if len(r.URL.Path) == len("/acme_vm.vm0") {
			status = http.StatusUnauthorized
		}
		answers(status)(w, r)
	})
	recorder := start(t, live.Options{Plugin: &providertest.Plugin{Read: readByAddress}, Upstream: upstream})
	if err := recorder.Read(t.Context(), machines(40)); err != nil {
		t.Fatal(err)
	}
	if checked := len(recorder.Recording.Checked()); checked != 30 {
		t.Errorf("%d reads were checked, want all but the first ten", checked)
	}
}
