package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// corpus returns a path in the corpus of real recordings and schemas, which is
// not part of this repository. A relative DRIFT_CORPUS starts at its root.
func corpus(tb testing.TB, parts ...string) string {
	tb.Helper()
	root := os.Getenv("DRIFT_CORPUS")
	if root == "" {
		tb.Skip("DRIFT_CORPUS is not set")
	}
	if !filepath.IsAbs(root) {
		root = repository(root)
	}
	return filepath.Join(append([]string{root}, parts...)...)
}

func glob(pattern string) []string { return must(filepath.Glob(pattern)) }

func TestCorpusScaleway(t *testing.T) {
	w := newWorkspace(t)
	r := w.report(1, "diff", corpus(t, "scaleway", "before"), corpus(t, "scaleway", "after"))
	equal(t, r.of("breaking"), []string{"became-null $.server.bootscript"})
	equal(t, len(r.Findings[0].Contracts), 3)
	sinceFormat1 := w.report(1, "diff", corpus(t, "scaleway", "format1"), corpus(t, "scaleway", "after"))
	contains(t, strings.Join(sinceFormat1.of("breaking"), "\n"), "became-null $.server.bootscript")
}

func TestCorpusEachCassetteAgainstTheRest(t *testing.T) {
	w := newWorkspace(t)
	cassettes := glob(corpus(t, "scaleway", "after", "*.yaml"))
	equal(t, len(cassettes), 33)
	for _, name := range cassettes {
		w.write(filepath.Join("rest", filepath.Base(name)), string(must(os.ReadFile(name))))
	}
	breaking := map[string]int{}
	for _, name := range cassettes {
		inRest := w.path(filepath.Join("rest", filepath.Base(name)))
		w.check(os.Rename(inRest, w.path("one.yaml")))
		if found := w.report(0, "diff", "rest", "one.yaml", "--fail-on", "never").of("breaking"); len(found) > 0 {
			breaking[strings.TrimSuffix(filepath.Base(name), ".cassette.yaml")] = len(found)
		}
		w.check(os.Rename(w.path("one.yaml"), inRest))
	}
	equal(t, breaking, nil)
}

func TestCorpusIncidents(t *testing.T) {
	w := newWorkspace(t)
	severities := map[string][]string{
		"field_added": {"info"}, "enum_value_added": {"warning"}, "array_emptied": {"warning"},
		"number_widened": {"breaking", "warning"}, // a fraction, or past int32
	}
	reported := 0
	for _, dir := range glob(corpus(t, "incidents", "*")) {
		var incident struct{ Kind, Path string }
		w.check(json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "case.json"))), &incident))
		want := severities[incident.Kind]
		if want == nil {
			want = []string{"breaking"}
		}
		found := false
		r := w.report(0, "diff", glob(dir + "/before.*")[0], glob(dir + "/after.*")[0], "--fail-on", "never")
		for _, f := range r.Findings {
			found = found || f.Path == incident.Path && slices.Contains(want, f.Severity)
			if f.Path != incident.Path && f.Severity == "breaking" {
				t.Errorf("%s: false alarm: %s", filepath.Base(dir), f.Message)
			}
		}
		if found {
			reported++
		} else {
			t.Logf("missed %s", filepath.Base(dir))
		}
	}
	if reported < 32 {
		t.Errorf("%d incidents were reported, want at least 32", reported)
	}
}
