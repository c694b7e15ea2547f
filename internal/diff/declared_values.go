package diff

import (
	"cmp"
	"slices"

	"github.com/drift/drift/internal/schema"
)

// In this file a "use" is a node as it is written, which may only refer to a named type.
// before and after are those nodes with their references resolved.

// position is where the comparison of two declared trees stands within a region.
type position struct {
	region *region
	// path shares its memory with the positions below.
	path schema.Path
	side Side
}

func (p position) below(step schema.Step) position {
	p.path = append(p.path, step)
	return p
}

func (p position) add(fact Fact, before, after *schema.Node) {
	d := at(fact, p.path, before, after)
	d.Side = p.side
	p.region.differences = append(p.region.differences, d)
}

// value compares two declared values, and what lies below them in this region.
func (w *declaredWalker) value(p position, oldUse, newUse *schema.Node) {
	before := asUsed(w.before, oldUse, p.side)
	after := asUsed(w.after, newUse, p.side)
	if w.isUnreadValue(oldUse, newUse, before, after) || w.isUnused(before, p.side) && w.isUnused(after, p.side) {
		return
	}
	if after.Output {
		p.side = Output
	}
	switch {
	case w.isUnused(before, p.side) != w.isUnused(after, p.side):
		// It travels this way on only one side, which explains all else.
		p.add(directionFact(p.side), before, after)
	case before.Types == 0:
		w.noteUnknownType(after)
	case after.Types == 0:
		p.add(Coverage, before, after)
	default:
		w.ownFacts(p, oldUse, newUse, before, after)
		if !before.Types.IsAny() && !after.Types.IsAny() {
			w.descend(p, oldUse, newUse, before, after)
		}
	}
}

func directionFact(side Side) Fact {
	if side == Input {
		return ReadOnly
	}
	return WriteOnly
}

// asUsed resolves a node, with the requirement that holds on its side.
func asUsed(set *schema.Set, use *schema.Node, side Side) *schema.Node {
	n := set.Resolve(use)
	if side == Input && n.MustSend {
		return alwaysPresent(n)
	}
	return n
}

// isUnused reports whether a model says that a value never travels on this side.
func (w *declaredWalker) isUnused(n *schema.Node, side Side) bool {
	return w.after.Kind.IsModel() && (side == Input && n.ReadOnly || side == Output && n.WriteOnly)
}

func (w *declaredWalker) ownFacts(p position, oldUse, newUse, before, after *schema.Node) {
	for _, fact := range declaredFacts(before, after, p.side) {
		if w.isUnreadFact(fact) {
			continue
		}
		added := len(p.region.differences)
		p.add(fact, before, after)
		if isOfType(fact, oldUse, newUse) {
			assignHome(p.region.differences[added:], w.after.Target(newUse.Ref), len(p.path))
		}
	}
	isConstrained := p.side == Input && cmp.Or(before.Constraints, after.Constraints) != nil
	if isConstrained && !w.mayLack(w.before) && !w.mayLack(w.after) {
		for _, fact := range constraintFacts(before, after) {
			p.add(fact, before, after)
		}
	}
}

// isOfType reports whether a difference is in the named type that both sides use, rather than in this use of it.
func isOfType(fact Fact, oldUse, newUse *schema.Node) bool {
	if fact == Optional || fact == ReadOnly || fact == WriteOnly || fact == CreateOnly || fact == Default {
		return false
	}
	isSameUse := oldUse.Ref == newUse.Ref && oldUse.Types == newUse.Types && oldUse.Deprecated == newUse.Deprecated
	return isSameUse && newUse.Ref != "" && newUse.Origin != schema.SeveralOrigins
}

// declaredFacts lists the facts that differ, apart from those that another one already explains.
func declaredFacts(before, after *schema.Node, side Side) []Fact {
	// These two are no facts that a rule is about. Making them equal saves most calls of go-cmp.
	was := before.Facts
	was.Origin = after.Origin
	was.Constraints = after.Constraints
	facts := differingFacts(was, after.Facts)
	// The reader of an open output had to take any value, so a list of them changes nothing.
	wasOpenOutput := side == Output && before.Enum == nil
	if !wasOpenOutput && !slices.Equal(before.Enum, after.Enum) {
		facts = append(facts, Enum)
	}
	if before.Nesting == "" && (isMapForRecord(before, after) || isMapForRecord(after, before)) {
		facts = append(facts, Nesting)
	}
	return slices.DeleteFunc(facts, func(fact Fact) bool { return followsFromAnother(fact, before, after, side) })
}

