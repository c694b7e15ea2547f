//go:build integration

package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
	"go.yaml.in/yaml/v3"
)

// contender does some work once, and returns its peak memory in MiB, or 0 if
// it ran in this process.
type contender func() (peakMiB float64)

// race takes turns between drift and a peer, and reports how their times compare.
func race(b *testing.B, drift, peer contender) {
	b.Helper()
	var took [2]time.Duration
	var peak [2]float64
	for b.Loop() {
		for i, run := range []contender{drift, peer} {
			started := time.Now()
			peak[i] = max(peak[i], run())
			took[i] += time.Since(started)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took[0].Seconds()/float64(b.N), "drift-s")
	b.ReportMetric(took[1].Seconds()/float64(b.N), "peer-s")
	b.ReportMetric(took[0].Seconds()/took[1].Seconds(), "drift/peer")
	b.ReportMetric(peak[0], "drift-MiB")
	b.ReportMetric(peak[1], "peer-MiB")
}

// built is drift as users build it; the test binary starts more slowly.
var built = sync.OnceValue(func() string {
	binary := filepath.Join(must(os.UserCacheDir()), "drift-under-test")
	must(exec.Command("go", "build", "-o", binary, ".").Output())
	return binary
})

// program runs a program that must exit with status.
func (w *workspace) program(status int, name string, args ...string) contender {
	return func() float64 {
		cmd := exec.Command(name, args...)
		cmd.Dir = w.dir
		cmd.Env = w.environment()
		w.check(cmd.Start())
		peak := watchPeak(cmd.Process.Pid)
		_ = cmd.Wait()
		equal(w, cmd.ProcessState.ExitCode(), status)
		return <-peak
	}
}

// watchPeak samples a process's peak memory until it is gone. Its resource
// usage would not do, since that starts from this process's own peak.
func watchPeak(pid int) <-chan float64 {
	result := make(chan float64)
	go func() {
		for kib := 0.0; ; time.Sleep(2 * time.Millisecond) {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			_, peak, alive := strings.Cut(string(status), "VmHWM:")
			if !alive {
				result <- kib / 1024
				return
			}
			_, _ = fmt.Sscan(peak, &kib)
		}
	}()
	return result
}

func peer(b *testing.B, name string) string {
	b.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		b.Skipf("%s is not on PATH", name)
	}
	return path
}

func BenchmarkVersusTofuReadingAWS(b *testing.B) {
	w := serialWorkspace(b)
	w.configure("probes: [{name: aws, terraform: {binary: %q}}]", w.mirror("aws-6.46.0")[0])
	w.write("main.tf", requiring("aws-6.46.0"))
	race(b, w.program(0, built(), "record", "--reset"), func() float64 {
		w.check(os.RemoveAll(w.path(".terraform")))
		w.check(os.RemoveAll(w.path(".terraform.lock.hcl")))
		w.tofu("init")
		w.tofu("providers", "schema", "-json")
		return 0
	})
}

func BenchmarkVersusTerraformJSONDecodingAWS(b *testing.B) {
	w := serialWorkspace(b)
	for _, name := range []string{"aws-5.100.0", "aws-6.46.0"} {
		compressed := must(os.ReadFile(corpus(b, "terraform", name+".json.gz")))
		plain := must(gzip.NewReader(bytes.NewReader(compressed)))
		w.write(name, string(must(io.ReadAll(plain))))
	}
	race(b, w.program(1, built(), "diff", "aws-5.100.0", "aws-6.46.0"), func() float64 {
		for _, name := range []string{"aws-5.100.0", "aws-6.46.0"} {
			w.check(new(tfjson.ProviderSchemas).UnmarshalJSON(must(os.ReadFile(w.path(name)))))
		}
		return 0
	})
}

func BenchmarkVersusOasdiffOnTwilio(b *testing.B) {
	w := serialWorkspace(b)
	specs := glob(corpus(b, "openapi", "twilio-*.json"))
	race(b, w.program(1, built(), "diff", specs[0], specs[1]),
		w.program(0, peer(b, "oasdiff"), "breaking", specs[0], specs[1]))
}

// DRIFT_PROVIDER names a checkout of terraform-provider-scaleway v2.10.0.
func BenchmarkVersusNilAwayOnScaleway(b *testing.B) {
	w := &workspace{TB: b, dir: os.Getenv("DRIFT_PROVIDER")}
	if w.dir == "" {
		b.Skip("DRIFT_PROVIDER is not set")
	}
	const foundSomething = 3
	w.program(0, "go", "list", "-export", "./...")() // NilAway gets a warm build cache
	before := corpus(b, "scaleway", "before")
	after := corpus(b, "scaleway", "after")
	race(b, w.program(1, built(), "diff", before, after, "--source", "."),
		w.program(foundSomething, peer(b, "nilaway"), "-include-pkgs", "github.com/scaleway", "./..."))
}

func BenchmarkVersusYAMLParsingCassettes(b *testing.B) {
	w := serialWorkspace(b)
	before := corpus(b, "scaleway", "before")
	after := corpus(b, "scaleway", "after")
	race(b, w.program(1, built(), "diff", before, after), func() float64 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
		for _, name := range append(glob(before+"/*"), glob(after+"/*")...) {
			var parsed yaml.Node
			w.check(yaml.Unmarshal(must(os.ReadFile(name)), &parsed))
		}
		return 0
	})
}
