package accept_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/snapshot"
)

var seeds = flag.Uint64("seeds", 300, "how many seeds each property is tried with")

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
