package accept

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
)

// copyMark stands between the name of a definition and the number of a copy of it. Snapshots store such names.
const copyMark = "~accepted"

// reserveCopy returns an unused name for a copy of a definition, which may itself be a copy.
func (draft *declaredDraft) reserveCopy(name string) string {
	original, _, _ := strings.Cut(name, copyMark)
	for i := 1; ; i++ {
		if free := fmt.Sprint(original, copyMark, i); draft.Definitions[free] == nil {
			draft.Definitions[free] = &schema.Node{}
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

// usedDefinitions returns the names of those that a set's contracts lead to.
func usedDefinitions(set *schema.Set) map[string]bool {
	used := map[string]bool{}
	if len(set.Definitions) == 0 {
		return used
	}
	var queue []string
	for _, c := range set.Contracts {
		queue = append(queue, refsIn(c.Root)...)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !used[name] {
			used[name] = true
			queue = append(queue, refsIn(set.Definitions[name])...)
		}
	}
	return used
}

// dropOrphans removes the definitions that lost their last use. One that no contract ever used stays, with what it
// refers to, since Pulumi's unused types are compared too.
func (draft *declaredDraft) dropOrphans(wereUsed map[string]bool) {
	areUsed := usedDefinitions(draft.Set)
	for name := range wereUsed {
		if !areUsed[name] && !draft.isReferredTo(name, wereUsed) {
			delete(draft.Definitions, name)
		}
	}
}

// isReferredTo reports whether a definition refers to name, other than those to be passed over.
func (draft *declaredDraft) isReferredTo(name string, passOver map[string]bool) bool {
	for other, definition := range draft.Definitions {
		if !passOver[other] && slices.Contains(refsIn(definition), name) {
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
		renamed := withRefs(child, rename)
		if renamed == child {
			continue
		}
		if result == n {
			result = n.Copy()
		}
		result.SetChild(step, renamed)
	}
	return result
}

// adopt returns a tree of the observed set for use in the draft, which gets the definitions that it lacks.
func (draft *declaredDraft) adopt(n *schema.Node) *schema.Node {
	if len(draft.observed.Definitions) == 0 {
		return n
	}
	return withRefs(n, draft.importDefinition)
}

// importDefinition returns the draft's name for an observed definition. If the draft has an
// older one of that name, that serves, unless the amendment is to be isolated.
func (draft *declaredDraft) importDefinition(name string) string {
	isKnown := draft.Definitions[name] != nil
	isNeeded := draft.observed.Definitions[name] != nil && (!isKnown || draft.how == isolated)
	if isNeeded && draft.imported[name] == "" {
		own := name
		if isKnown {
			own = draft.reserveCopy(name)
		}
		draft.imported[name] = own // before adopting, which may lead back here
		draft.Definitions[own] = draft.adopt(draft.observed.Definitions[name])
	}
	return cmp.Or(draft.imported[name], name)
}
