package accept

import (
	"cmp"
	"slices"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// declaredDraft is a declared set that is being amended. Its trees are
// shared, within it and with other sets, so a node is copied before it is changed.
type declaredDraft struct {
	*schema.Set
	observed *schema.Set
	how      manner
	// imported has the draft's name for each definition that it took from the observed set.
	imported map[string]string
	// unfolding has the references that are being written out, each with the node that it met.
	unfolding map[[2]*schema.Node]bool
}

// amendDeclared gives a draft of a declared set the changes of some verdicts, and no other.
func amendDeclared(draft, observed *schema.Set, verdicts []diff.Difference, how manner) {
	d := &declaredDraft{draft, observed, how, map[string]string{}, map[[2]*schema.Node]bool{}}
	used := reachable(draft, draft.Sorted())
	if how == apart {
		d.unshare(verdicts)
	}
	// A path holds only as long as the nesting above it, so the deepest go first.
	for _, v := range slices.SortedStableFunc(slices.Values(verdicts), func(a, b diff.Difference) int { return len(b.Path) - len(a.Path) }) {
		if isInTree(v) {
			d.amendValue(v)
		} else {
			d.amendContract(v)
		}
	}
	stillUsed := reachable(draft, draft.Sorted())
	for name := range used {
		if !stillUsed[name] && !d.isReferred(name, used) {
			delete(draft.Definitions, name)
		}
	}
}

func (d *declaredDraft) amendContract(v diff.Difference) {
	if v.OldContract == nil {
		c := *v.NewContract
		c.Root = d.adopt(c.Root)
		d.Contracts[c.ID] = &c
		return
	}
	switch c := d.Contracts[v.OldContract.ID]; {
	case c == nil:
	case v.NewContract == nil:
		delete(d.Contracts, c.ID)
	case v.Aspect == diff.AspectBrokenBody:
		c.Root = nil
		c.Opaque = v.NewContract.Opaque
	default:
		takeTrait(c, v.NewContract, v.Aspect)
	}
}

// rootOf returns the tree of a contract, or for a type that nothing uses, a reference to it.
func rootOf(c *schema.Contract) *schema.Node {
	if c.Root == nil && c.ID.Sort == schema.TypeSort {
		return diff.Reference(c.ID.String())
	}
	return c.Root
}

// open returns the node that holds the type and children of n, ready to be changed.
func (d *declaredDraft) open(n *schema.Node) *schema.Node {
	name := d.Target(n.Ref)
	if n.Ref == "" || d.Definitions[name] == nil {
		return n
	}
	d.Definitions[name] = d.Definitions[name].Copy()
	return d.Definitions[name]
}

// reach returns the node at a path, ready to be changed, or nil.
func (d *declaredDraft) reach(old *schema.Contract, path schema.Path) *schema.Node {
	n := rootOf(old)
	if c := d.Contracts[old.ID]; c != nil && c.Root != nil {
		c.Root = c.Root.Copy()
		n = c.Root
	}
	for _, step := range path {
		holder := d.open(n)
		n = holder.Child(step)
		if n == nil {
			return nil
		}
		n = n.Copy()
		holder.SetChild(step, n)
	}
	return n
}

// newUse returns the new side's node as it is written, with its reference.
func (d *declaredDraft) newUse(v diff.Difference) *schema.Node {
	n := rootOf(v.NewContract)
	for _, step := range v.Path {
		n = d.observed.Resolve(n).Child(step)
	}
	return cmp.Or(n, v.New) // the path is the old side's, whose nesting may differ
}

func (d *declaredDraft) amendValue(v diff.Difference) {
	if last := len(v.Path) - 1; v.Old == nil || v.New == nil {
		switch parent := d.reach(v.OldContract, v.Path[:last]); {
		case parent == nil:
		case v.New == nil:
			d.open(parent).RemoveChild(v.Path[last])
		default:
			d.open(parent).SetChild(v.Path[last], d.adopt(d.newUse(v)))
		}
		return
	}
	use := d.reach(v.OldContract, v.Path)
	if use == nil {
		return
	}
	switch now := d.newUse(v); {
	case use.Ref == "" || belongsToUse(v, use, now):
		d.amendNode(use, v)
	case d.how == plainly && d.Target(use.Ref) == d.observed.Target(now.Ref):
		d.amendNode(d.open(use), v)
	default:
		// The named type stays as it is for its other uses.
		*use = *d.Resolve(use).Copy()
		d.amendNode(use, v)
	}
}

// belongsToUse reports whether a change is to one use of a named type, rather than to that type.
func belongsToUse(v diff.Difference, old, current *schema.Node) bool {
	switch v.Aspect {
	case diff.AspectOptional, diff.AspectCreateOnly:
		return true
	case diff.AspectReadOnly:
		return old.ReadOnly != current.ReadOnly
	case diff.AspectWriteOnly:
		return old.WriteOnly != current.WriteOnly
	case diff.AspectSensitive:
		return old.Sensitive != current.Sensitive
	case diff.AspectDeprecated:
		return old.Deprecated != current.Deprecated
	case diff.AspectBounds, diff.AspectChecks:
		return old.Constraints != nil || current.Constraints != nil
	}
	return (v.Rule.ID == rules.BecameNull || v.Rule.ID == rules.NullElement) && current.Types.Has(schema.Null)
}

func (d *declaredDraft) amendNode(n *schema.Node, v diff.Difference) {
	switch {
	case v.Aspect == diff.AspectTypes && slices.Contains([]*rules.Rule{rules.LookUp(rules.BecameNull), rules.LookUp(rules.NullElement), rules.LookUp(rules.BecameFraction)}, v.Rule):
		n.Types = (n.Types | gainedTypes(v)).Normal()
	case v.Aspect == diff.AspectTypes || v.Aspect == diff.AspectNesting || v.Aspect == diff.AspectUnobserved:
		d.retype(n, v)
	case v.Aspect == diff.AspectEnum:
		n.Enum = amendedEnum(n.Enum, v)
	case v.Aspect == diff.AspectBounds || v.Aspect == diff.AspectChecks:
		was := *diff.ConstraintsOf(d.Resolve(n))
		is := *diff.ConstraintsOf(v.New)
		if v.Aspect == diff.AspectBounds {
			is.Checks = was.Checks
			was = is
		}
		was.Checks = is.Checks
		n.Constraints = &was
	case v.Aspect == diff.AspectSyntax && n.Syntax == schema.Member:
		// A member of an object type had no flags that could have changed.
		for _, flag := range []diff.Aspect{diff.AspectSyntax, diff.AspectOptional, diff.AspectReadOnly, diff.AspectComputed, diff.AspectSensitive, diff.AspectWriteOnly, diff.AspectDeprecated, diff.AspectMinItems, diff.AspectMaxItems} {
			takeFact(n, v.New, flag)
		}
	default:
		takeFact(n, v.New, v.Aspect)
		if v.Aspect == diff.AspectOptional && n.Syntax == schema.Block {
			n.MinItems = v.New.MinItems // which is how a block says that it is required
		}
	}
}

// amendedEnum takes only the values that went, or only those that came, since each has its own rule.
func amendedEnum(known []string, v diff.Difference) []string {
	if v.Rule.ID == rules.EnumValueAdded {
		return unionOf(known, v.New.Enum)
	}
	if kept := diff.Without(known, diff.LostWords(v)); v.New.Enum != nil && len(kept) > 0 && len(kept) < len(v.Old.Enum) {
		return kept
	}
	return v.New.Enum
}

// retype gives n the new type, and leaves it all that the comparison reports apart from that.
func (d *declaredDraft) retype(n *schema.Node, v diff.Difference) {
	was := n.Copy()
	is := d.adopt(v.New).Copy()
	n.Types = is.Types
	if v.Side == diff.Output && v.Aspect != diff.AspectUnobserved && diff.GainedNull(v) && !was.Types.Has(schema.Null) {
		n.Types &^= schema.Null
	}
	if v.Side == diff.Output && diff.OnlyIntegers(was) && is.Types.Has(schema.Number) && !is.Types.IsAny() {
		n.Types = n.Types&^schema.Number | schema.Integer
	}
	if !v.Old.Types.Kinds().Has(is.Types.Kinds()) || v.Old.Types.IsAny() != is.Types.IsAny() {
		n.Format = is.Format
		n.Width = is.Width
		n.Enum = is.Enum
		n.MinItems = is.MinItems
		n.MaxItems = is.MaxItems
	}
	if !is.Types.Covers(v.Old.Types &^ schema.Null) {
		n.Constraints = is.Constraints
	}
	n.Nesting = is.Nesting
	n.Fields = is.Fields
	n.Values = is.Values
	n.Elem = is.Elem
	if v.Old.Types.IsAny() || is.Types.IsAny() || v.Aspect == diff.AspectUnobserved {
		return
	}
	inner := n
	if was.Nesting != is.Nesting {
		for was.Nesting != "single" && cmp.Or(was.Elem, was.Values) != nil {
			was = cmp.Or(was.Elem, was.Values)
		}
		for inner.Nesting != "single" && cmp.Or(inner.Elem, inner.Values) != nil {
			below := cmp.Or(inner.Elem, inner.Values).Copy()
			inner.SetChild(diff.StepInto(inner), below)
			inner = below
		}
	}
	keepChildren(inner, was)
}

// keepChildren puts back the old children that are compared one by one.
func keepChildren(n, old *schema.Node) {
	if !old.Types.Kinds().Has(n.Types.Kinds()) {
		return
	}
	if !n.IsMap() && !old.IsMap() {
		n.Fields = old.Copy().Fields
	}
	for _, step := range []schema.Step{schema.AnyValue, schema.AnyElem} {
		if old.Child(step) != nil && n.Child(step) != nil {
			n.SetChild(step, old.Child(step))
		}
	}
}
