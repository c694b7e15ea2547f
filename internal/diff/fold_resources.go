package diff

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// leastResources is how many resources, or sibling records, must change alike to be one finding.
// Two may well do so by chance.
const leastResources = 3

// attributeChange is equal for the same change to the same attribute, in any types of one provider.
type attributeChange struct {
	provider    string
	rule        finding.RuleID
	description description
	// place is the path from the block that has the attribute. siblings has all of that block's keys, which tell a
	// block that types share at different depths, such as a pod's. It is empty at the top of a type.
	place, siblings string
}

func attributeChangeOf(d Difference) attributeChange {
	depth := len(d.Path) - 1
	for depth > 0 && d.Path[depth].Kind != schema.FieldStep {
		depth--
	}
	change := attributeChange{
		provider:    d.OldContract.Provider,
		rule:        d.Rule.ID,
		description: d.condition().describe(d),
		place:       d.Path[depth:].String(),
	}
	holder := d.OldContract.Root
	for _, step := range d.Path[:depth] {
		holder = holder.Child(step)
	}
	if depth > 0 && holder != nil {
		change.siblings = strings.Join(holder.FieldNames(), " ")
	}
	return change
}

// foldAcrossResources joins the groups of a Terraform provider that are one change to many types, under the first.
func foldAcrossResources(groups []*group) []*group {
	alike := map[attributeChange][]*group{}
	for _, g := range groups {
		if d := g.lead(); d.Kind == schema.TerraformProvider && len(d.Path) > 0 && d.isHarmful() {
			change := attributeChangeOf(d)
			alike[change] = append(alike[change], g)
		}
	}
	folded := map[*group]bool{}
	for _, same := range alike {
		types := collect.DistinctBy(same, func(g *group) schema.ID { return g.lead().Contract })
		if len(types) < leastResources {
			continue
		}
		same[0].elsewhere = same[1:]
		for _, g := range same[1:] {
			folded[g] = true
		}
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return folded[g] })
}
