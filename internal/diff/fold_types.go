package diff

import (
	"cmp"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

// foldSameType joins the groups of a model that are one change to one named type, under the first of them.
// A change to a member that several alternatives share joins a like change to that key in any type.
func foldSameType(groups []*group) []*group {
	index := typeLeaders{leaders: map[typeChange]*group{}, folded: map[*group]bool{}}
	var inAlternatives []*group
	for _, g := range groups {
		if !g.lead().Kind.IsModel() {
			continue
		}
		if homes := g.definiteHomes(); len(homes) > 0 {
			leader := index.join(g, homes)
			index.claim(g, g.homeInAnyType(), leader)
		} else if slices.ContainsFunc(g.differences, isInAlternatives) {
			inAlternatives = append(inAlternatives, g)
		}
	}
	for _, g := range inAlternatives {
		index.join(g, []Home{g.homeInAnyType()})
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return index.folded[g] })
}

// typeChange is one change at one place of a named type.
type typeChange struct {
	home   Home
	rule   finding.RuleID
	detail string
}

func (g *group) changeAt(home Home) typeChange {
	return typeChange{home: home, rule: g.rule, detail: cmp.Or(gainedWords(g.lead()), g.detail)}
}

type typeLeaders struct {
	leaders map[typeChange]*group
	folded  map[*group]bool
}

// join folds a group into the leader at the first of its homes that has one, and returns the group's leader.
func (t typeLeaders) join(g *group, homes []Home) *group {
	leader := g
	for _, home := range homes {
		if known := t.leaders[g.changeAt(home)]; known != nil {
			leader = known
			leader.elsewhere = append(leader.elsewhere, g)
			t.folded[g] = true
			break
		}
	}
	for _, home := range homes {
		t.claim(g, home, leader)
	}
	return leader
}

// claim names the leader for a group's change at one home, unless there is one.
func (t typeLeaders) claim(g *group, home Home, leader *group) {
	if change := g.changeAt(home); t.leaders[change] == nil {
		t.leaders[change] = leader
	}
}

func (g *group) definiteHomes() (homes []Home) {
	for _, d := range g.differences {
		if d.Home.isDefinite() {
			homes = append(homes, d.Home)
		}
	}
	return slices.Compact(homes)
}

func isInAlternatives(d Difference) bool { return d.Home.Type == schema.SeveralOrigins }

func (g *group) homeInAnyType() Home {
	return Home{Type: schema.SeveralOrigins, path: g.lead().Path.Key()}
}
