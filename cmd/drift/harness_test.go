package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/drift/drift/internal/demo"
)

var update = flag.Bool("update", false, "rewrite golden files and generated docs")

// asDrift makes the test binary run main, so that every test goes through the
// real command, in its own process and under the race detector.
const asDrift = "RUN_AS_DRIFT"

func TestMain(m *testing.M) {
	if name, isProvider := strings.CutPrefix(filepath.Base(os.Args[0]), "terraform-provider-"); isProvider {
		serveProvider(name)
	}
	if os.Getenv(asClient) != "" {
		runClient(os.Args[1:])
	}
	// A provider gets none of the workspace's variables.
	if os.Getenv(asDrift) != "" || demo.IsProvider() {
		main()
	}
	os.Exit(m.Run())
}

// workspace is a user's folder and environment.
type workspace struct {
	testing.TB
	dir   string
	env   []string
	stdin string
}

func newWorkspace(t *testing.T) *workspace {
	t.Helper()
	t.Parallel()
	return serialWorkspace(t)
}

func serialWorkspace(tb testing.TB) *workspace {
	tb.Helper()
	return &workspace{TB: tb, dir: tb.TempDir()}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w *workspace) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// repository returns the absolute path of a file in this repository.
func repository(parts ...string) string {
	return must(filepath.Abs(filepath.Join(append([]string{"..", ".."}, parts...)...)))
}

func (w *workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w *workspace) write(name, content string) {
	w.Helper()
	w.check(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.check(os.WriteFile(w.path(name), []byte(content), 0o644))
}

func (w *workspace) read(name string) string {
	w.Helper()
	data, err := os.ReadFile(w.path(name))
	w.check(err)
	return string(data)
}

func (w *workspace) exists(name string) bool {
	_, err := os.Stat(w.path(name))
	return err == nil
}

// files returns the content of every file below a folder, by its relative path.
func (w *workspace) files(dir string) map[string]string {
	w.Helper()
	contents := map[string]string{}
	w.check(fs.WalkDir(os.DirFS(w.path(dir)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			contents[name] = w.read(filepath.Join(dir, name))
		}
		return err
	}))
	return contents
}

func (w *workspace) configure(format string, args ...any) {
	w.Helper()
	w.write("drift.yaml", fmt.Sprintf(format, args...))
}

func (w *workspace) setenv(name, value string) { w.env = append(w.env, name+"="+value) }

func (w *workspace) environment() []string {
	inherited := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "DRIFT_") || strings.HasPrefix(pair, "SLACK_") || strings.HasPrefix(pair, "GITHUB_")
	})
	return slices.Concat(inherited, []string{"GORACE=atexit_sleep_ms=0", "DRIFT_MAX_RETRY_WAIT=20ms"}, w.env)
}

func (w *workspace) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(w.Context(), 5*time.Minute)
	w.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, must(os.Executable()), args...)
	cmd.Dir = w.dir
	cmd.Env = append(w.environment(), asDrift+"=1")
	cmd.Stdin = strings.NewReader(w.stdin)
	return cmd
}

// outcome is what one run of a program printed.
type outcome struct {
	testing.TB
	stdout, stderr string
	status         int
}

func (w *workspace) execute(cmd *exec.Cmd) outcome {
	w.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		w.Fatal(err)
	}
	return outcome{w.TB, stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// drift runs the command, and expects it to exit with status.
func (w *workspace) drift(status int, args ...string) outcome {
	w.Helper()
	return w.execute(w.command(args...)).exits(status)
}

func (o outcome) exits(status int) outcome {
	o.Helper()
	if o.status != status || strings.Contains(o.stderr, "\ngoroutine ") {
		o.Fatalf("exit status %d, want %d\n%.4000s", o.status, status, o.output())
	}
	return o
}

func (o outcome) output() string { return o.stdout + o.stderr }

func (o outcome) says(parts ...string) outcome {
	o.Helper()
	contains(o.TB, o.output(), parts...)
	return o
}

func (o outcome) hides(parts ...string) outcome {
	o.Helper()
	lacks(o.TB, o.output(), parts...)
	return o
}

func contains(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			tb.Errorf("%q is missing from:\n%.4000s", part, text)
		}
	}
}

