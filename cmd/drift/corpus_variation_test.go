package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// missedCases lists those of missed/ that are in the form of harder/, with a second recording, or else of noise/.
func missedCases(t *testing.T, areChanges bool) []string {
	return slices.DeleteFunc(glob(corpus(t, "missed", "*")), func(dir string) bool {
		return len(glob(filepath.Join(dir, "again.*"))) > 0 != areChanges
	})
}

func TestCorpusNoise(t *testing.T) {
	w := newWorkspace(t)
	for _, dir := range slices.Concat(glob(corpus(t, "noise", "*")), missedCases(t, false)) {
		var want struct{ Breaking int }
		w.check(json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "case.json"))), &want))
		r := w.report(0, "diff", filepath.Join(dir, "before.har"), filepath.Join(dir, "after.har"), "--fail-on", "never")
		if len(r.of("breaking")) != want.Breaking || len(r.of("warning")) > 1 {
			t.Errorf("%s: %q, want %d breaking", filepath.Base(dir), r.harmful(), want.Breaking)
		}
	}
}

func TestCorpusHarder(t *testing.T) {
	w := newWorkspace(t)
	for _, dir := range slices.Concat(glob(corpus(t, "harder", "*")), missedCases(t, true)) {
		var want struct{ Path, Severity string }
		w.check(json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "case.json"))), &want))
		w.configure("probes: [{name: api, files: api.har}]")
		w.write("api.har", string(must(os.ReadFile(filepath.Join(dir, "before.har")))))
		w.drift(0, "record", "--reset")
		for _, old := range []string{"api.har", "snapshots/api.json"} {
			r := w.report(0, "diff", old, filepath.Join(dir, "after.har"), "--fail-on", "never")
			isWanted := func(f finding) bool { return f.Path == want.Path && f.Severity == want.Severity }
			if !slices.ContainsFunc(r.Findings, isWanted) {
				t.Errorf("%s against %s: %q, want %v", filepath.Base(dir), old, r.harmful(), want)
			}
			w.drift(0, "diff", old, filepath.Join(dir, "again.har"), "--fail-on", "warning")
		}
	}
}

func TestCorpusHalvesOfOneCommit(t *testing.T) {
	w := newWorkspace(t)
	cassettes := glob(corpus(t, "scaleway", "after", "*.yaml"))
	for seed := range uint64(10) {
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(cassettes), reflect.Swapper(cassettes))
		half := func(i int) string { return fmt.Sprintf("%d-%d", seed, i%2) }
		for i, name := range cassettes {
			w.write(filepath.Join(half(i), filepath.Base(name)), string(must(os.ReadFile(name))))
		}
		if warnings := w.report(0, "diff", half(0), half(1)).of("warning"); len(warnings) > 2 {
			t.Errorf("seed %d: %q", seed, warnings)
		}
	}
}

// site is a key of some object in one test's response.
type site struct {
	test, endpoint string
	// path leads to the key, with "" for any element of an array.
	path []string
}

var (
	recordedID = regexp.MustCompile(`/[^/]*\d[^/]*\d[^/]*|/[a-z]{2}-[a-z]+(?:-\d)?\b|\?.*`)
	plainKey   = regexp.MustCompile(`^[a-z][a-zA-Z_]+$`)
)

func endpointOf(c call) string {
	return fmt.Sprint(c.method, recordedID.ReplaceAllString(c.url, "/*"), c.status)
}

func readTapes(dir string) map[string]tape {
	tapes := map[string]tape{}
	for _, name := range glob(filepath.Join(dir, "*.yaml")) {
		var file struct {
			Interactions []struct {
				Request  struct{ Method, URL, Body string }
				Response struct {
					Code int
					Body string
				}
			}
		}
		must(0, yaml.Unmarshal(must(os.ReadFile(name)), &file))
		for _, i := range file.Interactions {
			test := strings.TrimSuffix(filepath.Base(name), ".yaml")
			tapes[test] = append(tapes[test], call{
				method:  i.Request.Method,
				url:     must(url.Parse(i.Request.URL)).RequestURI(),
				status:  i.Response.Code,
				body:    i.Response.Body,
				request: i.Request.Body,
			})
		}
	}
	return tapes
}

func decodeBody(c call) (body any) {
	decoder := json.NewDecoder(strings.NewReader(c.body))
	decoder.UseNumber()
	_ = decoder.Decode(&body) // a body that is no JSON has no sites
	return body
}

