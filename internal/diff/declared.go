package diff

import (
	"cmp"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

// typePair is two named types that stand in one place, seen from one side.
type typePair struct {
	old, new string
	side     Side
}

// region is the comparison of two trees as far as the next named types. That
// of a typePair is worked out once, however many ways lead to it.
type region struct {
	changes []Difference
	exits   []exit
	// walk is the last walk that came here.
	walk int
	// unfolded has each reference that was compared with a type which the other side writes out.
	unfolded map[[2]*schema.Node]bool
	// entrances are the regions with an exit to this one, and dirty is set if a change lies in or beyond it.
	entrances []*region
	dirty     bool
}

// soil marks the region, and all that lead to it, as dirty.
func (r *region) soil() {
	for queue := []*region{r}; len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; !next.dirty {
			next.dirty = true
			queue = append(queue, next.entrances...)
		}
	}
}

// home is a named type and a place in it, however that type is reached.
type home struct{ Owner, place string }

// isDefinite is false for a member that several alternatives declare, where any of them may have changed.
func (h home) isDefinite() bool { return h.Owner != "" && h.Owner != schema.SeveralOrigins }

func (h home) definiteOwner() string {
	if h.isDefinite() {
		return h.Owner
	}
	return ""
}

// settle gives a home to the changes that have none yet. Their paths lead into owner from depth on.
func settle(changes []Difference, owner string, depth int) {
	for i := range changes {
		if c := &changes[i]; c.Home.Owner == "" && owner != "" {
			c.Home = home{owner, c.Path[depth:].String()}
		}
	}
}

type exit struct {
	path schema.Path
	to   typePair
	// region is that of to, once a walk has gone there.
	region *region
}

// declaredWalker compares the trees of two declared sets.
type declaredWalker struct {
	*comparer
	regions map[typePair]*region
	walks   int
	visits  []visit
	// unequal is set once something was left out because only one side's reading has it.
	unequal bool
}

// mostWays is how many paths from one response to one change are reported.
// Recursive alternatives offer thousands.
const mostWays = 4

// tree reports each change at the shortest path that leads to it from the roots.
func (w *declaredWalker) tree(before, after *schema.Node, side Side) {
	type event struct {
		home
		aspect   Aspect
		old, new schema.Types
	}
	start := &region{}
	w.node(start, nil, before, after, side)
	w.explore(start)
	w.walks++
	ways := map[event]int{}
	w.visits = append(w.visits[:0], visit{exit: &exit{region: start}})
	for i := 0; i < len(w.visits); i++ {
		v := w.visits[i]
		for _, change := range v.region.changes {
			if change.Home.Owner != "" && w.after.Kind.IsModel() {
				key := event{change.Home, change.Aspect, typesOf(change.Old), typesOf(change.New)}
				ways[key]++
				if ways[key] > mostWays {
					continue
				}
			}
			change.Path = append(w.pathTo(i), change.Path...)
			change.Family = v.to.new
			w.report(change)
		}
		for j := range v.region.exits {
			if next := &v.region.exits[j]; next.region.dirty && next.region.walk != w.walks {
				next.region.walk = w.walks
				w.visits = append(w.visits, visit{next, i})
			}
		}
	}
}

// explore works out the regions beyond start that no earlier walk has, so that each
// contract need only go the ways that end at a change.
func (w *declaredWalker) explore(start *region) {
	for queue := []*region{start}; len(queue) > 0; queue = queue[1:] {
		r := queue[0]
		for i := range r.exits {
			next := &r.exits[i]
			next.region = w.regions[next.to]
			if next.region == nil {
				next.region = w.region(next.to)
				queue = append(queue, next.region)
			}
			next.region.entrances = append(next.region.entrances, r)
			if next.region.dirty {
				r.soil()
			}
		}
		if len(r.changes) > 0 {
			r.soil()
		}
	}
}

// visit is an exit that a walk took, from the region of an earlier visit.
type visit struct {
	*exit
	from int
}

func (w *declaredWalker) pathTo(i int) schema.Path {
	var parts []schema.Path
	for ; i > 0; i = w.visits[i].from {
		parts = append(parts, w.visits[i].path)
	}
	slices.Reverse(parts)
	return slices.Concat(parts...)
}

func typesOf(n *schema.Node) schema.Types {
	if n == nil {
		return 0
	}
	return n.Types
}

func (w *declaredWalker) region(pair typePair) *region {
	r := &region{}
	w.regions[pair] = r
	w.children(r, nil, w.before.Resolve(Reference(pair.old)), w.after.Resolve(Reference(pair.new)), pair.side)
	settle(r.changes, pair.new, 0)
	return r
}

