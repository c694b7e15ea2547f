package difftest

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
)

// Keys are those of random objects. Some look like data, a secret or the name of a map.
var Keys = strings.Fields(`id status type zone size labels tags owner disks born a.b c.d e/f it's password by_zone
	ann bo cy 17 us-east-1`)

var scalars = []any{
	nil, true, 1, 2, 1 << 40, 1.5, "", "up", "down", "eu", "us", "some text", "10.0.0.1", "7",
	"2026-01-05T10:00:00Z", "2026-01-05",
}

// API makes values that mostly share one shape, as a real API's do.
type API func() any

// NewAPI returns one whose values are objects.
func NewAPI(r *rand.Rand) API { return newAPI(r, 0) }

func newAPI(r *rand.Rand, depth int) API {
	var usual API
	switch pick := r.IntN(6); {
	case depth == 0 || depth < 3 && pick < 2:
		usual = newObjects(r, depth)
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

func newObjects(r *rand.Rand, depth int) API {
	shared := newAPI(r, depth+1)
	areAlike := r.IntN(3) == 0
	isFlaky := r.IntN(3) == 0
	names := slices.Clone(Keys)
	r.Shuffle(len(names), reflect.Swapper(names))
	names = names[:1+r.IntN(9)]
	members := map[string]API{}
	for _, name := range names {
		members[name] = shared
		if !areAlike {
			members[name] = newAPI(r, depth+1)
		}
	}
	return func() any {
		object := map[string]any{}
		for _, name := range names {
			if !isFlaky || r.IntN(2) == 0 {
				object[name] = members[name]()
			}
		}
		return object
	}
}

// Samples returns some values.
func (a API) Samples(count int) []any {
	samples := make([]any, count)
	for i := range samples {
		samples[i] = a()
	}
	return samples
}

// Lines writes samples as JSON, one on each line.
func Lines(samples []any) []byte {
	var text []byte
	for _, sample := range samples {
		text = append(text, Must(json.Marshal(sample))...)
		text = append(text, '\n')
	}
	return text
}

// Infer returns the set that samples give.
func Infer(samples []any) *schema.Set { return Read(string(Lines(samples))) }
