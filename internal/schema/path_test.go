package schema_test

import (
	"slices"
	"testing"

	"github.com/drift/drift/internal/schema"
)

func FuzzPath(f *testing.F) {
	for _, text := range []string{"$", "$.a[*].b.*", `$['it\'s']["x"]`, "a-b", "\n\"\\\xff", "*", ""} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		paths := []schema.Path{{schema.Field(text), schema.AnyElem}}
		if parsed, err := schema.ParsePath(text); err == nil {
			paths = append(paths, parsed)
		}
		for _, path := range paths {
			if again, err := schema.ParsePath(path.String()); err != nil || !slices.Equal(again, path) {
				t.Errorf("%s reads back as %s (%v)", path, again, err)
			}
		}
	})
}