// mayLack reports whether only this side was read in part, and notes that something is left out for it.
func (w *declaredWalker) mayLack(set *schema.Set) bool {
	lacks := set.PartlyRead && w.before.PartlyRead != w.after.PartlyRead
	w.unequal = w.unequal || lacks
	return lacks
}

func (w *declaredWalker) isUnreadValue(oldUse, newUse, before, after *schema.Node) bool {
	isOpen := func(n *schema.Node) bool {
		return n.Types.IsAny() || n.Types.Has(schema.Object) && len(n.Fields) == 0 && n.Values == nil
	}
	return (newUse.Merged || isOpen(before) && !isOpen(after)) && w.mayLack(w.before) ||
		(oldUse.Merged || isOpen(after) && !isOpen(before)) && w.mayLack(w.after)
}

func Reference(name string) *schema.Node {
	n := &schema.Node{}
	n.Ref = name
	return n
}

func (r *region) add(aspect Aspect, path schema.Path, before, after *schema.Node, side Side) {
	r.changes = append(r.changes, Difference{Aspect: aspect, Side: side, Change: finding.Change{Path: slices.Clone(path), Old: before, New: after}})
}

func (w *declaredWalker) node(r *region, path schema.Path, oldUse, newUse *schema.Node, side Side) {
	before := asUsed(w.before, oldUse, side)
	after := asUsed(w.after, newUse, side)
	if w.isUnreadValue(oldUse, newUse, before, after) || w.isUnused(before, side) && w.isUnused(after, side) {
		return
	}
	if after.Output {
		side = output
	}
	if w.isUnused(before, side) != w.isUnused(after, side) {
		// Only one side has it travel this way, which explains all else.
		r.add(map[Side]Aspect{input: readOnly, output: writeOnly}[side], path, before, after, side)
		return
	}
	if before.Types == 0 || after.Types == 0 {
		if before.Types != 0 {
			r.add(unobserved, path, before, after, side)
		}
		// An earlier drift left a type unknown where it did not follow the reference to it.
		w.unequal = w.unequal || after.Types != 0 && w.before.File != "" && w.before.Kind == schema.OpenAPI
		return
	}
	for _, aspect := range declaredAspects(before, after, side) {
		if aspect == enum && side == output && before.Enum == nil {
			continue // its reader had to take any value
		}
		r.add(aspect, path, before, after, side)
		if isOfType(aspect, oldUse, newUse) {
			settle(r.changes[len(r.changes)-1:], w.after.Target(newUse.Ref), len(path))
		}
	}
	if side == input && cmp.Or(before.Constraints, after.Constraints) != nil && !w.mayLack(w.before) && !w.mayLack(w.after) {
		for _, aspect := range constraintAspects(before, after) {
			r.add(aspect, path, before, after, side)
		}
	}
	switch {
	case before.Types.IsAny() || after.Types.IsAny():
	case oldUse.Ref != "" && newUse.Ref != "":
		r.exits = append(r.exits, exit{path: slices.Clone(path), to: typePair{w.before.Target(oldUse.Ref), w.after.Target(newUse.Ref), side}})
	case oldUse.Ref == newUse.Ref || r.unfolds(oldUse, newUse):
		w.children(r, path, before, after, side)
	}
}

// unfolds reports whether this pair is met for the first time. Two recursive types
// whose references never fall in the same place would otherwise lead on for ever.
func (r *region) unfolds(oldUse, newUse *schema.Node) bool {
	pair := [2]*schema.Node{oldUse, newUse}
	if r.unfolded == nil {
		r.unfolded = map[[2]*schema.Node]bool{}
	}
	first := !r.unfolded[pair]
	r.unfolded[pair] = true
	return first
}

// asUsed resolves a node, with the requirement that holds on its side.
func asUsed(set *schema.Set, use *schema.Node, side Side) *schema.Node {
	n := set.Resolve(use)
	if side != input || !n.MustSend {
		return n
	}
	required := *n
	required.Optional = false
	return &required
}

// isUnused reports whether a model says that a value never travels on this side.
func (w *declaredWalker) isUnused(n *schema.Node, side Side) bool {
	return w.after.Kind.IsModel() && (side == input && n.ReadOnly || side == output && n.WriteOnly)
}

// isOfType reports whether a change is to the named type that both sides use, rather than to this use of it.
func isOfType(aspect Aspect, before, after *schema.Node) bool {
	sameUse := before.Ref == after.Ref && before.Types == after.Types && before.Deprecated == after.Deprecated
	return sameUse && after.Ref != "" && after.Origin != schema.SeveralOrigins && !slices.Contains([]Aspect{optional, readOnly, writeOnly, createOnly}, aspect)
}

