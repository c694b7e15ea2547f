package probe_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/spf13/pflag"

	"github.com/google/go-cmp/cmp"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/snapshot"
	"github.com/drift/drift/internal/support/formattest"
)

// folder is a user's folder. Its probes run in this process, with package observe to decode what they get.
type folder struct {
	t      *testing.T
	dir    string
	config *config.Config
}

func newFolder(t *testing.T) *folder {
	t.Helper()
	t.Parallel()
	return &folder{t: t, dir: t.TempDir()}
}

func (w *folder) path(name string) string { return filepath.Join(w.dir, name) }

func (w *folder) write(name, content string) {
	must(0, os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	must(0, os.WriteFile(w.path(name), []byte(content), 0o600))
}

func (w *folder) configure(format string, args ...any) {
	w.write("drift.yaml", "max_retry_wait: 1ms\n"+fmt.Sprintf(format, args...))
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.String("config", w.path("drift.yaml"), "")
	w.config = must(config.Load(flags))
}

func (w *folder) store() snapshot.Store { return snapshot.Store{Dir: w.config.Snapshots} }

// snapshot returns the text of the first probe's snapshot.
func (w *folder) snapshot() string {
	return string(must(os.ReadFile(w.store().Path(w.config.Probes[0].Name))))
}

// record saves the snapshot of the first probe, which must not fail.
func (w *folder) record() {
	w.t.Helper()
	observer := observe.New(w.config, nil)
	defer observer.Close()
	first := &w.config.Probes[0]
	seen := observer.Run(w.t.Context(), first, observe.Known{})
	if len(seen.Errors) > 0 {
		w.t.Fatal(seen.Errors)
	}
	must(w.store().Save(first.Name, seen.Sets[0]))
}

// outcome is what a run of all probes came to.
type outcome struct {
	t        *testing.T
	errors   int
	findings []*finding.Finding
	// said has a line for each error, notice and finding.
	said string
}

// check runs all probes, and compares those that have a snapshot. Nothing that it says may hold the word "canary".
func (w *folder) check() outcome {
	w.t.Helper()
	observer := observe.New(w.config, nil)
	defer observer.Close()
	o := outcome{t: w.t}
	var lines []string
	for i := range w.config.Probes {
		p := &w.config.Probes[i]
		seen := observer.Run(w.t.Context(), p, observe.Known{})
		o.errors += len(seen.Errors)
		for _, err := range seen.Errors {
			lines = append(lines, err.Error())
		}
		lines = append(lines, seen.Notices...)
		sawAnything := len(seen.Sets) > 0 && len(seen.Sets[0].Contracts) > 0
		if sawAnything && w.store().Has(p.Name) {
			comparison := diff.Compare(must(w.store().Load(p.Name)), seen.Sets[0])
			o.findings = append(o.findings, diff.Group(p.Name, comparison.Differences)...)
		}
	}
	finding.Sort(o.findings)
	for _, f := range o.findings {
		lines = append(lines, f.Message)
	}
	o.said = strings.Join(lines, "\n")
	lacks(w.t, o.said, "canary")
	return o
}

// finds expects no error, and the given harmful findings.
func (o outcome) finds(want string) outcome {
	o.t.Helper()
	if got := formattest.Harmful(o.findings); got != want || o.errors > 0 {
		o.t.Errorf("got %q and %d errors, want %q:\n%s", got, o.errors, want, o.said)
	}
	return o
}

func (o outcome) fails() outcome {
	o.t.Helper()
	if o.errors == 0 {
		o.t.Errorf("nothing failed:\n%s", o.said)
	}
	return o
}

func (o outcome) says(parts ...string) outcome {
	o.t.Helper()
	contains(o.t, o.said, parts...)
	return o
}

func (w *folder) serve(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	w.t.Cleanup(func() {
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

func (w *folder) serveBody(body string) *changingAPI {
	api := &changingAPI{}
	api.set(body)
	api.url = w.serve(func(rw http.ResponseWriter, _ *http.Request) {
		current := api.answer.Load()
		rw.WriteHeader(current.status)
		fmt.Fprint(rw, current.body)
	})
	return api
}

func (a *changingAPI) set(body string) { a.answer.Store(&answer{http.StatusOK, body}) }
func (a *changingAPI) fail(status int) { a.answer.Store(&answer{status, `{"error": "body-canary"}`}) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("-want +got:\n%s", difference)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text, part string) {
	t.Helper()
	if strings.Contains(text, part) {
		t.Errorf("%q must not be in:\n%s", part, text)
	}
}
