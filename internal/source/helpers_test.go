package source_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/source"
	"github.com/drift/drift/internal/support/formattest"
	"github.com/drift/drift/internal/support/moduletest"
	"github.com/drift/drift/internal/support/process"
)

func checkout(dir string) source.Source {
	return source.Source{Dir: dir, Env: process.Inherited(), Timeout: 5 * time.Minute, Progress: func(string) {}}
}

func recording(path, body string) string {
	return formattest.HAR(formattest.Get{Path: path, Body: body})
}

// compare returns the findings between two documents, with those that only the source can show to matter.
func compare(t *testing.T, before, after string) []*finding.Finding {
	t.Helper()
	comparison := diff.Compare(formattest.Read(t, before), formattest.Read(t, after))
	findings := diff.Group(formattest.Probe, append(comparison.Differences, comparison.Latent...))
	finding.Sort(findings)
	return findings
}

// judge gives the findings their verdicts, from one call of Judge.
func judge(t *testing.T, s source.Source, findings []*finding.Finding) error {
	t.Helper()
	judged := slices.DeleteFunc(slices.Clone(findings), func(f *finding.Finding) bool { return !source.Judges(f) })
	var questions []source.Question
	for _, f := range judged {
		questions = append(questions, source.QuestionOf(f))
	}
	verdicts, err := s.Judge(t.Context(), questions)
	for i, f := range judged {
		if verdicts[i].Impact != "" {
			f.ApplyVerdict(verdicts[i])
		}
	}
	return err
}

// judged compares two documents, and judges the findings by a source that must be readable.
func judged(t *testing.T, dir, before, after string) []*finding.Finding {
	t.Helper()
	findings := compare(t, before, after)
	check(t, judge(t, checkout(dir), findings))
	return findings
}

// verdicts spells each finding, as in "breaking became-null $.image panic".
func verdicts(findings []*finding.Finding) (spelled []string) {
	for _, f := range findings {
		spelled = append(spelled, strings.TrimSpace(fmt.Sprint(f.Severity, " ", f.Rule, " ", f.Path, " ", f.Impact)))
	}
	return spelled
}

func firstSite(f *finding.Finding) string {
	if len(f.Sites) == 0 {
		return "nowhere"
	}
	return fmt.Sprint(f.Sites[0].File, ":", f.Sites[0].Line)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("-want +got:\n%s", difference)
	}
}

// says checks the text of a string or an error.
func says(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("%q is missing from: %v", part, got)
		}
	}
}

func goCommand(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("go %s: %v\n%s", args, err, output)
	}
}

// build compiles a provider. It returns a function that runs it against an API, and gives what it printed.
func build(t *testing.T, dir string) func(answer func(path string) string, args ...string) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "provider")
	goCommand(t, dir, "build", "-ldflags=-w", "-o", binary, ".")
	return func(answer func(path string) string, args ...string) string {
		api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body := answer(r.URL.Path)
			if json.Valid([]byte(body)) {
				w.Header().Set("Content-Type", "application/json")
			}
			_, _ = io.WriteString(w, body)
		}))
		defer api.Close()
		output, err := exec.CommandContext(t.Context(), binary, append([]string{api.URL}, args...)...).Output()
		check(t, err)
		return string(output)
	}
}

const tinyProvider = moduletest.TinyProvider

// tiny writes tinyProvider with some of its text replaced, and returns its folder.
func tiny(t *testing.T, replacements ...string) string {
	t.Helper()
	return moduletest.Write(t, moduletest.Files{"main.go": strings.NewReplacer(replacements...).Replace(tinyProvider)})
}
