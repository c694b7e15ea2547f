package live_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/providertest"
	"github.com/drift/drift/internal/recording/live"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/support/process"
	"github.com/drift/drift/internal/traffic/fault"
)

const token = "zq8Xw2Lk9Vb4Nm7Rt5Yp"

func readOne(api providertest.API, call *provider.Call) (provider.Object, error) {
	var vm struct{ Name string }
	err := api.Get("/"+call.Type, &vm)
	return provider.Object{"id": vm.Name}, err
}

// answers gives each of the statuses in turn, and the last from then on.
func answers(statuses ...int) providertest.Server {
	var count atomic.Int64
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(statuses[min(int(count.Add(1)), len(statuses))-1])
		fmt.Fprint(w, `{"name": "web"}`)
	}
}

func start(t *testing.T, options live.Options) *live.Recorder {
	t.Helper()
	options.Progress = func(string) {}
	options.Retries = fault.Retries{Count: 2, MaxWait: time.Millisecond}
	recorder := live.NewRecorder(options)
	t.Cleanup(recorder.Close)
	if err := recorder.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	return recorder
}

func read(t *testing.T, options live.Options) *live.Recorder {
	t.Helper()
	recorder := start(t, options)
	if err := recorder.Read(t.Context(), []*provider.Call{providertest.Read("1")}); err != nil {
		t.Fatal(err)
	}
	return recorder
}

func TestAFaultIsTriedAgainAndNeverCountsAsAnAnswer(t *testing.T) {
	for _, c := range []struct {
		name              string
		statuses          []int
		unchecked, failed bool
		recorded          int
	}{
		{"a sound answer", []int{200}, false, false, 200},
		{"an outage that passes", []int{503, 503, 200}, false, false, 200},
		{"a throttle that passes", []int{429, 200}, false, false, 200},
		{"an outage that stays", []int{503}, true, false, 503},
		{"a refused credential", []int{401}, true, false, 401},
		{"an answer that the provider fails on", []int{404}, false, true, 404},
	} {
		recorder := read(t, live.Options{Plugin: &providertest.Plugin{Read: readOne}, Upstream: answers(c.statuses...)})
		entry := recorder.Recording.Entries[0]
		if (entry.Unchecked != nil) != c.unchecked || entry.Failed() != c.failed {
			t.Errorf("%s: unchecked %v, failed %t", c.name, entry.Unchecked, entry.Failed())
		}
		if len(entry.Exchanges) != 1 || entry.Exchanges[0].Status != c.recorded {
			t.Errorf("%s: recorded %d exchanges, want one %d", c.name, len(entry.Exchanges), c.recorded)
		}
	}
}

func TestAPanicOnAFaultIsNotHiddenByAnotherTry(t *testing.T) {
	plugin := &providertest.Plugin{Read: func(api providertest.API, call *provider.Call) (provider.Object, error) {
		state, err := readOne(api, call)
		if err != nil {
			panic(err)
		}
		return state, nil
	}}
	entry := read(t, live.Options{Plugin: plugin, Upstream: answers(503, 200)}).Recording.Entries[0]
	if entry.Outcome.Status != provider.Panicked || !entry.Failed() {
		t.Errorf("got status %d, want the panic", entry.Outcome.Status)
	}
}

func TestAReplayGetsSettingsAndNoCredentials(t *testing.T) {
	settings := provider.Settings{
		Config: jsontext.Value(`{"key": "marked-by-the-schema", "region": "north-7"}`),
		Env: process.Environment{
			"ACME_TOKEN": token, "ACME_URL": "https://api.acme.test", "ACME_DEBUG": "true", "ACME_OPAQUE": "from-a-variable",
		},
		Inherited: process.Environment{"UNRELATED": "some-other-tools-value"},
	}
	options := live.Options{Plugin: &providertest.Plugin{Read: readOne}, Settings: settings, Upstream: answers(200)}
	options.Written.Expanded = []string{token, "from-a-variable"}
	replayed := read(t, options).Session.Settings
	given := fmt.Sprint(string(replayed.Config), replayed.Env, replayed.Inherited)
	for value, isKept := range map[string]bool{
		"north-7": true, "https://api.acme.test": true, "true": true,
		token: false, "marked-by-the-schema": false, "from-a-variable": false, "some-other-tools-value": false,
	} {
		if strings.Contains(given, value) != isKept {
			t.Errorf("%q: kept should be %t in %s", value, isKept, given)
		}
	}
}

func TestFinishSendsOnlyWhatIsNewAndSignsIt(t *testing.T) {
	plugin := &providertest.Plugin{Read: func(api providertest.API, _ *provider.Call) (provider.Object, error) {
		var vm struct{ Name *string }
		if err := api.Get("/vm", &vm); err != nil {
			return nil, err
		}
		return provider.Object{"id": *vm.Name}, api.Get("/disks", new(struct{}))
	}}
	var sent []string
	upstream := providertest.Server(func(w http.ResponseWriter, r *http.Request) {
		sent = append(sent, r.URL.Path+" "+r.Header.Get("Authorization"))
		fmt.Fprint(w, `{"name": null}`)
	})
	settings := provider.Settings{Env: process.Environment{"ACME_TOKEN": token}}
	recorder := read(t, live.Options{Plugin: plugin, Settings: settings, Upstream: upstream})
	entry := recorder.Recording.Entries[0]
	repaired := *entry.Exchanges[0]
	repaired.Body = []byte(`{"name": "web"}`)
	if err := recorder.Finish(t.Context(), entry, replay.Changes{entry.Exchanges[0]: &repaired}); err != nil {
		t.Fatal(err)
	}
	if want := []string{"/vm " + token, "/disks " + token}; !slices.Equal(sent, want) {
		t.Errorf("the API got %q, want %q", sent, want)
	}
	if len(entry.Exchanges) != 2 || entry.Exchanges[1].RequestHeader.Get("Authorization") != "" {
		t.Errorf("recorded %d exchanges, want two with no credential", len(entry.Exchanges))
	}
}

func TestADiscoveredDataSourceIsPassedOverUnlessItCouldOnceBeRead(t *testing.T) {
	upstream := providertest.Server(func(w http.ResponseWriter, r *http.Request) {
		status := http.StatusForbidden
		if r.URL.Path == "/acme_zones" {
			status = http.StatusOK
		}
		answers(status)(w, r)
	})
	plugin := &providertest.Plugin{Read: readOne}
	plugin.DataSources = []string{"acme_zones", "acme_licensed", "acme_revoked", "acme_skipped"}
	recorder := start(t, live.Options{Plugin: plugin, Upstream: upstream})
	discovery := live.Discovery{Known: map[string]bool{"data.acme_revoked": true}, Skip: []string{"acme_skipped"}}
	if err := recorder.Read(t.Context(), recorder.Discover(t.Context(), discovery, nil)); err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, entry := range recorder.Unreadable {
		got[entry.Call.Type] = "passed over"
	}
	for _, entry := range recorder.Recording.Entries {
		got[entry.Call.Type] = "unchecked"
	}
	for _, entry := range recorder.Recording.Checked() {
		got[entry.Call.Type] = "read"
	}
	want := map[string]string{"acme_zones": "read", "acme_licensed": "passed over", "acme_revoked": "unchecked"}
	if d := cmp.Diff(want, got); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}
