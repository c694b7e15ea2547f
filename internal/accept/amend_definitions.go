package accept

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/schema"
)

// copyMark stands between the name of a definition and the number of a copy of it.
const copyMark = "~accepted"

// reserve returns an unused name for a copy of a definition.
func (d *declaredDraft) reserve(name string) string {
	original, _, _ := strings.Cut(name, copyMark)
	for i := 1; ; i++ {
		if free := fmt.Sprint(original, copyMark, i); d.Definitions[free] == nil {
			d.Definitions[free] = &schema.Node{}
			return free
		}
	}
}

func refsIn(n *schema.Node) (names []string) {
	n.Walk(func(_ schema.Path, below *schema.Node) {
		if below.Ref != "" {
			names = append(names, below.Ref)
		}
	})
	return names
}

// reachable returns the names of the definitions that some contracts lead to.
func reachable(set *schema.Set, contracts []*schema.Contract) map[string]bool {
	reached := map[string]bool{}
	if len(set.Definitions) == 0 {
		return reached
	}
	var queue []string
	for _, c := range contracts {
		queue = append(queue, refsIn(c.Root)...)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !reached[name] {
			reached[name] = true
			queue = append(queue, refsIn(set.Definitions[name])...)
		}
	}
	return reached
}

// isReferred reports whether a definition outside of used refers to name.
func (d *declaredDraft) isReferred(name string, used map[string]bool) bool {
	for other, definition := range d.Definitions {
		if !used[other] && slices.Contains(refsIn(definition), name) {
			return true
		}
	}
	return false
}

// withRefs returns a tree whose references are renamed. It copies only what that changes.
func withRefs(n *schema.Node, rename func(string) string) *schema.Node {
	if n == nil {
		return nil
	}
	result := n
	if n.Ref != "" {
		result = n.Copy()
		result.Ref = rename(n.Ref)
	}
	for step, child := range n.Children {
		if changed := withRefs(child, rename); changed != child {
			if result == n {
				result = n.Copy()
			}
			result.SetChild(step, changed)
		}
	}
	return result
}

// adopt returns a tree of the observed set for use in the draft, which gets the definitions that it lacks.
func (d *declaredDraft) adopt(n *schema.Node) *schema.Node {
	if len(d.observed.Definitions) == 0 {
		return n
	}
	return withRefs(n, func(name string) string {
		known := d.Definitions[name] != nil
		if d.imported[name] == "" && d.observed.Definitions[name] != nil && (!known || d.how == apart) {
			d.imported[name] = name
			if known {
				d.imported[name] = d.reserve(name)
			}
			d.Definitions[d.imported[name]] = d.adopt(d.observed.Definitions[name])
		}
		return cmp.Or(d.imported[name], name)
	})
}

// meeting is a definition of the draft, the observed one that it is compared with, and whether they are only read there.
type meeting struct {
	old, new string
	isRead   bool
}

// alongside returns an old tree in which each reference that meets one of the new tree has the name that rename gives it.
// A reference that meets none is written out.
func (d *declaredDraft) alongside(old, current *schema.Node, isRead bool, rename func(meeting) string) *schema.Node {
	if old == nil || current == nil {
		return old
	}
	resolved := d.observed.Resolve(current)
	isRead = isRead || resolved.Output
	if old.Ref != "" && current.Ref != "" {
		own := old.Copy()
		own.Ref = cmp.Or(rename(meeting{d.Target(old.Ref), d.observed.Target(current.Ref), isRead}), old.Ref)
		return own
	}
	if old.Ref != "" {
		// Two recursive types may never have a reference in the same place.
		if d.unfolding[[2]*schema.Node{old, current}] {
			return old
		}
		d.unfolding[[2]*schema.Node{old, current}] = true
		defer delete(d.unfolding, [2]*schema.Node{old, current})
	}
	own := d.Resolve(old).Copy()
	for step, child := range own.Children {
		own.SetChild(step, d.alongside(child, resolved.Child(step), isRead, rename))
	}
	return own
}

// roots returns the two trees of a verdict: those of its contracts, or of a type that nothing uses.
func (d *declaredDraft) roots(v diff.Difference) (old, current *schema.Node) {
	if c := d.Contracts[v.OldContract.ID]; c != nil {
		return c.Root, v.NewContract.Root
	}
	return d.Definitions[v.Contract.String()], d.observed.Definitions[v.Contract.String()]
}

// meetingsOn lists those on the way to a verdict's change.
func (d *declaredDraft) meetingsOn(v diff.Difference) (meetings []meeting) {
	old, current := d.roots(v)
	isRead := false
	for depth := 0; old != nil && current != nil; depth++ {
		isRead = isRead || d.observed.Resolve(current).Output
		if old.Ref != "" && current.Ref != "" {
			meetings = append(meetings, meeting{d.Target(old.Ref), d.observed.Target(current.Ref), isRead})
		}
		if depth == len(v.Path) {
			break
		}
		old = d.Resolve(old).Child(v.Path[depth])
		current = d.observed.Resolve(current).Child(v.Path[depth])
	}
	return meetings
}

// unshare gives the verdicts' contracts their own copies of the definitions that are about to change, and of those
// that lead there. One copy serves all ways to a meeting, so recursive types stay finite.
func (d *declaredDraft) unshare(verdicts []diff.Difference) {
	owners := map[schema.ID]diff.Difference{}
	var changing, met []meeting
	users := map[meeting][]meeting{}
	explore := func(old, current *schema.Node, from meeting) {
		d.alongside(old, current, from.isRead, func(m meeting) string {
			if users[m] == nil {
				met = append(met, m)
			}
			users[m] = append(users[m], from)
			return ""
		})
	}
	for _, v := range verdicts {
		if !isInTree(v) || len(d.Definitions) == 0 {
			continue
		}
		changing = append(changing, d.meetingsOn(v)...)
		if owners[v.OldContract.ID].Rule == nil {
			owners[v.OldContract.ID] = v
			old, current := d.roots(v)
			explore(old, current, meeting{})
		}
	}
	for i := 0; i < len(met); i++ {
		explore(d.Definitions[met[i].old], d.observed.Definitions[met[i].new], met[i])
	}
	copies := map[meeting]string{}
	for ; len(changing) > 0; changing = changing[1:] {
		if m := changing[0]; copies[m] == "" && d.Definitions[m.old] != nil {
			copies[m] = d.reserve(m.old)
			changing = append(changing, users[m]...)
		}
	}
	rename := func(m meeting) string { return copies[m] }
	for m, name := range copies {
		d.Definitions[name] = d.alongside(d.Definitions[m.old], d.observed.Definitions[m.new], m.isRead, rename)
	}
	for id, v := range owners {
		old, current := d.roots(v)
		if own := d.alongside(old, current, false, rename); d.Contracts[id] != nil {
			d.Contracts[id].Root = own
		} else {
			d.Definitions[id.String()] = own
		}
	}
}