func followsFromAnother(fact Fact, before, after *schema.Node, side Side) bool {
	isRetyped := !before.Types.Kinds().Has(after.Types.Kinds()) || before.Types.IsAny() != after.Types.IsAny()
	// A member of a Terraform object type has no flags of its own.
	isMember := before.Syntax == schema.Member || after.Syntax == schema.Member
	switch fact {
	case Types, Syntax:
		return false
	case Nesting, Format, Width, Enum, TypeName:
		return isRetyped
	case MinItems:
		// A block says with MinItems that it is required.
		return isRetyped || isMember || before.Syntax == schema.Block && before.Optional != after.Optional
	case Default:
		return isRetyped || after.Default == "" && before.Optional && !after.Optional
	case MaxItems:
		return isRetyped || isMember
	case Optional:
		return isMember || after.ReadOnly && side == Input
	}
	return isMember
}

// isMapForRecord reports whether a typed map stands where the other side has named fields.
func isMapForRecord(n, other *schema.Node) bool {
	return n.IsMap() && !n.Values.Types.IsAny() && len(other.Fields) > 0 && other.Values == nil
}

// descend ends the region if both sides refer to a named type, and otherwise goes on to the children.
func (w *declaredWalker) descend(p position, oldUse, newUse, before, after *schema.Node) {
	if oldUse.Ref != "" && newUse.Ref != "" {
		to := typePair{old: w.before.Target(oldUse.Ref), new: w.after.Target(newUse.Ref), side: p.side}
		p.region.exits = append(p.region.exits, exit{path: slices.Clone(p.path), to: to})
		return
	}
	if oldUse.Ref == newUse.Ref || p.region.unfoldOnce(oldUse, newUse) {
		w.children(p, before, after)
	}
}

func (w *declaredWalker) children(p position, before, after *schema.Node) {
	if before.Nesting != after.Nesting {
		// Terraform's attributes are still there when the nesting around them changes.
		var steps schema.Path
		before, steps = before.Innermost()
		after, _ = after.Innermost()
		p.path = append(p.path, steps...)
	}
	if !before.Types.Kinds().Has(after.Types.Kinds()) {
		return
	}
	if !after.IsMap() && !before.IsMap() {
		w.fields(p, before, after)
	} else if p.side == Output && len(before.Fields) > 0 {
		p.add(Coverage, before, after)
	}
	for _, step := range []schema.Step{schema.AnyValue, schema.AnyElem} {
		was := before.Child(step)
		is := after.Child(step)
		if was != nil && is != nil {
			w.member(p.below(step), was, is)
		}
	}
}

func (w *declaredWalker) fields(p position, before, after *schema.Node) {
	for _, name := range before.FieldNames() {
		if !w.goesWithItsField(name, after) {
			w.member(p.below(schema.Field(name)), before.Fields[name], after.Fields[name])
		}
	}
	for name, is := range after.Fields {
		if before.Fields[name] == nil && !w.goesWithItsField(name, before) {
			w.member(p.below(schema.Field(name)), nil, is)
		}
	}
}

// goesWithItsField reports whether key is an argument of a GraphQL field that the other side lacks.
func (w *declaredWalker) goesWithItsField(key string, other *schema.Node) bool {
	field, isArgument := schema.FieldOfArgument(key)
	return isArgument && w.after.Kind == schema.GraphQL && other.Fields[field] == nil
}

// member compares one child, which either side may lack.
func (w *declaredWalker) member(p position, oldUse, newUse *schema.Node) {
	first := len(p.region.differences)
	switch {
	case oldUse != nil && newUse != nil:
		w.value(p, oldUse, newUse)
	case w.isUnreadMember(oldUse, newUse), w.isUnused(cmp.Or(oldUse, newUse), p.side):
	case newUse == nil:
		p.add(Presence, w.before.Resolve(oldUse), nil)
	default:
		if newUse.Output {
			p.side = Output
		}
		p.add(Presence, nil, asUsed(w.after, newUse, p.side))
	}
	depth := len(p.path) - 1
	if w.after.Kind == schema.GraphQL {
		depth++ // the origin names the field too, since a query can give that any key
	}
	assignHome(p.region.differences[first:], cmp.Or(newUse, oldUse).Origin, depth)
}
