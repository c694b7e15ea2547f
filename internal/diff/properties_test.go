package diff_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/snapshot"
)

var seeds = flag.Uint64("seeds", 300, "how many seeds each property is tried with")

// counterexamples are seeds past the usual ones, where few samples decide whether an object is a map.
var counterexamples = []uint64{2064, 2084, 3165}

var (
	keys    = strings.Fields(`id status type zone size labels tags owner disks born a.b c.d e/f it's password by_zone ann bo cy 17 us-east-1`)
	scalars = []any{nil, true, 1, 2, 1 << 40, 1.5, "", "up", "down", "eu", "us", "some text", "10.0.0.1", "7", "2026-01-05T10:00:00Z", "2026-01-05"}
)

// api makes values that mostly share one shape, as a real API's do.
type api func() any

func newAPI(r *rand.Rand, depth int) api {
	var usual api
	switch pick := r.IntN(6); {
	case depth == 0 || depth < 3 && pick < 2:
		members := map[string]api{}
		shared := newAPI(r, depth+1)
		alike := r.IntN(3) == 0
		flaky := r.IntN(3) == 0
		names := slices.Clone(keys)
		r.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		names = names[:1+r.IntN(9)]
		for _, name := range names {
			members[name] = shared
			if !alike {
				members[name] = newAPI(r, depth+1)
			}
		}
		usual = func() any {
			object := map[string]any{}
			for _, name := range names {
				if !flaky || r.IntN(2) == 0 {
					object[name] = members[name]()
				}
			}
			return object
		}
	case depth < 3 && pick == 2:
		element := newAPI(r, depth+1)
		usual = func() any { return []any{element(), element()}[:r.IntN(3)] }
	default:
		first := r.IntN(len(scalars) - 1)
		usual = func() any { return scalars[first+r.IntN(2)] }
	}
	return func() any {
		if depth > 0 && r.IntN(15) == 0 {
			return scalars[r.IntN(len(scalars))]
		}
		return usual()
	}
}

func (a api) samples(count int) []any {
	samples := make([]any, count)
	for i := range samples {
		samples[i] = a()
	}
	return samples
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func lines(samples []any) []byte {
	var text []byte
	for _, sample := range samples {
		text = append(append(text, must(json.Marshal(sample))...), '\n')
	}
	return text
}

func inferSet(samples []any) *schema.Set {
	set := must(format.Read(bytes.NewReader(lines(samples)), schema.ID{Subject: "body"}, document.Options{}))[0]
	infer.Finish(set, infer.Options{})
	return set
}

func stored(set *schema.Set) *schema.Set { return must(snapshot.Decode(snapshot.Encode(set))) }

func findings(before, after *schema.Set, least finding.Severity) []string {
	var list []string
	for _, f := range diff.Group("p", diff.Compare(before, after).Differences) {
		if f.Severity >= least {
			list = append(list, fmt.Sprint(f.Rule, " ", f.Path))
		}
	}
	return list
}

// property holds for every seed if check returns no complaint.
func property(t *testing.T, check func(r *rand.Rand, a api, samples []any) []string) {
	t.Parallel()
	tried := slices.Clone(counterexamples)
	for seed := range *seeds {
		tried = append(tried, seed)
	}
	for _, seed := range tried {
		r := rand.New(rand.NewPCG(seed, 0))
		a := newAPI(r, 0)
		samples := a.samples(1 + r.IntN(8))
		if complaints := check(r, a, samples); len(complaints) > 0 {
			t.Errorf("seed %d: %q\n%.1500s", seed, complaints, lines(samples))
		}
	}
}

func differ(a, b *schema.Set) []string {
	if x, y := snapshot.Encode(a), snapshot.Encode(b); !bytes.Equal(x, y) {
		return slices.DeleteFunc(strings.Split(string(x), "\n"), func(line string) bool { return line != "}" && bytes.Contains(y, []byte(line)) })
	}
	return nil
}

func TestAShapeAgainstItselfIsClean(t *testing.T) {
	property(t, func(_ *rand.Rand, _ api, samples []any) []string {
		return findings(stored(inferSet(samples)), inferSet(samples), finding.Info)
	})
}

func TestSampleOrderIsIrrelevant(t *testing.T) {
	property(t, func(r *rand.Rand, _ api, samples []any) []string {
		inOrder := inferSet(samples)
		r.Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
		return differ(inOrder, inferSet(samples))
	})
}

func TestASubsetIsNeverBreaking(t *testing.T) {
	property(t, func(r *rand.Rand, _ api, samples []any) []string {
		return findings(stored(inferSet(samples)), inferSet(samples[r.IntN(len(samples)):]), finding.Breaking)
	})
}

func TestASnapshotSurvivesARoundTrip(t *testing.T) {
	property(t, func(_ *rand.Rand, _ api, samples []any) []string {
		return differ(inferSet(samples), stored(inferSet(samples)))
	})
}

func TestAfterRecordTheSameInputIsCleanAndStable(t *testing.T) {
	property(t, func(r *rand.Rand, a api, samples []any) []string {
		later := []api{a, newAPI(r, 0)}[r.IntN(2)].samples(3)
		accepted := stored(accept.All(stored(inferSet(samples)), inferSet(later)))
		return append(differ(accepted, accept.All(stored(accepted), inferSet(later))), findings(accepted, inferSet(later), finding.Warning)...)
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
		for _, key := range keys {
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
	property(t, func(r *rand.Rand, _ api, samples []any) []string {
		baseline := stored(inferSet(samples))
		var copied any
		must(0, json.Unmarshal(lines(samples[:1]), &copied))
		changed, path := plant(r, copied, baseline.Sorted()[0].Root, nil)
		found := findings(baseline, inferSet(append(samples, changed)), finding.Breaking)
		if path == nil && len(found) == 0 || len(found) == 1 && strings.HasSuffix(found[0], " "+path.String()) {
			return nil
		}
		return append(found, "planted at "+path.String())
	})
}
