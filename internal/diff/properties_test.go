package diff_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/snapshot"
	"github.com/drift/drift/internal/support/difftest"
)

var seeds = flag.Uint64("seeds", 150, "how many seeds each property is tried with")

// counterexamples are seeds past the usual ones, where few samples decide whether an object is a map.
var counterexamples = []uint64{2064, 2084, 3165}

func findings(before, after *schema.Set, least finding.Severity) []string {
	return difftest.Spell(difftest.Findings(before, after), least)
}

// property holds for every seed if check returns no complaint.
func property(t *testing.T, check func(r *rand.Rand, a difftest.API, samples []any) []string) {
	t.Parallel()
	tried := slices.Clone(counterexamples)
	for seed := range *seeds {
		tried = append(tried, seed)
	}
	for _, seed := range tried {
		r := rand.New(rand.NewPCG(seed, 0))
		a := difftest.NewAPI(r)
		samples := a.Samples(1 + r.IntN(8))
		if complaints := check(r, a, samples); len(complaints) > 0 {
			t.Errorf("seed %d: %q\n%.1500s", seed, complaints, difftest.Lines(samples))
		}
	}
}

// differ returns the lines that only the first set's snapshot has.
func differ(a, b *schema.Set) []string {
	first := snapshot.Encode(a)
	second := snapshot.Encode(b)
	if bytes.Equal(first, second) {
		return nil
	}
	isShared := func(line string) bool { return line != "}" && bytes.Contains(second, []byte(line)) }
	return slices.DeleteFunc(strings.Split(string(first), "\n"), isShared)
}

func TestAShapeAgainstItselfIsClean(t *testing.T) {
	property(t, func(_ *rand.Rand, _ difftest.API, samples []any) []string {
		return findings(difftest.Stored(difftest.Infer(samples)), difftest.Infer(samples), finding.Info)
	})
}

func TestSampleOrderIsIrrelevant(t *testing.T) {
	property(t, func(r *rand.Rand, _ difftest.API, samples []any) []string {
		inOrder := difftest.Infer(samples)
		r.Shuffle(len(samples), reflect.Swapper(samples))
		return differ(inOrder, difftest.Infer(samples))
	})
}

func TestASubsetIsNeverBreaking(t *testing.T) {
	property(t, func(r *rand.Rand, _ difftest.API, samples []any) []string {
		subset := samples[r.IntN(len(samples)):]
		return findings(difftest.Stored(difftest.Infer(samples)), difftest.Infer(subset), finding.Breaking)
	})
}

func TestASnapshotSurvivesARoundTrip(t *testing.T) {
	property(t, func(_ *rand.Rand, _ difftest.API, samples []any) []string {
		return differ(difftest.Infer(samples), difftest.Stored(difftest.Infer(samples)))
	})
}

func TestAfterRecordTheSameInputIsCleanAndStable(t *testing.T) {
	property(t, func(r *rand.Rand, a difftest.API, samples []any) []string {
		later := []difftest.API{a, difftest.NewAPI(r)}[r.IntN(2)].Samples(3)
		accepted := difftest.Stored(accept.All(difftest.Stored(difftest.Infer(samples)), difftest.Infer(later)))
		again := accept.All(difftest.Stored(accepted), difftest.Infer(later))
		return append(differ(accepted, again), findings(accepted, difftest.Infer(later), finding.Warning)...)
	})
}

// plant changes one value that was never null to null, and returns its path
// as the baseline spells it.
func plant(r *rand.Rand, value any, n *schema.Node, path schema.Path) (any, schema.Path) {
	switch v := value.(type) {
	case []any:
		if len(v) > 0 && r.IntN(4) > 0 {
			v[0], path = plant(r, v[0], n.Elem, path.With(schema.AnyElem))
			return v, path
		}
	case map[string]any:
		for _, key := range difftest.Keys {
			if _, has := v[key]; has && r.IntN(3) == 0 {
				step := schema.Field(key)
				if n.Child(step) == nil {
					step = schema.AnyValue
				}
				v[key], path = plant(r, v[key], n.Child(step), path.With(step))
				return v, path
			}
		}
	}
	if n.Types.Has(schema.Null) {
		return value, nil
	}
	return nil, append(schema.Path{}, path...)
}

func TestOnePlantedChangeIsFoundAtItsPath(t *testing.T) {
	property(t, func(r *rand.Rand, _ difftest.API, samples []any) []string {
		baseline := difftest.Stored(difftest.Infer(samples))
		var copied any
		difftest.Must(0, json.Unmarshal(difftest.Lines(samples[:1]), &copied))
		changed, path := plant(r, copied, baseline.Sorted()[0].Root, nil)
		after := difftest.Infer(append(samples, changed))
		found := findings(baseline, after, finding.Breaking)
		// A user's labels may be a free-form document, in which a null is still found, but as data.
		if len(found) == 0 && (slices.Contains(path, schema.Field("labels")) || slices.Contains(path, schema.Field("tags"))) {
			isElsewhere := func(spelled string) bool { return !strings.HasSuffix(spelled, " "+path.String()) }
			found = slices.DeleteFunc(findings(baseline, after, finding.Info), isElsewhere)
		}
		if path == nil && len(found) == 0 || len(found) == 1 && strings.HasSuffix(found[0], " "+path.String()) {
			return nil
		}
		return append(found, "planted at "+path.String())
	})
}
