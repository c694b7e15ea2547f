package diff

import (
	"slices"

	"github.com/drift/drift/internal/schema"
)

// family is equal for the same change to sibling records, as to $.columns.age.unit and $.columns.height.unit.
// Records are also siblings if their holders have one name and depth, as in $.base.columns and $.custom.columns.
type family struct {
	change     cause
	collection string
	holder     string
	depth      int
}

func familyOf(g *group) (_ family, ok bool) {
	record, rest := objectAround(g.lead())
	if !g.isHarmInResponse() || record.Node == nil || len(record.path) == 0 {
		return family{}, false
	}
	last := len(record.path) - 1
	key := family{
		change:     g.changeTo(rest),
		collection: collectionOf(record.contract),
		holder:     record.path[:last].Key(),
		depth:      last,
	}
	return key, record.path[last].Kind != schema.ElemStep
}

// foldSiblings joins the groups of one field in several records that are alike, and have one holder.
func foldSiblings(groups []*group) []*group {
	families := map[family][]*group{}
	for _, g := range groups {
		if key, ok := familyOf(g); ok {
			families[key] = append(families[key], g)
		}
	}
	folded := map[*group]bool{}
	for _, members := range families {
		siblings := withAlikeRecords(members)
		if len(siblings) < leastResources {
			continue
		}
		leader := siblings[0]
		for _, g := range siblings[1:] {
			leader.elsewhere = append(leader.elsewhere, g)
			leader.elsewhere = append(leader.elsewhere, g.elsewhere...)
			g.elsewhere = nil
			folded[g] = true
		}
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return folded[g] })
}

// withAlikeRecords drops the groups whose record has nothing in common with most others, but for the key that changed.
func withAlikeRecords(groups []*group) []*group {
	holders := map[string]int{}
	for _, g := range groups {
		record, rest := objectAround(g.lead())
		for key := range record.Fields {
			if key != rest[0].Key {
				holders[key]++
			}
		}
	}
	isCommon := func(key string) bool { return holders[key]*2 > len(groups) }
	return slices.DeleteFunc(groups, func(g *group) bool {
		record, _ := objectAround(g.lead())
		return len(record.Fields) > 1 && !slices.ContainsFunc(record.FieldNames(), isCommon)
	})
}
