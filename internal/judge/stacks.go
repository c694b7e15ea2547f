package judge

import (
	"fmt"
	"maps"
	"slices"

	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/phrase"
)

// bridgedTo returns the focus for two releases of a Terraform provider, in which a stack's resources have that
// provider's types. Its notices name those that do not.
func (f *Focus) bridgedTo(before, after *schema.Set) (_ *Focus, notices []string) {
	if after.Kind != schema.TerraformProvider || len(f.plugged) == 0 {
		return f, nil
	}
	matched, unmatched := state.Bridge(f.plugged, before, after)
	own := *f
	own.bridged = stored{}
	own.bridged.add(matched)
	if len(unmatched) > 0 {
		notices = append(notices, fmt.Sprintf("--state: %d of %s in the stack could not be matched to a type of this "+
			"provider, so any finding may hit them too: %s",
			len(unmatched), phrase.Plural(len(f.plugged), "resource"), nameByType(unmatched)))
	}
	return &own, notices
}

// nameByType names the first resource of each type, and counts the others.
func nameByType(instances []state.Instance) string {
	const mostTypes = 20
	byType := map[string][]string{}
	for _, instance := range instances {
		byType[instance.Type] = append(byType[instance.Type], instance.Address)
	}
	var names []string
	for _, token := range slices.Sorted(maps.Keys(byType)) {
		names = append(names, phrase.Few(byType[token], 1))
	}
	return phrase.Few(names, mostTypes)
}
