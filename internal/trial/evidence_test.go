package trial_test

import (
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/providertest"
	"github.com/drift/drift/internal/trial"
)

// readLabel puts the note in a configurable attribute, and the zone in a computed one.
func readLabel(api providertest.API, _ *provider.Call) (provider.Object, error) {
	var vm struct{ Note, Zone string }
	err := api.Get("/vms/1", &vm)
	return provider.Object{"note": vm.Note, "id": "1" + vm.Zone}, err
}

func TestOnlyWhatTheLiveReadShowsIsProven(t *testing.T) {
	for _, c := range []struct {
		name, before, after, path string
		unrun                     []string
		want                      string
	}{
		{"a new key that is set", `{"size": 1}`, `{"size": 1, "note": "a"}`, "$.note", nil, "warning zero-value true"},
		{"a new key that is computed", `{"size": 1}`, `{"size": 1, "zone": "a"}`, "$.zone", nil, "info  false"},
		{"a new key that is not read", `{"size": 1}`, `{"size": 1, "name": "a"}`, "$.name", nil, "info  false"},
		{"a blank that is read", `{"note": ""}`, `{"note": null}`, "$.note", nil, "warning zero-value false"},
		{"a blank that is not", `{"name": ""}`, `{"name": null}`, "$.name", nil, "info unread true"},
		{"a type did not run", `{"name": "a"}`, `{"name": null}`, "$.name", []string{"acme_vms"}, "warning unread true"},
	} {
		plugin := newPlugin(readLabel)
		plugin.DataSources = c.unrun
		after := record(t, plugin, api(map[string]string{"/vms/1": c.after}))
		f := changesBetween(record(t, plugin, api(map[string]string{"/vms/1": c.before})), after)[c.path]
		if _, err := after.Check(t.Context(), trial.Findings{Own: []*finding.Finding{f}}, after.finish); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(f.Severity, " ", f.Impact, " ", f.Proven); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAReadThatWorksLiveIsNeverSaidToCrash(t *testing.T) {
	// It trusts a disk to be there only beside an image.
	plugin := newPlugin(func(api providertest.API, _ *provider.Call) (provider.Object, error) {
		var vm struct{ Image, Disks *struct{ Size int } }
		err := api.Get("/vms/1", &vm)
		if vm.Image == nil {
			return provider.Object{}, err
		}
		return provider.Object{"size": fmt.Sprint(vm.Disks.Size)}, err
	})
	before := record(t, plugin, api(map[string]string{"/vms/1": `{"image": {"size": 1}, "disks": {"size": 1}}`}))
	after := record(t, plugin, api(map[string]string{"/vms/1": `{"image": null, "disks": null}`}))
	findings := slices.Collect(maps.Values(changesBetween(before, after)))
	if _, err := after.Check(t.Context(), trial.Findings{Own: findings}, after.finish); err != nil || len(findings) != 2 {
		t.Fatal(len(findings), err)
	}
	for _, f := range findings {
		if f.Impact.Fails() || f.Severity == finding.Breaking {
			t.Errorf("%s is %s, with the impact %s", f.Path, f.Severity, f.Impact)
		}
	}
}

func TestAReplayThatFailsUnchangedIsNoFinding(t *testing.T) {
	var isReplay atomic.Bool
	plugin := newPlugin(func(api providertest.API, call *provider.Call) (provider.Object, error) {
		if isReplay.Load() {
			return nil, nil
		}
		return readLabel(api, call)
	})
	for body, hasAged := range map[string]bool{`{"note": "a"}`: false, `{"note": "2020-01-02T00:00:00Z"}`: true} {
		isReplay.Store(false)
		r := record(t, plugin, api(map[string]string{"/vms/1": body}))
		r.Recording.Exchanges()[0].ResponseHeader.Set("Date", "Wed, 01 Jan 2020 00:00:00 GMT")
		isReplay.Store(true)
		proof, err := r.Prove(t.Context(), func(*provider.Call) bool { return true })
		if err != nil || len(proof.Failed) > 0 || len(proof.Untried) != 1 || proof.Untried[0].HasAged != hasAged {
			t.Errorf("%s: got %+v and %v", body, proof, err)
		}
	}
}

func TestTrialsBelowAnIgnoredValueAreMadeTogether(t *testing.T) {
	plugin := newPlugin(func(api providertest.API, _ *provider.Call) (provider.Object, error) {
		var vm map[string]any
		err := api.Get("/vms/1", &vm)
		// The zone itself is guarded, and what is in it goes nowhere, but its size is trusted if it is there.
		zone, _ := vm["zone"].(map[string]any)
		if size, found := zone["size"]; found {
			_ = size.(float64)
		}
		return provider.Object{}, err
	})
	const inside = `{"name": "a", "note": "b", "size": 1}`
	r := record(t, plugin, api(map[string]string{"/vms/1": `{"zone": ` + inside + `, "image": ` + inside + `}`}))
	results := prove(t, r.Runner)
	if got := results["$.image.size null"]; got.Impact != finding.Unread || !got.Together {
		t.Errorf("an ignored value got %s, together %t", got.Impact, got.Together)
	}
	if got := results["$.zone.size null"]; got.Impact != finding.Panic || got.Together {
		t.Errorf("a trusted value got %s, together %t", got.Impact, got.Together)
	}
}