// declaredAspects leaves out the differences that another one already explains.
func declaredAspects(before, after *schema.Node, side Side) []Aspect {
	was := before.Facts
	is := after.Facts
	was.Origin = is.Origin
	was.Constraints = is.Constraints
	changed := aspects(was, is)
	if !slices.Equal(before.Enum, after.Enum) {
		changed = append(changed, enum)
	}
	if before.Nesting == "" && (mapForRecord(before, after) || mapForRecord(after, before)) {
		changed = append(changed, nesting)
	}
	retyped := !before.Types.Kinds().Has(after.Types.Kinds()) || before.Types.IsAny() != after.Types.IsAny()
	member := before.Syntax == schema.Member || after.Syntax == schema.Member
	return slices.DeleteFunc(changed, func(aspect Aspect) bool {
		switch aspect {
		case types, syntax:
			return false
		case nesting, format, width, enum, named:
			return retyped
		case minItems:
			return retyped || member || before.Optional != after.Optional && before.Syntax == schema.Block
		case maxItems:
			return retyped || member
		case optional:
			return member || after.ReadOnly && side == input
		}
		return member
	})
}

// mapForRecord reports whether a typed map stands where the other side has named fields.
func mapForRecord(n, other *schema.Node) bool {
	return n.IsMap() && !n.Values.Types.IsAny() && len(other.Fields) > 0 && other.Values == nil
}

func (w *declaredWalker) children(r *region, path schema.Path, before, after *schema.Node, side Side) {
	if before.Nesting != after.Nesting {
		// Terraform's attributes are still there when the nesting around them changes.
		for ; before.Nesting != "single" && cmp.Or(before.Elem, before.Values) != nil; before = cmp.Or(before.Elem, before.Values) {
			path = append(path, StepInto(before))
		}
		for after.Nesting != "single" && cmp.Or(after.Elem, after.Values) != nil {
			after = cmp.Or(after.Elem, after.Values)
		}
	}
	if !before.Types.Kinds().Has(after.Types.Kinds()) {
		return
	}
	if !after.IsMap() && !before.IsMap() {
		w.fields(r, path, before, after, side)
	} else if side == output && len(before.Fields) > 0 {
		r.add(unobserved, path, before, after, side)
	}
	for _, step := range []schema.Step{schema.AnyValue, schema.AnyElem} {
		if was, is := before.Child(step), after.Child(step); was != nil && is != nil {
			w.member(r, append(path, step), was, is, side)
		}
	}
}

func StepInto(collection *schema.Node) schema.Step {
	if collection.Elem != nil {
		return schema.AnyElem
	}
	return schema.AnyValue
}

func (w *declaredWalker) fields(r *region, path schema.Path, before, after *schema.Node, side Side) {
	for _, name := range before.FieldNames() {
		if !w.goesWithItsField(name, after) {
			w.member(r, append(path, schema.Field(name)), before.Fields[name], after.Fields[name], side)
		}
	}
	for name, is := range after.Fields {
		if before.Fields[name] == nil && !w.goesWithItsField(name, before) {
			w.member(r, append(path, schema.Field(name)), nil, is, side)
		}
	}
}

// goesWithItsField reports whether key is an argument of a GraphQL field that the other side lacks.
func (w *declaredWalker) goesWithItsField(key string, other *schema.Node) bool {
	field, isArgument := schema.FieldOfArgument(key)
	return isArgument && w.after.Kind == schema.GraphQL && other.Fields[field] == nil
}

// member compares one child, which either side may lack.
func (w *declaredWalker) member(r *region, path schema.Path, before, after *schema.Node, side Side) {
	first := len(r.changes)
	switch {
	case before != nil && after != nil:
		w.node(r, path, before, after, side)
	case before == nil && after.Optional && w.mayLack(w.before), after == nil && before.Optional && w.mayLack(w.after):
	case w.isUnused(cmp.Or(before, after), side):
	case after == nil:
		r.add(removed, path, w.before.Resolve(before), nil, side)
	case after.Output:
		r.add(added, path, nil, w.after.Resolve(after), output)
	default:
		r.add(added, path, nil, asUsed(w.after, after, side), side)
	}
	depth := len(path) - 1
	if w.after.Kind == schema.GraphQL {
		depth++ // the origin names the field too, since a query can give that any key
	}
	settle(r.changes[first:], cmp.Or(after, before).Origin, depth)
}
