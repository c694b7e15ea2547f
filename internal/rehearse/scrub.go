package rehearse

import (
	"maps"
	"slices"

	"github.com/drift/drift/internal/edit"
	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/redact"
	"github.com/drift/drift/internal/schema"
)

// scrub takes the instance's values out of what a provider said of it.
func scrub(text string, instance state.Instance) string {
	values := slices.Collect(maps.Values(instance.Flat))
	if body := edit.Parse(instance.Attributes); body != nil {
		values = append(values, body.Root.Texts(schema.String|schema.Integer|schema.Number)...)
	}
	return redact.Said(text, values)
}
