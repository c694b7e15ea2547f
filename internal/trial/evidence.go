package trial

import (
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/edit"
)

// ShownBy returns a set, of responses or a spec, that has shown or allows what a trial did; or nil.
func (r Result) ShownBy(sets []*schema.Set) *schema.Set {
	for _, set := range sets {
		for id, contract := range set.Contracts {
			if contract.Root != nil && Covers(id, set.Kind, r.Contract) && allows(set, contract.Root, r.At, r.Change) {
				return set
			}
		}
	}
	return nil
}

// allows reports whether the value at path has been, or may be, what change makes it.
func allows(set *schema.Set, root *schema.Node, path schema.Path, change edit.Change) bool {
	resolve := set.Resolve
	if set.Kind.IsModel() {
		resolve = set.Allows
	}
	n := resolve(root)
	for _, step := range path {
		child := n.Child(step)
		if child == nil && step.Kind == schema.FieldStep && set.Kind.IsModel() && n.IsMap() {
			child = n.Values // a map whose few keys looked like fields
		}
		n = resolve(child)
		if n == nil {
			return false
		}
	}
	switch nullable := func(n *schema.Node) bool { return n != nil && n.Types.Has(schema.Null) && !n.Types.IsAny() }; change {
	case edit.Null:
		return nullable(n)
	case edit.Absent:
		return n.Optional
	case edit.Empty:
		return n.EmptyArray || n.EmptyString
	case edit.NullElement:
		return nullable(resolve(n.Elem))
	case edit.Retyped:
		return !n.Types.IsAny() && n.Types.Has(schema.String) && n.Types.Has(schema.Integer|schema.Number|schema.Bool) || n.Types.Kinds() == schema.Object|schema.Array
	default:
		return false
	}
}
