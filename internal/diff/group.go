package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// Group makes one finding of the differences that share a cause. The findings are sorted.
func Group(probe string, differences []Difference) []*finding.Finding {
	groups := groupByCause(differences)
	mergeAbsences(groups)
	splitByResource(groups)
	findings := make([]*finding.Finding, 0, len(groups))
	for _, g := range fold(groups) {
		findings = append(findings, g.finding(probe))
	}
	finding.Sort(findings)
	return findings
}

// cause identifies a group. A finding's id is a digest of it, and users keep ids, so it must never be respelled.
type cause struct {
	rule finding.RuleID
	path string
	// detail keeps apart the groups of one rule and path.
	detail string
}

func (c cause) narrowedBy(detail string) cause {
	c.detail += "\x00" + detail
	return c
}

func causeOf(d Difference) cause {
	key := cause{rule: d.Rule.ID, path: d.Path.String(), detail: d.condition().describe(d).cause}
	if !d.Kind.Declared() {
		return key
	}
	switch {
	case len(d.Path) == 0, d.isHarmful() && !d.Kind.IsModel():
		// Resources are declared one by one, so a like change to two of them has two causes. Many are folded later.
		key = key.narrowedBy(cmp.Or(d.family, d.Contract.String()))
	case !d.Kind.IsModel(), d.Kind == schema.OpenAPI:
		// In OpenAPI, like changes to two types at one path are one finding.
	case d.Home.isDefinite():
		key = key.narrowedBy(d.Home.Type)
	default:
		key = key.narrowedBy(d.Contract.String())
	}
	// A Pulumi property is declared as an input and again as an output.
	if d.Kind == schema.PulumiPackage && len(d.Path) > 1 {
		if side := d.Path[0].Key; side == schema.Inputs || side == schema.Outputs {
			key.path = d.Path[1:].String()
		}
	}
	return key
}

// gainedWords spells the values that an enum of a model gained, and is empty for any other difference.
func gainedWords(d Difference) string {
	if !d.Kind.IsModel() || d.Rule.ID != rules.EnumValueAdded {
		return ""
	}
	return fmt.Sprintf("%q", d.newWords())
}

// group is the differences of one cause, and the groups that were folded into it.
type group struct {
	cause
	differences []Difference
	// elsewhere are the groups of the same change elsewhere: in the same resource or named type, or in a
	// provider's other types.
	elsewhere []*group
	// companions are the groups of the keys that left together with this one.
	companions []*group
}

func groupByCause(differences []Difference) map[cause]*group {
	groups := map[cause]*group{}
	for _, d := range differences {
		key := causeOf(d)
		// Two types may have an enum at one path. The first keeps the id that the path alone gives.
		if first := groups[key]; first != nil && gainedWords(first.lead()) != gainedWords(d) {
			key = key.narrowedBy(gainedWords(d))
		}
		if groups[key] == nil {
			groups[key] = &group{cause: key}
		}
		groups[key].differences = append(groups[key].differences, d)
	}
	return groups
}

// mergeAbsences makes one group of a key that is gone from one endpoint and only sometimes missing from another.
func mergeAbsences(groups map[cause]*group) {
	for key, gone := range groups {
		sometimes := groups[cause{rule: rules.BecameOptional, path: key.path}]
		if key.rule == rules.FieldRemoved && sometimes != nil {
			sometimes.differences = append(sometimes.differences, gone.differences...)
			delete(groups, key)
		}
	}
}

func (g *group) lead() Difference { return g.differences[0] }

func (g *group) severity() finding.Severity {
	worst := finding.Info
	for i := range g.differences {
		worst = max(worst, g.differences[i].Severity())
	}
	return worst
}

// everywhere returns the group's differences, and those of the same change at other paths.
func (g *group) everywhere() []Difference {
	all := slices.Clip(g.differences)
	for _, other := range g.elsewhere {
		all = append(all, other.differences...)
	}
	return all
}
