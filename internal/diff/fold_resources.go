package diff

import (
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

// leastResources is how many types of a provider must change alike to be one finding. Two may well do so by chance.
const leastResources = 3

// attributeChange is equal for the same change to the same attribute, in any types of one provider.
type attributeChange struct {
	provider, path string
	rule           finding.RuleID
	description    description
}

// foldAcrossResources joins the groups of a Terraform provider that are one change to many types, under the first.
func foldAcrossResources(groups []*group) []*group {
	alike := map[attributeChange][]*group{}
	for _, g := range groups {
		d := g.lead()
		if d.Kind != schema.TerraformProvider || len(d.Path) == 0 || !d.isHarmful() {
			continue
		}
		change := attributeChange{
			provider:    d.OldContract.Provider,
			path:        g.path,
			rule:        g.rule,
			description: d.condition().describe(d),
		}
		alike[change] = append(alike[change], g)
	}
	folded := map[*group]bool{}
	for _, same := range alike {
		if len(same) < leastResources {
			continue
		}
		same[0].elsewhere = same[1:]
		for _, g := range same[1:] {
			folded[g] = true
		}
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return folded[g] })
}
