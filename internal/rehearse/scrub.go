package rehearse

import (
	"maps"
	"slices"

	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/edit"
)

// scrub takes the instance's values out of what a provider said of it.
func (h *Rehearsal) scrub(text string, instance state.Instance) string {
	values := slices.Collect(maps.Values(instance.Flat))
	if body := edit.Parse(instance.Attributes); body != nil {
		values = append(values, body.Root.Texts(schema.String|schema.Integer|schema.Number)...)
	}
	return secret.Scrub(text, values, h.vocabulary)
}
