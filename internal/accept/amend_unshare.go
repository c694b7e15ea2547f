package accept

import (
	"cmp"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/schema"
)

// An edit to a named type shows wherever that type is used. To keep it to the chosen contracts, those first get their
// own copies of the type, and of every type on a way to it.

// meeting is a definition of the draft, and the observed one that it is compared with.
type meeting struct {
	old, new string
	// isRead means that they are only read there. Inputs and outputs are compared apart.
	isRead bool
}

// unshare gives the contracts of some differences their own copies of the definitions that are about to change, and
// of those that lead there. One copy serves all ways to a meeting, so recursive types stay finite.
func (draft *declaredDraft) unshare(differences []diff.Difference) {
	if len(draft.Definitions) == 0 {
		return
	}
	var changing []meeting
	var firstOfContract []diff.Difference
	isListed := map[schema.ID]bool{}
	for _, d := range differences {
		if !isInTree(d) {
			continue
		}
		changing = append(changing, draft.meetingsOnPath(d)...)
		if !isListed[d.OldContract.ID] {
			isListed[d.OldContract.ID] = true
			firstOfContract = append(firstOfContract, d)
		}
	}
	copies := draft.nameCopies(changing, draft.usersOfMeetings(firstOfContract))
	rename := func(m meeting) string { return copies[m] }
	for m, name := range copies {
		draft.Definitions[name] = draft.alongside(draft.Definitions[m.old], draft.observed.Definitions[m.new], m, rename)
	}
	for _, d := range firstOfContract {
		old, current := draft.roots(d)
		own := draft.alongside(old, current, meeting{}, rename)
		if c := draft.Contracts[d.OldContract.ID]; c != nil {
			c.Root = own
		} else {
			draft.Definitions[d.OldContract.ID.String()] = own
		}
	}
}

// roots returns the two trees of a difference: those of its contracts, or of a type that nothing uses.
func (draft *declaredDraft) roots(d diff.Difference) (old, current *schema.Node) {
	if c := draft.Contracts[d.OldContract.ID]; c != nil {
		return c.Root, d.NewContract.Root
	}
	name := d.Contract.String()
	return draft.Definitions[name], draft.observed.Definitions[name]
}

func (draft *declaredDraft) meetingOf(old, current *schema.Node, isRead bool) meeting {
	return meeting{old: draft.Target(old.Ref), new: draft.observed.Target(current.Ref), isRead: isRead}
}

// meetingsOnPath lists those on the way to a difference.
func (draft *declaredDraft) meetingsOnPath(d diff.Difference) (meetings []meeting) {
	old, current := draft.roots(d)
	isRead := false
	for depth := 0; old != nil && current != nil; depth++ {
		isRead = isRead || draft.observed.Resolve(current).Output
		if old.Ref != "" && current.Ref != "" {
			meetings = append(meetings, draft.meetingOf(old, current, isRead))
		}
		if depth == len(d.Path) {
			break
		}
		old = draft.Resolve(old).Child(d.Path[depth])
		current = draft.observed.Resolve(current).Child(d.Path[depth])
	}
	return meetings
}

// usersOfMeetings finds all meetings below the contracts of some differences, each with
// the meetings that it lies directly in. The zero meeting stands for a contract.
func (draft *declaredDraft) usersOfMeetings(differences []diff.Difference) map[meeting][]meeting {
	users := map[meeting][]meeting{}
	var queue []meeting
	explore := func(old, current *schema.Node, within meeting) {
		draft.alongside(old, current, within, func(m meeting) string {
			if users[m] == nil {
				queue = append(queue, m)
			}
			users[m] = append(users[m], within)
			return ""
		})
	}
	for _, d := range differences {
		old, current := draft.roots(d)
		explore(old, current, meeting{})
	}
	for ; len(queue) > 0; queue = queue[1:] {
		m := queue[0]
		explore(draft.Definitions[m.old], draft.observed.Definitions[m.new], m)
	}
	return users
}

// nameCopies reserves a name for each meeting that is changing, or leads to one that is.
func (draft *declaredDraft) nameCopies(changing []meeting, users map[meeting][]meeting) map[meeting]string {
	copies := map[meeting]string{}
	for queue := changing; len(queue) > 0; queue = queue[1:] {
		if m := queue[0]; copies[m] == "" && draft.Definitions[m.old] != nil {
			copies[m] = draft.reserveCopy(m.old)
			queue = append(queue, users[m]...)
		}
	}
	return copies
}

// alongside returns a copy of an old tree that lies within some meeting. A reference that meets one of the new
// tree gets the name that rename gives it, if any. A reference that meets none is written out.
func (draft *declaredDraft) alongside(
	old, current *schema.Node, within meeting, rename func(meeting) string,
) *schema.Node {
	if old == nil || current == nil {
		return old
	}
	resolved := draft.observed.Resolve(current)
	within.isRead = within.isRead || resolved.Output
	if old.Ref != "" && current.Ref != "" {
		own := old.Copy()
		own.Ref = cmp.Or(rename(draft.meetingOf(old, current, within.isRead)), old.Ref)
		return own
	}
	if old.Ref != "" {
		// Two recursive types may never have a reference in the same place.
		pair := [2]*schema.Node{old, current}
		if draft.unfolding[pair] {
			return old
		}
		draft.unfolding[pair] = true
		defer delete(draft.unfolding, pair)
	}
	own := draft.Resolve(old).Copy()
	for step, child := range own.Children {
		own.SetChild(step, draft.alongside(child, resolved.Child(step), within, rename))
	}
	return own
}
