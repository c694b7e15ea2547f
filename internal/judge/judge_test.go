package judge_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/judge"
	"github.com/drift/drift/internal/provider/providertest"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/traffic"
)

// responses returns a finished set with one answer of GET /vms.
func responses(t *testing.T, body string) *schema.Set {
	t.Helper()
	recorder := traffic.NewRecorder(traffic.Origin{Test: "TestVMs"}, infer.Options{}, nil)
	exchange := traffic.Exchange{Request: traffic.Request{Method: "GET", URL: "/vms"}, Status: 200, Body: []byte(body)}
	if err := recorder.Add(exchange); err != nil {
		t.Fatal(err)
	}
	set := recorder.Set()
	infer.Finish(set, infer.Options{})
	return set
}

func TestAnIgnoreSilencesOnlyWhatItNamesWhileItLasts(t *testing.T) {
	for _, c := range []struct {
		name, ignore    string
		reported        int
		expired, unused int
	}{
		{"one path", "path: $.image", 1, 0, 0},
		{"a rule", "rule: became-null", 0, 0, 0},
		{"another path", "path: $.zone", 2, 0, 1},
		{"a day that has passed", "path: $.image, until: 2020-01-01", 2, 1, 0},
	} {
		file := filepath.Join(t.TempDir(), "drift.yaml")
		if err := os.WriteFile(file, []byte("ignore: [{reason: known, "+c.ignore+"}]\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		settings := config.Defaults()
		var err error
		settings.Ignore, err = config.ReadIgnores(file)
		if err != nil {
			t.Fatal(err)
		}
		j := judge.New(settings, &judge.Focus{}, func(string) {})
		r := j.Compare(judge.Sides{
			Probe:  "vms",
			Before: responses(t, `{"image": {"name": "a"}, "disk": {"size": 1}}`),
			After:  responses(t, `{"image": null, "disk": null}`),
		})
		got := []int{len(r.Findings), len(r.Ignored), len(j.Ignores.Expired()), len(j.Ignores.Unused(nil, r))}
		if want := []int{c.reported, 2 - c.reported, c.expired, c.unused}; !slices.Equal(got, want) {
			t.Errorf("%s: reported, ignored, expired and unused are %v, want %v", c.name, got, want)
		}
	}
}

func TestAFocusSaysWhichNameMatchedNothing(t *testing.T) {
	for _, c := range []struct {
		resource string
		matches  bool
	}{
		{"acme_vm", true},
		{"acme_*", true},
		{"acme_vm.vm1", true},
		{"acme_disk", false},
	} {
		focus, err := judge.NewFocus([]string{c.resource}, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		included := focus.IncludesCall(providertest.Read("1"))
		if included != c.matches || (focus.Unmatched() == nil) != c.matches {
			t.Errorf("%s: included %t, and %v", c.resource, included, focus.Unmatched())
		}
	}
}
