package diff

import "github.com/drift/drift/internal/schema"

// A set may hold only part of what its schema declares (see schema.About.PartlyRead). What only the other
// side has is then no evidence of a change. It is left out, and the comparison gets this note.
const unreadNote = "an earlier drift recorded one side and read less of it, so the rest was not compared; " +
	"`drift record` brings the snapshot up to date"

// mayLack reports whether this side, and not the other, was read in part. The caller then leaves something out.
func (w *declaredWalker) mayLack(side *schema.Set) bool {
	lacks := side.PartlyRead && w.before.PartlyRead != w.after.PartlyRead
	w.skippedUnread = w.skippedUnread || lacks
	return lacks
}

// isUnreadFact reports whether one side was recorded before drift read this fact of a Pulumi package.
func (w *declaredWalker) isUnreadFact(fact Fact) bool {
	lacks := (fact == Default || fact == CreateOnly) && (w.before.LacksDefaults || w.after.LacksDefaults)
	w.skippedUnread = w.skippedUnread || lacks
	return lacks
}

// isUnreadValue reports whether one side may say less of a value only because it was not read in full.
func (w *declaredWalker) isUnreadValue(oldUse, newUse, before, after *schema.Node) bool {
	if w.before.PartlyRead {
		return saysMore(newUse, after, before) && w.mayLack(w.before)
	}
	return w.after.PartlyRead && saysMore(oldUse, before, after) && w.mayLack(w.after)
}

// saysMore reports whether a use, resolved as n, merges several declarations or describes what the other leaves open.
func saysMore(use, n, other *schema.Node) bool {
	return use.Merged || openness(n) < openness(other)
}

// openness is 2 for a value of any type, 1 for an object with any members, and otherwise 0.
func openness(n *schema.Node) int {
	switch {
	case n.Types.IsAny():
		return 2
	case n.Types.Has(schema.Object) && len(n.Fields) == 0 && n.Values == nil:
		return 1
	}
	return 0
}

// isUnreadMember is for a member that only one side has. A required one cannot have been overlooked.
func (w *declaredWalker) isUnreadMember(oldUse, newUse *schema.Node) bool {
	if oldUse == nil {
		return newUse.Optional && w.mayLack(w.before)
	}
	return oldUse.Optional && w.mayLack(w.after)
}

// noteUnknownType is for a value whose type the old side does not know. In a stored
// description, it lay behind a reference to another file that was not followed.
func (w *declaredWalker) noteUnknownType(after *schema.Node) {
	if after.Types != 0 && w.before.File != "" && w.before.Kind == schema.OpenAPI {
		w.skippedUnread = true
	}
}

// isUnread reports whether a whole response lay behind such a reference. c may be nil.
func isUnread(c *schema.Contract) bool {
	return c != nil && c.Root != nil && c.Root.Types == 0 && c.Root.Ref == ""
}

// isUnread reports whether all of the operation's responses did.
func (op *operation) isUnread() bool {
	only := op.contracts[0]
	return len(op.contracts) == 1 && only.ID.Status == schema.DefaultStatus && isUnread(only)
}