func lacks(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			tb.Errorf("%q must not be in:\n%.4000s", part, text)
		}
	}
}

func equal[T any](tb testing.TB, got, want T) {
	tb.Helper()
	if difference := cmp.Diff(want, got, cmpopts.EquateEmpty()); difference != "" {
		tb.Errorf("-want +got:\n%s", difference)
	}
}

// jsonReport spells the public JSON format out apart from the code that writes it.
type jsonReport struct {
	Format   int
	Findings []finding
	Ignored  []finding
	Errors   []struct{ Probe, Message string }
	Notices  []string
	Trials   []trial
	Probes   []struct {
		Trials int
		Tests  []struct{ Name, Cassette string }
	}
}

type trial struct {
	Resource, Contract, Path, Change, Impact string
	Operation                                string
	Orphaned                                 bool
	Attributes                               []string
}

type finding struct {
	ID, Rule, Severity, Probe, Path, Before, After, Message string
	Contracts                                               []string
	Addresses                                               []string
	Upgrade, Impact                                         string
	Sites                                                   []struct {
		File, Function, Code, Resource, Guard string
		Line                                  int
	}
	Rate struct{ Count, Total int }

	Proven, Orphaned bool
	Operations       []string
	Change, Said     string
	Attributes       []string
	Releases         []struct{ Release, Impact string }

	Standing, Because, Inside string
	Variants                  []string
	Also                      []struct{ ID, Path string }
	Evidence                  struct{ Before, After witness }
}

type witness struct {
	File, Request               string
	Interaction, Tests, Objects int
}

func (w *workspace) report(status int, args ...string) jsonReport {
	w.Helper()
	return w.drift(status, append(args, "--format", "json")...).report()
}

func (o outcome) report() jsonReport {
	o.Helper()
	var r jsonReport
	if err := json.Unmarshal([]byte(o.stdout), &r); err != nil || r.Format != 1 || r.Findings == nil || r.Errors == nil {
		o.Fatalf("not a JSON report (%v):\n%.4000s", err, o.output())
	}
	return r
}

// of lists the findings of the given severities as "rule path".
func (r jsonReport) of(severities ...string) []string {
	var list []string
	for _, f := range r.Findings {
		if slices.Contains(severities, f.Severity) {
			list = append(list, f.Rule+" "+f.Path)
		}
	}
	return list
}

// located lists the harmful findings as "contract: rule path", once for each contract.
func (r jsonReport) located() []string {
	var list []string
	for _, f := range r.Findings {
		for _, contract := range f.Contracts {
			if f.Severity != "info" {
				list = append(list, contract+": "+f.Rule+" "+f.Path)
			}
		}
	}
	slices.Sort(list)
	return list
}

func (r jsonReport) harmful() []string { return r.of("breaking", "warning") }

func (w *workspace) serve(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	w.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// changingAPI answers every request with what it was last given.
type changingAPI struct {
	url    string
	answer atomic.Pointer[answer]
}

type answer struct {
	status int
	body   string
}

func (w *workspace) serveBody(body string) *changingAPI {
	api := &changingAPI{}
	api.set(body)
	api.url = w.serve(func(rw http.ResponseWriter, _ *http.Request) {
		current := api.answer.Load()
		rw.WriteHeader(current.status)
		_, _ = io.WriteString(rw, current.body)
	})
	return api
}

func (a *changingAPI) set(body string) { a.answer.Store(&answer{http.StatusOK, body}) }
func (a *changingAPI) fail(status int) { a.answer.Store(&answer{status, `{"error": "body-canary"}`}) }

// eventually waits for something that another process does.
func eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting for %s", what)
		}
	}
}

// golden compares text with a file, or rewrites the file under -update.
func golden(tb testing.TB, name, text string) {
	tb.Helper()
	if *update {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			tb.Fatal(err)
		}
	}
	if difference := cmp.Diff(string(must(os.ReadFile(name))), text); difference != "" {
		tb.Errorf("%s is out of date; `go test ./cmd/drift -update` rewrites it:\n%s", name, difference)
	}
}
