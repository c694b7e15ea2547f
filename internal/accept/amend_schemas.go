package accept

import (
	"cmp"
	"slices"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// declaredDraft is a declared set that is being amended. Its trees are shared, within
// it and with other sets, so a node is copied before it is changed.
type declaredDraft struct {
	*schema.Set
	observed *schema.Set
	how      strategy
	// imported has the draft's name for each definition that it took from the observed set.
	imported map[string]string
	// unfolding has the references that are being written out, each with the node that it met.
	unfolding map[[2]*schema.Node]bool
}

// amendDeclared gives a draft of a declared set some differences, and no other.
func amendDeclared(set, observed *schema.Set, differences []diff.Difference, how strategy) {
	draft := &declaredDraft{
		Set:       set,
		observed:  observed,
		how:       how,
		imported:  map[string]string{},
		unfolding: map[[2]*schema.Node]bool{},
	}
	used := usedDefinitions(set)
	if how == isolated {
		draft.unshare(differences)
	}
	// A path holds only as long as the nesting above it, so the deepest go first.
	deepestFirst := func(a, b diff.Difference) int { return cmp.Compare(len(b.Path), len(a.Path)) }
	for _, d := range slices.SortedStableFunc(slices.Values(differences), deepestFirst) {
		switch {
		case !isInTree(d):
			draft.amendContract(d)
		case d.Old == nil || d.New == nil:
			draft.amendMember(d)
		default:
			draft.amendValue(d)
		}
	}
	draft.dropOrphans(used)
}

func (draft *declaredDraft) amendContract(d diff.Difference) {
	if d.OldContract == nil {
		added := *d.NewContract
		added.Root = draft.adopt(added.Root)
		draft.Contracts[added.ID] = &added
		return
	}
	switch c := draft.Contracts[d.OldContract.ID]; {
	case c == nil:
	case d.NewContract == nil:
		delete(draft.Contracts, c.ID)
	case d.Fact == diff.Body:
		c.Root = nil
		c.Opaque = d.NewContract.Opaque
	default:
		takeTrait(c, d.NewContract, d.Fact)
	}
}

// rootOf returns the tree of a contract, or for a type that nothing uses, a reference to it.
func rootOf(c *schema.Contract) *schema.Node {
	if c.Root == nil && c.ID.Sort == schema.TypeSort {
		return schema.Reference(c.ID.String())
	}
	return c.Root
}

// editableType returns the node that holds the type and children of n, ready to be changed.
func (draft *declaredDraft) editableType(n *schema.Node) *schema.Node {
	name := draft.Target(n.Ref)
	if n.Ref == "" || draft.Definitions[name] == nil {
		return n
	}
	draft.Definitions[name] = draft.Definitions[name].Copy()
	return draft.Definitions[name]
}

// editableAt returns the node at a path, ready to be changed, or nil.
func (draft *declaredDraft) editableAt(old *schema.Contract, path schema.Path) *schema.Node {
	n := rootOf(old)
	if c := draft.Contracts[old.ID]; c != nil && c.Root != nil {
		c.Root = c.Root.Copy()
		n = c.Root
	}
	for _, step := range path {
		holder := draft.editableType(n)
		child := holder.Child(step)
		if child == nil {
			return nil
		}
		n = child.Copy()
		holder.SetChild(step, n)
	}
	return n
}

// newUse returns the new side's node as it is written, with its reference.
func (draft *declaredDraft) newUse(d diff.Difference) *schema.Node {
	n := rootOf(d.NewContract)
	for _, step := range d.Path {
		n = draft.observed.Resolve(n).Child(step)
	}
	return cmp.Or(n, d.New) // the path is the old side's, whose nesting may differ
}

// amendMember adds or removes one child.
func (draft *declaredDraft) amendMember(d diff.Difference) {
	step := d.Path[len(d.Path)-1]
	switch parent := draft.editableAt(d.OldContract, d.ParentPath()); {
	case parent == nil:
	case d.New == nil:
		draft.editableType(parent).RemoveChild(step)
	default:
		draft.editableType(parent).SetChild(step, draft.adopt(draft.newUse(d)))
	}
}

// amendValue changes a value that both sides have: in its named type if that is where the schema changed.
func (draft *declaredDraft) amendValue(d diff.Difference) {
	use := draft.editableAt(d.OldContract, d.Path)
	if use == nil {
		return
	}
	switch now := draft.newUse(d); {
	case use.Ref == "" || belongsToUse(d, use, now):
		draft.amendNode(use, d)
	case draft.how == asRecorded && draft.Target(use.Ref) == draft.observed.Target(now.Ref):
		draft.amendNode(draft.editableType(use), d)
	default:
		// The named type stays as it is for its other uses.
		*use = *draft.Resolve(use).Copy()
		draft.amendNode(use, d)
	}
}

// belongsToUse reports whether a difference is in one use of a named type, rather than in that type.
func belongsToUse(d diff.Difference, old, current *schema.Node) bool {
	switch d.Fact {
	case diff.Optional, diff.CreateOnly, diff.Default:
		return true
	case diff.ReadOnly:
		return old.ReadOnly != current.ReadOnly
	case diff.WriteOnly:
		return old.WriteOnly != current.WriteOnly
	case diff.Sensitive:
		return old.Sensitive != current.Sensitive
	case diff.Deprecated:
		return old.Deprecated != current.Deprecated
	case diff.Bounds, diff.Checks:
		return old.Constraints != nil || current.Constraints != nil
	}
	return d.Rule.Event == finding.Null && current.Types.Has(schema.Null)
}

// attributeFacts are those that a Terraform attribute or block has, and a member of an object type does not.
var attributeFacts = []diff.Fact{
	diff.Syntax, diff.Optional, diff.ReadOnly, diff.Computed, diff.Sensitive, diff.WriteOnly, diff.Deprecated,
	diff.MinItems, diff.MaxItems,
}

func (draft *declaredDraft) amendNode(n *schema.Node, d diff.Difference) {
	switch {
	case d.Fact == diff.Types && d.Rule.Event.Has(finding.Null|finding.Fraction):
		n.Types = (n.Types | gainedTypes(d)).Normal()
	case d.Fact == diff.Types, d.Fact == diff.Nesting, d.Fact == diff.Coverage:
		draft.retype(n, d)
	case d.Fact == diff.Enum:
		n.Enum = amendedEnum(n.Enum, d)
	case d.Fact == diff.Bounds:
		amended := d.New.OwnConstraints()
		amended.Checks = draft.Resolve(n).OwnConstraints().Checks
		n.Constraints = &amended
	case d.Fact == diff.Checks:
		amended := draft.Resolve(n).OwnConstraints()
		amended.Checks = d.New.OwnConstraints().Checks
		n.Constraints = &amended
	case d.Fact == diff.Syntax && n.Syntax == schema.Member:
		for _, fact := range attributeFacts {
			takeFact(n, d.New, fact)
		}
	default:
		takeFact(n, d.New, d.Fact)
		if d.Fact == diff.Optional && n.Syntax == schema.Block {
			n.MinItems = d.New.MinItems // which is how a block says that it is required
		}
	}
}

// amendedEnum takes only the values that went, or only those that came, since each has its own rule.
func amendedEnum(known []string, d diff.Difference) []string {
	if d.Rule.Event == finding.NewWord {
		return unionOfEnums(known, d.New.Enum)
	}
	kept := collect.Without(known, d.LostWords())
	if d.New.Enum != nil && len(kept) > 0 && len(kept) < len(d.Old.Enum) {
		return kept
	}
	return d.New.Enum
}

// retype gives n the new type, and leaves it all that the comparison reports apart from that.
func (draft *declaredDraft) retype(n *schema.Node, d diff.Difference) {
	was := n.Copy()
	is := draft.adopt(d.New).Copy()
	n.Types = typesWithoutOtherFindings(was.Types, is.Types, d)
	isOtherKind := !d.Old.Types.Kinds().Has(is.Types.Kinds()) || d.Old.Types.IsAny() != is.Types.IsAny()
	if isOtherKind {
		n.Format = is.Format
		n.Width = is.Width
		n.Enum = is.Enum
		n.MinItems = is.MinItems
		n.MaxItems = is.MaxItems
	}
	if !is.Types.Covers(d.Old.Types &^ schema.Null) {
		n.Constraints = is.Constraints
	}
	n.Nesting = is.Nesting
	n.Fields = is.Fields
	n.Values = is.Values
	n.Elem = is.Elem
	if d.Old.Types.IsAny() || is.Types.IsAny() || d.Fact == diff.Coverage {
		return // the comparison did not look below
	}
	if was.Nesting != is.Nesting {
		was, _ = was.Innermost()
		n = editableInnermost(n)
	}
	keepChildren(n, was)
}

// typesWithoutOtherFindings leaves a new null or fraction out of an output's types, since each is a finding of its own.
func typesWithoutOtherFindings(was, is schema.Types, d diff.Difference) schema.Types {
	if d.Side != diff.Output {
		return is
	}
	types := is
	if d.Fact != diff.Coverage && d.GainedNull() && !was.Has(schema.Null) {
		types &^= schema.Null
	}
	if was.OnlyIntegers() && is.Has(schema.Number) && !is.IsAny() {
		types = types&^schema.Number | schema.Integer
	}
	return types
}

// editableInnermost returns what n's collections hold, ready to be changed.
func editableInnermost(n *schema.Node) *schema.Node {
	_, path := n.Innermost()
	for _, step := range path {
		below := n.Child(step).Copy()
		n.SetChild(step, below)
		n = below
	}
	return n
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