// eachParent visits the objects that hold, or lack, the key at the end of path.
func eachParent(value any, path []string, visit func(map[string]any)) {
	switch v := value.(type) {
	case []any:
		for _, element := range v {
			if path[0] == "" {
				eachParent(element, path[1:], visit)
			}
		}
	case map[string]any:
		if len(path) == 1 {
			visit(v)
		} else {
			eachParent(v[path[0]], path[1:], visit)
		}
	}
}

// randomPath returns the path of some string, or nil.
func randomPath(r *rand.Rand, value any) []string {
	var step string
	switch v := value.(type) {
	case []any:
		if len(v) == 0 {
			return nil
		}
		value = v[r.IntN(len(v))]
	case map[string]any:
		if keys := slices.Sorted(maps.Keys(v)); len(keys) > 0 {
			step = keys[r.IntN(len(keys))]
		}
		value = v[step]
		if !plainKey.MatchString(step) {
			return nil
		}
		if _, isText := value.(string); isText {
			return []string{step}
		}
	default:
		return nil
	}
	if rest := randomPath(r, value); rest != nil {
		return append([]string{step}, rest...)
	}
	return nil
}

// pickSite finds a key that holds a string in every response of its endpoint, in three or more tests.
func pickSite(r *rand.Rand, tapes map[string]tape) (site, []string) {
	for names := slices.Sorted(maps.Keys(tapes)); ; {
		test := names[r.IntN(len(names))]
		c := tapes[test][r.IntN(len(tapes[test]))]
		s := site{test, endpointOf(c), randomPath(r, decodeBody(c))}
		if s.path == nil || c.status/100 != 2 {
			continue
		}
		always := true
		tests := map[string]bool{}
		for name, calls := range tapes {
			for _, other := range calls {
				if other.method == c.method && other.status == c.status && endpointOf(other) == s.endpoint {
					eachParent(decodeBody(other), s.path, func(parent map[string]any) {
						_, isText := parent[s.path[len(s.path)-1]].(string)
						always = always && isText
						tests[name] = true
					})
				}
			}
		}
		if always && len(tests) >= 3 {
			return s, slices.Sorted(maps.Keys(tests))
		}
	}
}

func (s site) plant(calls tape, change func(parent map[string]any, key string)) tape {
	planted := slices.Clone(calls)
	for i, c := range planted {
		if endpointOf(c) == s.endpoint {
			body := decodeBody(c)
			eachParent(body, s.path, func(parent map[string]any) { change(parent, s.path[len(s.path)-1]) })
			planted[i].body = string(must(json.Marshal(body)))
		}
	}
	return planted
}

// DRIFT_CASSETTES names another folder of cassettes to plant in.
func TestCorpusPlantedChangesAreBreaking(t *testing.T) {
	const trials = 90
	w := newWorkspace(t)
	tapes := readTapes(cmp.Or(os.Getenv("DRIFT_CASSETTES"), corpus(t, "scaleway", "after")))
	w.configure("probes: [{name: api, files: old}]")
	w.recordings("old", tapes)
	w.drift(0, "record")
	changes := []func(map[string]any, string){
		func(parent map[string]any, key string) { parent[key] = nil },
		func(parent map[string]any, key string) { delete(parent, key) },
		func(parent map[string]any, key string) { parent[key] = []any{1} },
	}
	r := rand.New(rand.NewPCG(1, 0))
	caught := 0
	for trial := range trials {
		s, tests := pickSite(r, tapes)
		scope := []string{"one test", "all", "all, renamed"}[trial%3]
		planted := map[string]tape{}
		for _, test := range tests {
			switch change := changes[trial/3%3]; {
			case scope == "all, renamed":
				planted["renamed-"+test] = s.plant(tapes[test], change)
			case scope == "all" || test == s.test:
				planted[test] = s.plant(tapes[test], change)
			default:
				planted[test] = tapes[test]
			}
		}
		w.recordings("new", planted)
		found := w.report(0, "diff", "snapshots/api.json", "new", "--fail-on", "never")
		key := s.path[len(s.path)-1]
		isPlanted := func(f finding) bool { return f.Severity == "breaking" && strings.HasSuffix(f.Path, key) }
		if slices.ContainsFunc(found.Findings, isPlanted) {
			caught++
		} else {
			t.Logf("missed change %d in %s: %v", trial/3%3, scope, s)
			for _, f := range found.Findings {
				if f.Because != "" {
					t.Logf("  %s: %s", f.Message, f.Because)
				}
			}
		}
	}
	t.Logf("%d of %d planted changes were breaking", caught, trials)
	if caught*100 < trials*95 {
		t.Fail()
	}
}
