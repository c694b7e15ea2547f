package trial_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/providertest"
	"github.com/drift/drift/internal/recording/live"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/trial"
)

// machine is what the fake API says of each machine.
const machine = `{"id": "1", "name": "web", "note": "unused", "image": {"name": "debian"}, "disks": ["a", "b"]}`

// api answers each path with its body.
func api(bodies map[string]string) providertest.Server {
	return func(w http.ResponseWriter, r *http.Request) {
		body, found := bodies[r.URL.Path]
		if !found {
			w.WriteHeader(http.StatusNotFound)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, body)
	}
}

// readMachine trusts the image to be there, and takes a machine without an id for gone.
func readMachine(api providertest.API, _ *provider.Call) (provider.Object, error) {
	var vm struct {
		ID, Name string
		Image    *struct{ Name string }
		Disks    []string
	}
	if err := api.Get("/vms/1", &vm); err != nil || vm.ID == "" {
		return nil, err
	}
	return provider.Object{"name": vm.Name, "image": vm.Image.Name, "disks": strings.Join(vm.Disks, ",")}, nil
}

// recorded is a recording of one read, ready for trials.
type recorded struct {
	trial.Runner
	finish trial.Finisher
}

func record(t *testing.T, plugin *providertest.Plugin, upstream http.RoundTripper) recorded {
	t.Helper()
	quiet := func(string) {}
	recorder := live.NewRecorder(live.Options{Plugin: plugin, Upstream: upstream, Progress: quiet})
	defer recorder.Close()
	if err := recorder.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	if err := recorder.Read(t.Context(), []*provider.Call{providertest.Read("1")}); err != nil {
		t.Fatal(err)
	}
	r := recorder.Recording
	contracts, err := r.Contracts(r.Filter(r.OwnPlugins()), infer.Options{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if running := plugin.Running.Load(); running != 0 {
			t.Errorf("%d providers are still running", running)
		}
	})
	runner := trial.Runner{Recording: r, Contracts: contracts, Timeout: time.Minute, Progress: quiet}
	runner.Plugins = r.OwnPlugins()
	return recorded{Runner: runner, finish: recorder.Finish}
}

func newPlugin(read func(providertest.API, *provider.Call) (provider.Object, error)) *providertest.Plugin {
	return &providertest.Plugin{Read: read, Words: []string{"vms name note image disks zone zones region size"}}
}
