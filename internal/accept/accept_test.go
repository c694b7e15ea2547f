package accept_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/snapshot"
	"github.com/drift/drift/internal/support/difftest"
	"github.com/drift/drift/internal/support/recordingtest"
)

// acceptEach accepts the harmful findings one after another, and expects the rest to stay.
func acceptEach(t *testing.T, known, observed *schema.Set, names ...string) {
	t.Helper()
	for i, name := range names {
		review := accept.NewReview(known, observed)
		found := diff.Group("p", review.Differences)
		difftest.Equal(t, difftest.Spell(found, finding.Warning), slices.Sorted(slices.Values(names[i:])))
		isOther := func(f *finding.Finding) bool { return fmt.Sprint(f.Rule, " ", f.Path) != name }
		amendment, err := review.Accept(slices.DeleteFunc(found, isOther), difftest.Reload)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		known = amendment.Baseline
	}
	difftest.Equal(t, difftest.Spell(difftest.Findings(known, observed), finding.Warning), nil)
}

func TestEveryRuleCanBeAccepted(t *testing.T) {
	for _, name := range difftest.Must(filepath.Glob("../rules/testdata/*.txtar")) {
		rule := rules.LookUp(finding.RuleID(strings.TrimSuffix(filepath.Base(name), ".txtar")))
		// A spec is no snapshot of the responses that are held against it, and an announcement is no difference.
		if !rule.Acceptable || rule.ID == rules.SpecUnmatched || rule.ID == rules.EndpointDeprecated {
			continue
		}
		t.Run(string(rule.ID), func(t *testing.T) {
			files := difftest.Must(txtar.ParseFile(name)).Files
			observed := difftest.Read(string(files[1].Data))
			review := accept.NewReview(difftest.Stored(difftest.Read(string(files[0].Data))), observed)
			before := diff.Group("p", review.Differences)
			chosen := before[slices.IndexFunc(before, func(f *finding.Finding) bool { return f.Rule == rule.ID })]
			amendment, err := review.Accept([]*finding.Finding{chosen}, difftest.Reload)
			if err != nil {
				t.Fatal(err)
			}
			after := difftest.Findings(amendment.Baseline, observed)
			for _, f := range before {
				stays := slices.ContainsFunc(after, func(now *finding.Finding) bool { return now.ID == f.ID })
				if stays == (f == chosen) && (stays || f.Severity > finding.Info) {
					t.Errorf("%s is reported: %t", f.Message, stays)
				}
			}
		})
	}
}

func TestEachKindOfAnswerCanBeAccepted(t *testing.T) {
	har := recordingtest.HAR
	other := recordingtest.Get("/zones", `{"id":1}`)
	status := func(code int, body string) recordingtest.Call {
		return recordingtest.Call{Method: "GET", URL: "/vms", Status: code, Body: body}
	}
	for name, test := range map[string]struct {
		before, after string
		want          []string
	}{
		"another success, with a change in it": {
			har(status(200, `{"a":1}`)), har(status(201, `{"a":null}`)),
			[]string{"success-changed $", "became-null $.a"},
		},
		"the same, in the other order": {
			har(status(200, `{"a":1}`)), har(status(201, `{"a":null}`)),
			[]string{"became-null $.a", "success-changed $"},
		},
		"a failure": {
			har(other, status(200, `{"a":1}`)), har(other, status(403, `{"error":"no"}`)),
			[]string{"now-fails $"},
		},
		"a page of HTML": {
			har(other, status(200, `{"a":1}`)), har(other, status(200, `<!DOCTYPE html><html></html>`)),
			[]string{"body-not-json $"},
		},
		"XML for JSON": {
			har(status(200, `{"a":1}`)), har(status(200, `<vm><a>1</a></vm>`)),
			[]string{"body-not-json $"},
		},
		"XML that is now a list": {
			`<r><vm><id>1</id><size>2</size></vm></r>`, `<r><vm><id>1</id></vm><vm><size>2</size></vm></r>`,
			[]string{"became-optional $.r.vm[*].id", "became-optional $.r.vm[*].size"},
		},
		"a map": {
			`{"tags":{"a":"x y"}}`, `{"tags":{"b":null,"c":1,"d":"x y"}}`,
			nil,
		},
		"one variant": {
			`{"type":"disk","size":1,"zone":"a b"}{"type":"net","cidr":"a b","zone":"a b"}`,
			`{"type":"disk","zone":"a b"}{"type":"net","cidr":"a b","zone":null}`, []string{"became-null $.zone", "field-removed $.size"},
		},
		"a new variant with a shape of its own": {
			`{"type":"disk","size":1,"zone":"a b"}{"type":"net","cidr":"a b","zone":"a b"}`,
			`{"type":"disk","size":1,"zone":"a b"}{"type":"net","cidr":"a b","zone":"a b"}{"type":"ip","zone":null}`, []string{"variant-added $.type"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			known := difftest.Stored(difftest.Read(test.before))
			observed := difftest.Read(test.after)
			if test.want == nil {
				test.want = difftest.Spell(difftest.Findings(known, observed), finding.Warning)
				difftest.Equal(t, len(test.want) > 0, true)
			}
			acceptEach(t, known, observed, test.want...)
		})
	}
}

func TestAFileThatIsJudgedByOthersLikeItCanBeAccepted(t *testing.T) {
	files := map[string]string{"a": `{"id":1,"size":1,"cores":1}`, "b": `{"id":1,"size":1,"cores":1}`}
	known := difftest.Stored(difftest.Files(files))
	files["c"] = `{"id":1,"size":null,"cores":"many"}`
	acceptEach(t, known, difftest.Files(files), "became-null $.size", "type-changed $.cores")
}

func TestAKeyThatComesAndGoesIsAcceptedAsOptional(t *testing.T) {
	bodies := []string{`{"id":1,"task":1}`, `{"id":1}`}
	known := difftest.Stored(difftest.Read(bodies[1]))
	for run, want := range []int{0, 1, 0, 0, 0, 0} {
		observed := difftest.Read(bodies[run%2])
		difftest.Equal(t, len(difftest.Spell(difftest.Findings(known, observed), finding.Warning)), want)
		known = difftest.Stored(accept.All(known, observed))
	}
	difftest.Contains(t, string(snapshot.Encode(known)), `"$.task": {"type": "integer", "optional": true}`)
}
