package diff

import (
	"slices"

	"github.com/drift/drift/internal/schema"
)

// A schema's named types form a graph, with cycles and far too many paths to write out. So the trees are compared in
// regions, each of which ends where both sides refer to a named type. The region of a pair of types is worked out
// once. For each contract, a breadth-first search then goes from region to region, only towards differences.

// mostPaths is how many paths from one response to one change are reported. Recursive alternatives offer thousands.
const mostPaths = 4

// typePair is two named types that stand in one place, seen from one side.
type typePair struct {
	old, new string
	side     Side
}

// region is the comparison of two trees as far as the next named types. Its paths start at its own top.
type region struct {
	differences []Difference
	exits       []exit
	// entrances are the regions with an exit to this one.
	entrances []*region
	// leadsToDifference is set if one lies in the region or beyond it.
	leadsToDifference bool
	// lastSearch is the number of the last search that came here.
	lastSearch int
	// unfolded has each reference that was compared with a type which the other side writes out.
	unfolded map[[2]*schema.Node]bool
}

// exit leads from one region into that of a pair of named types.
type exit struct {
	path schema.Path
	to   typePair
	// region is that of the pair, once it has been explored.
	region *region
}

// visit is an exit that a search took, and the index of the visit that it came from.
type visit struct {
	*exit
	from int
}

// Home is a named type and a place in it, however that type is reached.
type Home struct {
	// Type is empty outside named types.
	Type string
	path string
}

// isDefinite is false for a member that several alternatives declare, where any of them may have changed.
func (h Home) isDefinite() bool { return h.Type != "" && h.Type != schema.SeveralOrigins }

// assignHome puts in a type the differences that have no home yet. Their paths lead into that type from depth on.
func assignHome(differences []Difference, typeName string, depth int) {
	if typeName == "" {
		return
	}
	for i := range differences {
		if d := &differences[i]; d.Home.Type == "" {
			d.Home = Home{Type: typeName, path: d.Path[depth:].String()}
		}
	}
}

// declaredWalker compares two declared sets.
type declaredWalker struct {
	*comparer
	regions  map[typePair]*region
	searches int
	// visits are those of the current search, kept to save allocating them for each contract.
	visits []visit
	// skippedUnread is set once something was left out because only one side was read that far.
	skippedUnread bool
}

// tree reports each difference between two trees at the shortest path that leads to it.
func (w *declaredWalker) tree(before, after *schema.Node, side Side) {
	start := &region{}
	w.value(position{region: start, side: side}, before, after)
	w.explore(start)
	w.searches++
	paths := pathCounts{}
	w.visits = append(w.visits[:0], visit{exit: &exit{region: start}})
	for i := 0; i < len(w.visits); i++ {
		here := w.visits[i]
		for _, d := range here.region.differences {
			if w.after.Kind.IsModel() && !paths.admit(d) {
				continue
			}
			d.Path = append(w.pathTo(i), d.Path...)
			d.family = here.to.new
			w.report(d)
		}
		for j := range here.region.exits {
			next := &here.region.exits[j]
			if next.region.leadsToDifference && next.region.lastSearch != w.searches {
				next.region.lastSearch = w.searches
				w.visits = append(w.visits, visit{exit: next, from: i})
			}
		}
	}
}

// pathTo returns the path from the root to the region of a visit.
func (w *declaredWalker) pathTo(index int) schema.Path {
	var parts []schema.Path
	for i := index; i > 0; i = w.visits[i].from {
		parts = append(parts, w.visits[i].path)
	}
	slices.Reverse(parts)
	return slices.Concat(parts...)
}

// explore works out the regions beyond start that no earlier search has.
func (w *declaredWalker) explore(start *region) {
	for queue := []*region{start}; len(queue) > 0; queue = queue[1:] {
		r := queue[0]
		for i := range r.exits {
			next := &r.exits[i]
			next.region = w.regions[next.to]
			if next.region == nil {
				next.region = w.newRegion(next.to)
				queue = append(queue, next.region)
			}
			next.region.entrances = append(next.region.entrances, r)
			if next.region.leadsToDifference {
				r.markWaysHere()
			}
		}
		if len(r.differences) > 0 {
			r.markWaysHere()
		}
	}
}

func (w *declaredWalker) newRegion(pair typePair) *region {
	r := &region{}
	w.regions[pair] = r
	before := w.before.Resolve(schema.Reference(pair.old))
	after := w.after.Resolve(schema.Reference(pair.new))
	w.children(position{region: r, side: pair.side}, before, after)
	assignHome(r.differences, pair.new, 0)
	return r
}

// markWaysHere sets leadsToDifference on the region, and on all that lead to it.
func (r *region) markWaysHere() {
	for queue := []*region{r}; len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; !next.leadsToDifference {
			next.leadsToDifference = true
			queue = append(queue, next.entrances...)
		}
	}
}

// unfoldOnce reports whether a reference meets this written-out type for the first time. Two recursive
// types whose references never fall in the same place would otherwise lead on for ever.
func (r *region) unfoldOnce(oldUse, newUse *schema.Node) bool {
	pair := [2]*schema.Node{oldUse, newUse}
	if r.unfolded[pair] {
		return false
	}
	if r.unfolded == nil {
		r.unfolded = map[[2]*schema.Node]bool{}
	}
	r.unfolded[pair] = true
	return true
}

// pathCounts says at how many paths each change to a named type has been met.
type pathCounts map[typeEdit]int

type typeEdit struct {
	home     Home
	fact     Fact
	old, new schema.Types
}

// admit counts one more path to a difference, and reports whether it is among the first few.
func (counts pathCounts) admit(d Difference) bool {
	if d.Home.Type == "" {
		return true
	}
	edit := typeEdit{home: d.Home, fact: d.Fact}
	if d.Old != nil {
		edit.old = d.Old.Types
	}
	if d.New != nil {
		edit.new = d.New.Types
	}
	counts[edit]++
	return counts[edit] <= mostPaths
}
