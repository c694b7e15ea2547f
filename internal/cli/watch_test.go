//go:build integration

package cli_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/drift/drift/internal/cli"
)

type usage struct{ heapKiB, goroutines, descriptors int }

func measure() usage {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	descriptors, _ := os.ReadDir("/proc/self/fd") // none where there is no /proc
	return usage{int(stats.HeapAlloc >> 10), runtime.NumGoroutine(), len(descriptors)}
}

// This runs in the test's own process, where the runtime can be asked.
func TestIntegrationWatchIsSteadyOverAThousandCycles(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	var cycles, alerts atomic.Int64
	samples := make(chan usage, 2)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			alerts.Add(1) // with no ok, so that every cycle sends again
			return
		}
		cycle := cycles.Add(1) - 1
		if cycle == 100 || cycle == 1100 {
			samples <- measure()
		}
		if cycle == 1100 {
			stop()
		}
		fmt.Fprint(w, []string{`{"a":1}`, `{"a":null}`, `{"a":`, `{"a":1}`}[cycle%4])
	}))
	defer server.Close()
	config := filepath.Join(t.TempDir(), "drift.yaml")
	settings := fmt.Appendf(nil, "retries: 0\nprobes: [{name: p, http: {url: %s}}]\nslack: {webhook_url: %[1]s}",
		server.URL)
	if err := os.WriteFile(config, settings, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"record"}, {"watch", "--interval", "1us"}} {
		streams := cli.Streams{Out: io.Discard, Err: io.Discard}
		if status := cli.Run(ctx, append(args, "--config", config), streams); status != 0 {
			t.Fatalf("%s exited %d", args[0], status)
		}
	}
	early := <-samples
	late := <-samples
	t.Logf("after 100 cycles %+v, after 1100 %+v, with %d alerts", early, late, alerts.Load())
	// Connections that are just closing account for a few of each.
	holdsMore := late.goroutines > early.goroutines+12 || late.descriptors > early.descriptors+8
	if holdsMore || late.heapKiB > early.heapKiB+512 || alerts.Load() < 500 {
		t.Error("watch does not hold steady")
	}
}
