package diff

import (
	"cmp"
	"slices"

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
	changes []Change
	exits   []exit
}

type exit struct {
	path schema.Path
	to   typePair
}

// declaredWalker compares the trees of two declared sets.
type declaredWalker struct {
	*comparer
	regions map[typePair]*region
}

// tree reports each change at the shortest path that leads to it from the roots.
func (w *declaredWalker) tree(before, after *schema.Node) {
	type visit struct {
		exit
		from   *visit
		region *region
	}
	start := &visit{region: &region{}}
	w.node(start.region, nil, before, after, input)
	seen := map[typePair]bool{}
	for queue := []*visit{start}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		for _, change := range v.region.changes {
			var parts []schema.Path
			for back := v; back != nil; back = back.from {
				parts = append(parts, back.path)
			}
			slices.Reverse(parts)
			change.Path, change.Family = append(slices.Concat(parts...), change.Path...), v.to.new
			w.report(change)
		}
		for _, next := range v.region.exits {
			if !seen[next.to] {
				seen[next.to] = true
				queue = append(queue, &visit{next, v, w.region(next.to)})
			}
		}
	}
}

func (w *declaredWalker) region(pair typePair) *region {
	if w.regions[pair] == nil {
		w.regions[pair] = &region{}
		w.children(w.regions[pair], nil, w.before.Resolve(reference(pair.old)), w.after.Resolve(reference(pair.new)), pair.side)
	}
	return w.regions[pair]
}

func reference(name string) *schema.Node {
	n := &schema.Node{}
	n.Ref = name
	return n
}

func (r *region) add(aspect Aspect, path schema.Path, before, after *schema.Node, side Side) {
	r.changes = append(r.changes, Change{Aspect: aspect, Path: slices.Clone(path), Old: before, New: after, Side: side})
}

func (w *declaredWalker) node(r *region, path schema.Path, oldUse, newUse *schema.Node, side Side) {
	before, after := w.before.Resolve(oldUse), w.after.Resolve(newUse)
	if after.Output {
		side = output
	}
	if before.Types == 0 || after.Types == 0 {
		if before.Types != 0 {
			r.add(unobserved, path, before, after, side)
		}
		return
	}
	for _, aspect := range declaredAspects(before, after) {
		r.add(aspect, path, before, after, side)
	}
	switch {
	case before.Types.IsAny() || after.Types.IsAny():
	case oldUse.Ref != "" && newUse.Ref != "":
		r.exits = append(r.exits, exit{slices.Clone(path), typePair{w.before.Target(oldUse.Ref), w.after.Target(newUse.Ref), side}})
	default:
		w.children(r, path, before, after, side)
	}
}

// declaredAspects leaves out the differences that another one already explains.
func declaredAspects(before, after *schema.Node) []Aspect {
	changed := aspects(before.Facts, after.Facts)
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
		case nesting, format, width, enum:
			return retyped
		case minItems:
			return retyped || member || before.Optional != after.Optional && before.Syntax == schema.Block
		case maxItems:
			return retyped || member
		case optional:
			return member || after.ReadOnly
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
			path = append(path, stepInto(before))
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
			w.node(r, append(path, step), was, is, side)
		}
	}
}

func stepInto(collection *schema.Node) schema.Step {
	if collection.Elem != nil {
		return schema.AnyElem
	}
	return schema.AnyValue
}

func (w *declaredWalker) fields(r *region, path schema.Path, before, after *schema.Node, side Side) {
	for _, name := range before.FieldNames() {
		if was, is := before.Fields[name], after.Fields[name]; is != nil {
			w.node(r, append(path, schema.Field(name)), was, is, side)
		} else {
			r.add(removed, append(path, schema.Field(name)), w.before.Resolve(was), nil, side)
		}
	}
	for name, is := range after.Fields {
		if before.Fields[name] == nil {
			fieldSide := side
			if is.Output {
				fieldSide = output
			}
			r.add(added, append(path, schema.Field(name)), nil, w.after.Resolve(is), fieldSide)
		}
	}
}
