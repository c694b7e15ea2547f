package live_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/providertest"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/recording/live"
)

func TestEachAdoptedCallGetsItsOwnExchanges(t *testing.T) {
	const count = 40
	for _, c := range []struct {
		name       string
		paths      func(id string) []string
		mostReplay int64
	}{
		{"reads that differ in their id", func(id string) []string { return []string{"/zones", "/vms/" + id} }, 1},
		{"reads of one list", func(string) []string { return []string{"/vms"} }, count},
		{"an id in another spelling", func(id string) []string { return []string{"/vms/" + strings.ToUpper(id)} }, count},
		{"one read that asks for more", func(id string) []string {
			if id == "vm-17" {
				return []string{"/vms/" + id, "/disks/9"}
			}
			return []string{"/vms/" + id}
		}, count + 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			entries, replays := adoptReads(t, count, c.paths)
			for _, entry := range entries {
				var paths []string
				for _, e := range entry.Exchanges {
					address, _ := url.Parse(e.URL)
					paths = append(paths, address.Path)
				}
				if difference := cmp.Diff(c.paths(entry.Call.Names()[0]), paths); difference != "" {
					t.Error(entry.Call.Address, difference)
				}
			}
			if replays > c.mostReplay {
				t.Errorf("%d replays, want at most %d", replays, c.mostReplay)
			}
		})
	}
}

// adoptReads has an engine read some machines, and also returns how many reads were then replayed.
func adoptReads(t *testing.T, count int, paths func(id string) []string) ([]*recording.Entry, int64) {
	t.Helper()
	var replays atomic.Int64
	plugin := &providertest.Plugin{Read: func(api providertest.API, call *provider.Call) (provider.Object, error) {
		if api.Settings.IsReplay {
			replays.Add(1)
		}
		for _, path := range paths(call.Names()[0]) {
			if err := api.Get(path, new(any)); err != nil {
				return nil, err
			}
		}
		return provider.Object{}, nil
	}}
	recorder := live.NewRecorder(live.Options{Plugin: plugin, Upstream: answers(http.StatusOK)})
	transcript := recorder.Transcript()
	engine, _ := plugin.Start(t.Context(), transcript.Settings, transcript.API)
	for i := range count {
		call := providertest.Read(fmt.Sprint("vm-", i))
		transcript.Calls = append(transcript.Calls, &provider.Made{Call: call, Outcome: engine.Run(t.Context(), call)})
	}
	if err := recorder.Adopt(t.Context(), transcript); err != nil || len(recorder.Recording.Entries) != count {
		t.Fatal(len(recorder.Recording.Entries), "entries:", err)
	}
	return recorder.Recording.Entries, replays.Load()
}
