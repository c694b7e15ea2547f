package trial_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/providertest"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/trial"
)

// changesBetween returns the findings of one recording against another, by path.
func changesBetween(before, after recorded) map[string]*finding.Finding {
	byPath := map[string]*finding.Finding{}
	for _, f := range diff.Group("vms", diff.Compare(before.Contracts, after.Contracts).Differences) {
		byPath[f.Path.String()] = f
	}
	return byPath
}

func wantImpacts(t *testing.T, findings map[string]*finding.Finding, want map[string]finding.Impact) {
	t.Helper()
	got := map[string]finding.Impact{}
	for path, f := range findings {
		if f.Proven {
			got[path] = f.Impact
		}
	}
	if d := cmp.Diff(want, got); d != "" {
		t.Errorf("proven impacts (-want +got):\n%s", d)
	}
}

func TestChangesInOneAnswerAreTriedEachByItself(t *testing.T) {
	const changed = `{"id": "1", "name": null, "note": null, "image": null, "disks": ["a", "b"]}`
	want := map[string]finding.Impact{"$.image": finding.Panic, "$.name": finding.ZeroValue, "$.note": finding.Unread}
	plugin := newPlugin(readMachine)
	before := record(t, plugin, api(map[string]string{"/vms/1": machine}))
	after := record(t, plugin, api(map[string]string{"/vms/1": changed}))

	t.Run("taken out of the answer that has them", func(t *testing.T) {
		findings := changesBetween(before, after)
		own := trial.Findings{Own: slices.Collect(maps.Values(findings))}
		unexplained, err := after.Check(t.Context(), own, after.finish)
		if err != nil || len(unexplained) > 0 {
			t.Fatalf("got %d unexplained failures and %v, want neither", len(unexplained), err)
		}
		// The live read has panicked, so only a hybrid shows what becomes of the name.
		wantImpacts(t, findings, map[string]finding.Impact{"$.image": finding.Panic, "$.note": finding.Unread})
		if got := findings["$.name"].Impact; got != finding.ZeroValue {
			t.Errorf("$.name has the impact %s, want that it is read", got)
		}
	})
	t.Run("put into the answer of another probe", func(t *testing.T) {
		findings := changesBetween(before, after)
		foreign := trial.Findings{Foreign: slices.Collect(maps.Values(findings))}
		if _, err := before.Check(t.Context(), foreign, before.finish); err != nil {
			t.Fatal(err)
		}
		wantImpacts(t, findings, want)
	})
}

func TestAReadThatAChangeCutShortIsFinishedBeforeItIsTried(t *testing.T) {
	plugin := newPlugin(func(api providertest.API, call *provider.Call) (provider.Object, error) {
		state, err := readMachine(api, call)
		if err != nil {
			return nil, err
		}
		return state, api.Get("/zones", new(struct{}))
	})
	before := record(t, plugin, api(map[string]string{"/vms/1": machine, "/zones": `{"size": 1}`}))
	changed := strings.Replace(machine, `{"name": "debian"}`, "null", 1)
	after := record(t, plugin, api(map[string]string{"/vms/1": changed, "/zones": `{"size": 1}`}))
	findings := changesBetween(before, after)
	own := trial.Findings{Own: slices.Collect(maps.Values(findings))}
	if _, err := after.Check(t.Context(), own, after.finish); err != nil {
		t.Fatal(err)
	}
	wantImpacts(t, findings, map[string]finding.Impact{"$.image": finding.Panic})
}

func TestAFailureThatNoChangeExplainsIsAFindingOfItsOwn(t *testing.T) {
	r := record(t, newPlugin(readMachine), api(map[string]string{"/vms/1": `{"id": "1"}`}))
	unexplained, err := r.Check(t.Context(), trial.Findings{}, r.finish)
	if err != nil {
		t.Fatal(err)
	}
	findings := r.Failures("vms", unexplained)
	if len(findings) != 1 || findings[0].Rule != rules.ReadPanicked || findings[0].Impact != finding.Panic {
		t.Errorf("got %+v, want one panic", findings)
	}
}

func TestCovers(t *testing.T) {
	id := func(method, route string, status schema.Status) schema.ID {
		return schema.Call{Method: method, Route: route}.Answered(status)
	}
	endpoint := id("GET", "/v1/vms/17", 200)
	for _, c := range []struct {
		name     string
		contract schema.ID
		kind     schema.Kind
		want     bool
	}{
		{"its template", id("GET", "/v1/vms/{id}", 200), schema.Responses, true},
		{"another success", id("GET", "/v1/vms/{id}", 201), schema.Responses, true},
		{"an error", id("GET", "/v1/vms/{id}", 404), schema.Responses, false},
		{"another method", id("PUT", "/v1/vms/{id}", 200), schema.Responses, false},
		{"a recording without the server's path", id("GET", "/vms/{id}", 200), schema.Responses, false},
		{"a model without the server's path", id("GET", "/vms/{id}", 200), schema.OpenAPI, true},
		{"a model's route of variables alone", id("GET", "/{id}", 200), schema.OpenAPI, false},
	} {
		if got := trial.Covers(c.contract, c.kind, endpoint); got != c.want {
			t.Errorf("%s: got %t, want %t", c.name, got, c.want)
		}
	}
}
